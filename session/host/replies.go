package host

import (
	"errors"
	"slices"
	"time"

	"roost/session/agent"
	"roost/session/store"
	"roost/session/wire"
	"roost/signals"
)

// An outbox is the delivery of replies: one at a time, in order, each at most once.
type outbox struct {
	current int                        // the reply being typed, or 0
	waiters map[int]chan wire.Response // senders, by reply
	retry   *time.Timer
}

func (o *outbox) typing() bool { return o.current != 0 }

// retryLater calls wake in a while: nothing announces that a full disk has room again.
func (o *outbox) retryLater(wake func()) {
	if o.retry != nil {
		o.retry.Stop()
	}
	o.retry = time.AfterFunc(2*time.Second, wake)
}

// enqueue stores a reply, and returns its number.
func (h *host) enqueue(r store.Reply) (int, error) {
	if h.Queue.LastSeq == 0 && !h.Record.Tasked {
		r.Text = h.spec.Wiring.Brief(h.Record, r.Text)
	}
	q, err := h.Queue.Add(r)
	if err == nil {
		err = h.SetQueue(q)
	}
	return q.LastSeq, err
}

// hold returns why the next reply must wait.
func (h *host) hold(s agent.Status, next store.Reply) string {
	switch {
	case s.ExitCode != nil && h.outbox.typing():
		return "" // it may be the reply that ended it, and its outcome is about to be known
	case s.ExitCode != nil || h.life.ending != notEnding:
		return store.HeldStarting
	case h.outbox.typing():
		if s.Draft || h.Record.Profile.Driven() { // the reply itself, or its turn
			return ""
		}
		return s.Hold
	case s.Hold != "":
		return s.Hold
	case h.following.unsure != nil:
		return store.HeldStarting
	case h.typedTo():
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
func (h *host) deliver(s agent.Status) {
	if box, ok := h.agent.(Mailbox); ok {
		h.handOver(box, s)
		return
	}
	next, ok := h.Queue.Next()
	h.Row.Held, h.Row.Draft = "", false
	if !ok {
		return
	}
	if h.Row.Held = h.hold(s, next); h.Row.Held != "" || h.outbox.typing() {
		h.Row.Draft = s.Draft && !h.outbox.typing()
		return
	}
	// Stored first: after a crash it must be in doubt, and not typed again.
	if err := h.SetQueue(h.Queue.With(next.Seq, store.Typing)); err != nil {
		h.Row.Held = firstLine(err)
		h.outbox.retryLater(h.poke)
		return
	}
	h.outbox.current = next.Seq
	a, ctx := h.agent, h.life.ctx
	go func() {
		err := a.Submit(ctx, next)
		h.do(func() { h.delivered(next, err) })
	}()
}

func (h *host) delivered(r store.Reply, err error) {
	h.outbox.current = 0
	q := h.Queue.Without(r.Seq)
	switch {
	case errors.Is(err, agent.ErrHeld):
		q = h.Queue.With(r.Seq, store.Waiting)
	case err != nil:
		q = h.Queue.With(r.Seq, store.Unconfirmed)
		h.note("reply unconfirmed: "+err.Error(), false)
		h.outbox.answer(r.Seq, wire.Response{Error: "the reply is unconfirmed: " + err.Error() + "\nhint: its text is kept; see it with: roost replies"})
	default:
		h.replied(r)
	}
	// If this cannot be stored, the disk has the reply as in doubt, which is safe.
	h.KeepQueue(q)
	_ = h.SaveQueue(q)
}

// replied notes that the agent has a reply, which shows that the user has seen the row.
func (h *host) replied(r store.Reply) {
	h.Row.Problem, h.Row.Unread = "", false
	h.note("reply: "+r.Text[:min(len(r.Text), 400)], false)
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
func (o *outbox) report(q store.Queue, row store.Row) {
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
