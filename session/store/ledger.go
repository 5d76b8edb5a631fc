package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"roost/session/worktree"
)

// A Ledger is a session's stored state in the hands of whoever holds its lock:
// its host, or a client that changes an ended session.
type Ledger struct {
	Session
	Record Record
	Row    Row
	Queue  Queue
	Lost   string // what damage has cost, which a new start does not put right
}

// Open reads the session's state, for the holder of its lock. What is damaged is made up
// from the rest, and named in the row.
func (s Session) Open() (*Ledger, error) {
	row, err := s.Row()
	if err != nil {
		return nil, err
	}
	if row.Alive {
		row = row.Lost()
	}
	record, err := s.Record()
	if errors.Is(err, ErrDamaged) || errors.Is(err, fs.ErrNotExist) {
		record, err = recordOf(row), nil
	}
	if err != nil {
		return nil, err
	}
	lost := ""
	queue, err := s.Queue()
	if errors.Is(err, ErrDamaged) {
		lost = err.Error()
		row.Problem = lost
	} else if err != nil {
		return nil, err
	}
	row.Queued, row.Unconfirmed = queue.Count()
	s.sweep()
	return &Ledger{Session: s, Record: record, Row: row, Queue: queue, Lost: lost}, nil
}

// sweep removes the temporary files of a writer that was killed. Only those start with a dot.
func (s Session) sweep() {
	names, _ := fs.Glob(os.DirFS(s.Dir()), ".*")
	for _, name := range names {
		_ = os.Remove(s.Path(name))
	}
}

// recordOf stands in for a lost record. Its profile is only a name.
func recordOf(row Row) Record {
	r := Record{
		ID: row.ID, UUID: row.UUID, Name: row.Name, Group: row.Group, Dir: row.Dir, CreatedAt: row.CreatedAt,
		Model: row.Model, Thinking: row.Thinking, Cols: DefaultCols, Rows: DefaultRows, Tasked: true, Fanout: row.Fanout,
	}
	r.Profile.Name, r.Conversation, r.Begun = row.Profile, row.Conversation, row.Conversation != ""
	return r
}

// SetQueue stores the replies, and counts them in the row.
func (l *Ledger) SetQueue(q Queue) error {
	if err := l.SaveQueue(q); err != nil {
		return fmt.Errorf("cannot store the reply: %w", err)
	}
	l.KeepQueue(q)
	return nil
}

// KeepQueue is SetQueue without the storing.
func (l *Ledger) KeepQueue(q Queue) {
	l.Queue = q
	l.Row.Queued, l.Row.Unconfirmed = q.Count()
}

// An Edit is a change that a session takes whether it runs or not. Nil parts are left alone.
type Edit struct {
	Name     *string `json:"name,omitempty"`
	Pinned   *bool   `json:"pinned,omitempty"`
	Unread   *bool   `json:"unread,omitempty"`
	Model    *string `json:"model,omitempty"`
	Thinking *string `json:"thinking,omitempty"`
	Reply    *Reply  `json:"reply,omitempty"` // its Seq and new Text; no text cancels it

	Count *worktree.Count `json:"count,omitempty"`
}

// Apply makes the edit, and stores all but the row.
func (l *Ledger) Apply(e Edit) error {
	if e.Reply != nil {
		q, err := l.Queue.Edit(e.Reply.Seq, e.Reply.Text)
		if err != nil {
			return err
		}
		if err := l.SetQueue(q); err != nil {
			return err
		}
	}
	if e.Name != nil || e.Model != nil || e.Thinking != nil {
		record := l.Record
		set(&record.Name, e.Name)
		record.Named = record.Named || e.Name != nil
		set(&record.Model, e.Model)
		set(&record.Thinking, e.Thinking)
		if err := l.SaveRecord(record); err != nil {
			return err
		}
		l.Record, l.Row.Name = record, record.Name
		if !l.Row.Alive { // a running agent keeps its model until its host has switched it
			l.Row.Model, l.Row.Thinking = record.Model, record.Thinking
		}
	}
	set(&l.Row.Count, e.Count)
	set(&l.Row.Pinned, e.Pinned)
	set(&l.Row.Unread, e.Unread)
	return nil
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
