// Package board keeps what a group shares: its tasks, notes and locks, and the limits on its messages.
// No process owns them. Each change is made under a file lock and stored whole, so a kill at any
// moment leaves the board as it was before the change or after it.
package board

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The limits on a board. Texts are counted in characters.
const (
	MaxTasks  = 200
	MaxTitle  = 200
	MaxDetail = 2000 // also of a result or a note
	MaxNotes  = 100  // on a task, or on the board itself
	MaxLocks  = 500
)

// A Board is one group's.
type Board struct {
	Version int    `json:"version"`
	Group   string `json:"group"`
	LastID  int    `json:"lastId"` // ids are never reused
	Tasks   []Task `json:"tasks"`  // oldest first
	Notes   []Note `json:"notes"`
	Locks   []Lock `json:"locks"`
}

// A Member is a session, or with no ID the user.
type Member struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Stint int    `json:"stint,omitempty"` // the row's, when it took what it holds
}

// User is whoever acts from outside any session.
var User = Member{Name: "user"}

// Millis is a time in milliseconds since 1970, as the agent protocol writes it.
type Millis int64

func now() Millis { return Millis(time.Now().UnixMilli()) }

// A Note is a remark on a task, or for the whole group.
type Note struct {
	By   string `json:"by"`
	At   Millis `json:"at"`
	Text string `json:"text"`
}

// Note adds a note to a task, or with id 0 to the board, where it displaces the oldest of MaxNotes.
func (b *Board) Note(by Member, id int, text string) error {
	text, err := Clean("note", text, MaxDetail)
	if err != nil {
		return err
	} else if text == "" {
		return Refuse(BadRequest, "the note is empty")
	}
	note := Note{by.Name, now(), text}
	if id == 0 {
		b.Notes = append(b.Notes[max(0, len(b.Notes)+1-MaxNotes):], note)
		return nil
	}
	t, err := b.Task(id)
	if err != nil {
		return err
	} else if len(t.Notes) >= MaxNotes {
		return Refuse(Full, "task #%d has %d notes, which is the limit", id, MaxNotes)
	}
	t.Notes = append(t.Notes, note)
	return nil
}

// Sweep releases the claims and locks of members who are no longer at work.
func (b *Board) Sweep(atWork func(Member) bool) {
	for i := range b.Tasks {
		if t := &b.Tasks[i]; t.State == Claimed && !atWork(*t.Owner) {
			t.reopen()
		}
	}
	b.Locks = slices.DeleteFunc(b.Locks, func(l Lock) bool { return !atWork(l.Owner) })
}

// A Code is the kind of a Refusal, as the agent protocol names it.
type Code string

// The codes.
const (
	BadRequest   Code = "bad_request"
	NotFound     Code = "not_found"
	Unauthorized Code = "unauthorized"
	Unsupported  Code = "unsupported"
	Full         Code = "full"
	Busy         Code = "busy"
	TooLong      Code = "too_long"
	RateLimited  Code = "rate_limited"
	Ambiguous    Code = "ambiguous"
	Conflict     Code = "conflict"
	Blocked      Code = "blocked"
)

// A Refusal is an error that an agent can act on.
type Refusal struct {
	Code Code
	text string
}

func (r Refusal) Error() string { return r.text }

// Refuse returns a Refusal.
func Refuse(code Code, format string, args ...any) error {
	return Refusal{code, fmt.Sprintf(format, args...)}
}

// Clean returns text with nothing that a terminal acts on, or refuses it for its length.
func Clean(what, text string, limit int) (string, error) {
	if n := utf8.RuneCountInString(text); n > limit {
		return "", Refuse(BadRequest, "the %s has %d characters, and the limit is %d", what, n, limit)
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)), nil
}
