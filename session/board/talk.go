package board

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"roost/session/store"
)

// The limits on messages between agents.
const (
	MaxMessage = 8000 // characters
	MaxRate    = 30   // from one sender in a minute

	// MaxChain bounds a chain of messages that each follow from the one before. A rate alone
	// ends nothing: two agents that take a few seconds a turn stay under it for ever.
	MaxChain = 60
)

// ErrDuplicate means that a message repeats the sender's last to that session within a minute.
var ErrDuplicate = errors.New("a duplicate")

// talk is what the limits need to know of a group's messages.
type talk struct {
	Recent []message      `json:"recent"`
	Chain  map[string]int `json:"chain"` // by session, the longest chain that has reached it
}

type message struct {
	From string    `json:"from"`
	To   string    `json:"to"`
	Sum  string    `json:"sum"`
	At   time.Time `json:"at"`
}

// admit counts a message, unless a limit refuses it.
func (t *talk) admit(m message) error {
	t.Recent = slices.DeleteFunc(t.Recent, func(old message) bool { return m.At.Sub(old.At).Abs() >= time.Minute })
	sent, last := 0, ""
	for _, old := range t.Recent {
		if old.From == m.From {
			if sent++; old.To == m.To {
				last = old.Sum
			}
		}
	}
	switch {
	case last == m.Sum:
		return ErrDuplicate
	case t.Chain[m.From] >= MaxChain:
		return Refuse(RateLimited, "the group has passed %d messages back and forth with no task finished and no word from the user\nhint: send no more, and tell the user how things stand", MaxChain)
	case sent >= MaxRate:
		return Refuse(RateLimited, "%d messages in a minute is the limit", MaxRate)
	}
	if t.Chain == nil {
		t.Chain = map[string]int{}
	}
	t.Recent, t.Chain[m.To] = append(t.Recent, m), max(t.Chain[m.To], t.Chain[m.From]+1)
	return nil
}

func (f Files) talkPath() string { return filepath.Join(f.Dir, "talk.json") }

func (f Files) updateTalk(change func(*talk) error) error {
	lock, err := f.Lock("talk")
	if err != nil {
		return err
	}
	defer lock.Close()
	var t talk
	_ = store.ReadJSON(f.talkPath(), &t) // without it, the counting starts again
	if err := change(&t); err != nil {
		return err
	}
	return store.WriteJSON(f.talkPath(), t)
}

// Pass calls deliver if the limits allow a message, and counts it if that succeeds.
// They hold across processes, and an answer cannot overtake the count of what it answers.
func (f Files) Pass(from, to, text string, deliver func() error) error {
	return f.updateTalk(func(t *talk) error {
		if err := t.admit(message{from, to, fmt.Sprintf("%x", sha256.Sum256([]byte(text))), time.Now()}); err != nil {
			return err
		}
		return deliver()
	})
}

// Renew starts the chains again: the user has spoken, or work was finished.
func (f Files) Renew() {
	if _, err := os.Stat(f.talkPath()); err == nil {
		_ = f.updateTalk(func(t *talk) error { t.Chain = nil; return nil }) // at worst the limit comes sooner
	}
}
