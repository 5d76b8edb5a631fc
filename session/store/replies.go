package store

import (
	"errors"
	"fmt"
	"os"
	"slices"
)

// ReplyState says how far a reply has come.
type ReplyState string

// A reply is stored as Typing before its first byte is written, and removed once it is submitted.
const (
	Waiting     ReplyState = "waiting"
	Typing      ReplyState = "typing"
	Unconfirmed ReplyState = "unconfirmed" // it may have arrived, so it is never typed again unasked
)

// A Reply is text on its way to an agent.
type Reply struct {
	Seq       int        `json:"seq"`
	Text      string     `json:"text"`
	AfterTurn bool       `json:"afterTurn,omitempty"`
	State     ReplyState `json:"state"`
}

// A Queue is a session's undelivered replies, oldest first. Its methods return a
// changed copy, so that a change that cannot be stored is simply dropped.
type Queue struct {
	Version int     `json:"version"`
	LastSeq int     `json:"lastSeq"` // numbers are never reused
	Replies []Reply `json:"replies"`
}

// Queue returns the stored replies, for the holder of the session's lock or an
// onlooker with no host. One that was being typed is now in doubt. A damaged
// file is set aside for its text, and named in the error.
func (s Session) Queue() (Queue, error) {
	var q Queue
	path := s.Path("replies.json")
	err := ignoreMissing(readVersioned(path, &q, &q.Version))
	if errors.Is(err, ErrDamaged) {
		_ = os.Rename(path, path+".damaged")
		return Queue{}, fmt.Errorf("its queued replies are %w; what is left is in %s.damaged", ErrDamaged, path)
	}
	for i, r := range q.Replies {
		if r.State == Typing {
			q.Replies[i].State = Unconfirmed
		}
	}
	return q, err
}

// SaveQueue stores the replies. The caller holds the session's lock.
func (s Session) SaveQueue(q Queue) error {
	q.Version = Version
	return WriteJSON(s.Path("replies.json"), q)
}

// Add appends a reply, whose number becomes LastSeq.
func (q Queue) Add(r Reply) (Queue, error) {
	if queued, _ := q.Count(); queued >= MaxReplies {
		return q, fmt.Errorf("%d replies are queued already, which is the limit\nhint: wait for them, or cancel some with: roost replies", MaxReplies)
	}
	q.LastSeq++
	r.Seq, r.State = q.LastSeq, Waiting
	q.Replies = append(slices.Clip(q.Replies), r)
	return q, nil
}

// Edit gives a reply new text and makes it wait again. Empty text cancels it.
func (q Queue) Edit(seq int, text string) (Queue, error) {
	i := q.index(seq)
	switch {
	case i < 0:
		return q, fmt.Errorf("no reply %d is waiting; it may have been typed already", seq)
	case q.Replies[i].State == Typing:
		return q, fmt.Errorf("reply %d is being typed", seq)
	case text == "":
		return q.Without(seq), nil
	}
	q = q.With(seq, Waiting)
	q.Replies[i].Text = text
	return q, nil
}

// With sets a reply's state.
func (q Queue) With(seq int, state ReplyState) Queue {
	q.Replies = slices.Clone(q.Replies)
	if i := q.index(seq); i >= 0 {
		q.Replies[i].State = state
	}
	return q
}

// Without removes a reply.
func (q Queue) Without(seq int) Queue {
	q.Replies = slices.DeleteFunc(slices.Clone(q.Replies), func(r Reply) bool { return r.Seq == seq })
	return q
}

// Next returns the oldest reply that is not in doubt.
func (q Queue) Next() (Reply, bool) {
	for _, r := range q.Replies {
		if r.State != Unconfirmed {
			return r, true
		}
	}
	return Reply{}, false
}

// Count returns how many replies are yet to be submitted, and how many are in doubt.
func (q Queue) Count() (queued, unconfirmed int) {
	for _, r := range q.Replies {
		if r.State == Unconfirmed {
			unconfirmed++
		}
	}
	return len(q.Replies) - unconfirmed, unconfirmed
}

func (q Queue) index(seq int) int {
	return slices.IndexFunc(q.Replies, func(r Reply) bool { return r.Seq == seq })
}
