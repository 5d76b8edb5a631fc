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
	Handed      ReplyState = "handed"      // over the agent protocol, and not yet acknowledged
)

// A Reply is text on its way to an agent.
type Reply struct {
	Seq       int        `json:"seq"`
	Text      string     `json:"text"`
	AfterTurn bool       `json:"afterTurn,omitempty"`
	State     ReplyState `json:"state"`
	Peer      *Peer      `json:"peer,omitempty"` // set unless it is the user's
	// Its sender got an error, since the session could not start. The same text sent again takes its place.
	Refused bool `json:"refused,omitempty"`
}

// A Peer is the sender of an item that is not the user's, in the agent protocol's words.
type Peer struct {
	Kind     string `json:"kind"`
	From     string `json:"from"`
	Relation string `json:"relation"`
}

// FromBoard is the Relation of the board's own news, which only the user or the recipient can bring about.
const FromBoard = "external"

// maxPeerItems are counted apart from the user's replies, so that agents cannot crowd those out.
const maxPeerItems = 20

// ErrPeersFull refuses one more.
var ErrPeersFull = errors.New("20 items from its peers are queued already, which is the limit")

// A Queue is a session's undelivered replies, oldest first. Its methods return a
// changed copy, so that a change that cannot be stored is simply dropped.
type Queue struct {
	Version int     `json:"version"`
	LastSeq int     `json:"lastSeq"` // numbers are never reused
	Replies []Reply `json:"replies"`
}

// Queue returns the stored replies, for the holder of the session's lock. One that was being typed
// is now in doubt. A damaged file is an error until the queue is next stored, and a copy keeps its text.
func (s Session) Queue() (Queue, error) {
	var q Queue
	path := s.Path("replies.json")
	err := ignoreMissing(readVersioned(path, &q, &q.Version))
	if errors.Is(err, ErrDamaged) {
		_, _ = os.Remove(path+".damaged"), os.Link(path, path+".damaged") // a link needs no room
		return Queue{}, fmt.Errorf("its queued replies are %w; what is left is in %s.damaged", ErrDamaged, path)
	}
	for i, r := range q.Replies {
		if r.State == Typing {
			q.Replies[i].State = Unconfirmed
		}
	}
	return q, err
}

// QueueCutShort is RecordCutShort for the replies.
func (s Session) QueueCutShort() bool { return cutShort(s.Path("replies.json")) }

// SaveQueue stores the replies. The caller holds the session's lock.
func (s Session) SaveQueue(q Queue) error {
	q.Version = Version
	if err := WriteJSON(s.Path("replies.json"), q); err != nil {
		return err
	}
	// Or a power cut could undo the renaming, and so lose a reply or bring back one that was typed.
	// The new queue is in place whatever comes of this, so the caller must go on with it.
	if dir, err := os.Open(s.Dir()); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}

// Add appends a reply, whose number becomes LastSeq.
func (q Queue) Add(r Reply) (Queue, error) {
	q.Replies = slices.DeleteFunc(slices.Clone(q.Replies), func(old Reply) bool { return old.Refused && old.State == Waiting && old.Text == r.Text })
	alike := 0
	for _, old := range q.Replies {
		if old.State != Unconfirmed && (old.Peer == nil) == (r.Peer == nil) {
			alike++
		}
	}
	if r.Peer != nil && r.Peer.Relation != FromBoard && alike >= maxPeerItems {
		return q, ErrPeersFull
	} else if alike >= MaxReplies {
		return q, fmt.Errorf("%d replies are queued already, which is the limit\nhint: wait for them, or cancel some with: roost replies", MaxReplies)
	}
	q.LastSeq++
	r.Seq, r.State = q.LastSeq, Waiting
	q.Replies = append(q.Replies, r)
	return q, nil
}

// Refused marks the reply that was just added.
func (q Queue) Refused() Queue {
	q.Replies = slices.Clone(q.Replies)
	q.Replies[len(q.Replies)-1].Refused = true
	return q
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
	case q.Replies[i].State == Handed:
		return q, fmt.Errorf("the agent has reply %d already", seq)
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

// Next returns the oldest reply that is not in doubt. The user's go before the peers',
// which wait for the end of a turn that may itself wait for the user.
func (q Queue) Next() (next Reply, ok bool) {
	for _, r := range q.Replies {
		if r.State != Unconfirmed && (!ok || next.Peer != nil && r.Peer == nil) {
			next, ok = r, true
		}
	}
	return next, ok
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

// NeedsNudge reports whether an agent that was cut off in a turn has to be told to go on, in those words.
// A reply that waits takes their place, but over the agent protocol the queue also holds what it was working on.
func (l *Ledger) NeedsNudge(words string) bool {
	return l.Row.Queued == 0 || l.Record.Profile.Protocol && !slices.ContainsFunc(l.Queue.Replies, func(r Reply) bool { return r.Text == words })
}
