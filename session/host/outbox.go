package host

import (
	"errors"
	"slices"

	"roost/session/agent"
	"roost/session/store"
	"roost/session/wire"
	"roost/signals"
)

// An outbox is the delivery of replies: one at a time, in order, each at most once.
type outbox struct {
	*base
	current int                        // the reply being typed, or 0
	waiters map[int]chan wire.Response // senders, by reply
	unsaved bool                       // the disk has an older queue
}

func (o *outbox) typing() bool { return o.current != 0 }

// enqueue stores a reply, and returns its number.
func (o *outbox) enqueue(r store.Reply) (int, error) {
	if o.Queue.LastSeq == 0 && !o.Record.Tasked {
		r.Text = o.spec.Wiring.Brief(o.Record, r.Text)
	}
	q, err := o.Queue.Add(r)
	if err == nil {
		err = o.SetQueue(q)
	}
	return q.LastSeq, err
}

// post is enqueue for any goroutine but the host's own.
func (o *outbox) post(r store.Reply) error {
	return o.call(func() error {
		_, err := o.enqueue(r)
		return err
	})
}

// keep takes the queue as it now is, even if it cannot be stored. The disk then has
// a reply too many, or one as in doubt, and never one too few.
func (o *outbox) keep(q store.Queue) {
	o.KeepQueue(q)
	o.unsaved = true
	o.catchUp()
}

func (o *outbox) catchUp() {
	if o.unsaved = o.unsaved && o.SaveQueue(o.Queue) != nil; o.unsaved {
		o.retryLater()
	}
}

// hold returns why the next reply must wait.
func (o *outbox) hold(l *life, s agent.Status, unsure bool, next store.Reply) string {
	switch {
	case s.ExitCode != nil && o.typing():
		return "" // it may be the reply that ended it, and its outcome is about to be known
	case s.ExitCode != nil || l.ending != notEnding:
		return store.HeldStarting
	case o.typing():
		if s.Draft || o.Record.Profile.Driven() { // the reply itself, or its turn
			return ""
		}
		return s.Hold
	case s.Hold != "":
		return s.Hold
	case unsure:
		return store.HeldStarting
	case o.typedTo():
		return "someone is attached"
	case next.Peer != nil && s.State == signals.NeedsInput:
		return "the agent is waiting for you"
	case next.AfterTurn && s.Turn:
		return "waiting for the turn to end"
	case next.AfterTurn && s.State == signals.Working:
		return store.HeldStarting
	}
	return ""
}

// deliver starts typing the next reply, if nothing holds it.
// With unsure, the agent has yet to confirm that it is in the right conversation.
func (o *outbox) deliver(l *life, s agent.Status, unsure bool) {
	if d := l.driver(); d != nil {
		defer func() { d.ShowQueue(o.held()) }()
	}
	next, ok := o.Queue.Next()
	o.Row.Held, o.Row.Draft = "", false
	if !ok {
		return
	}
	if o.Row.Held = o.hold(l, s, unsure, next); o.Row.Held != "" || o.typing() {
		o.Row.Draft = s.Draft && !o.typing()
		return
	}
	// Stored first: after a crash it must be in doubt, and not typed again.
	if err := o.SetQueue(o.Queue.With(next.Seq, store.Typing)); err != nil {
		o.Row.Held = store.Problem(err)
		o.retryLater()
		return
	}
	o.current = next.Seq
	logged := next
	if a, ok := l.Agent.(agent.Concealer); ok && a.Concealing() {
		logged.Text = "(hidden)"
	}
	go func() {
		err := l.Submit(l.ctx, next)
		o.do(func() { o.delivered(logged, err) })
	}()
}

// held returns how many replies wait for something other than each other.
func (o *outbox) held() int {
	if o.Row.Held == "" || o.typing() {
		return 0
	}
	return o.Row.Queued
}

func (o *outbox) delivered(r store.Reply, err error) {
	o.current = 0
	q := o.Queue.Without(r.Seq)
	switch {
	case errors.Is(err, agent.ErrHeld):
		q = o.Queue.With(r.Seq, store.Waiting)
	case err != nil:
		q = o.Queue.With(r.Seq, store.Unconfirmed)
		o.note("reply unconfirmed: "+err.Error(), false)
		o.answer(r.Seq, wire.Response{Error: "the reply is unconfirmed: " + err.Error() + "\nhint: its text is kept; see it with: roost replies"})
	default:
		o.replied(r)
	}
	o.keep(q)
}

// replied notes that the agent has a reply, which shows that the user has seen the row.
func (o *outbox) replied(r store.Reply) {
	o.Row.Problem, o.Row.Unread = "", false
	o.note("reply: "+r.Text[:min(len(r.Text), 400)], false)
}

// await returns a channel for what becomes of a reply: submitted, held or in doubt.
func (o *outbox) await(seq int) <-chan wire.Response {
	if o.waiters == nil {
		o.waiters = map[int]chan wire.Response{}
	}
	o.waiters[seq] = make(chan wire.Response, 1)
	return o.waiters[seq]
}

func (o *outbox) answer(seq int, r wire.Response) {
	if waiter, ok := o.waiters[seq]; ok {
		waiter <- r
		delete(o.waiters, seq)
	}
}

// report answers the senders whose replies have gone, or must wait. It follows the
// row's publication, so that a sender never then reads a row from before its reply.
func (o *outbox) report() {
	q, row := o.Queue, o.Row
	next, _ := q.Next()
	for seq := range o.waiters {
		switch {
		case !slices.ContainsFunc(q.Replies, func(r store.Reply) bool { return r.Seq == seq && r.State != store.Handed }):
			o.answer(seq, wire.Response{})
		case row.Held != "":
			o.answer(seq, wire.Response{Held: row.Held})
		case seq != next.Seq:
			o.answer(seq, wire.Response{Held: "an earlier reply is pending"})
		}
	}
}
