package host

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"roost/session/agent"
	"roost/session/store"
	"roost/signals"
)

// A Protocol starts an agent that speaks the agent protocol. It is passed in, since such
// an agent acts on its group through package session, which imports this one.
type Protocol func(agent.Config, Line) (agent.Agent, error)

// A Line is how such an agent reaches its host, from any goroutine but the host's own.
type Line struct {
	store.Session
	Meter  store.Meter // as the last start left it
	Settle func()      // returns once the row shows the agent's status
	Post   func(store.Reply) error
	Ack    func(seq int, exact bool) error
}

// A Mailbox is an Agent that is handed its replies, several at a time. They stay in the
// queue until it acknowledges them, so none is ever in doubt.
type Mailbox interface {
	// Offer shows it the whole queue, and returns the seq of each that it has newly taken.
	Offer(queue []store.Reply) (taken []int)
}

const stopReply = "/stop"

func (o *outbox) line() Line {
	return Line{
		Session: o.Session, Meter: o.Row.Meter,
		Settle: func() { _ = o.refresh() },
		Post:   o.post,
		Ack: func(seq int, exact bool) error {
			return o.call(func() error { return o.ack(seq, exact) })
		},
	}
}

func (o *outbox) ack(seq int, exact bool) error {
	q := o.Queue
	for _, r := range o.Queue.Replies {
		if exact && r.Seq == seq || !exact && r.Seq <= seq && r.Peer == nil {
			q = q.Without(r.Seq)
		}
	}
	if len(q.Replies) == len(o.Queue.Replies) {
		return nil
	}
	return o.SetQueue(q)
}

// handOver is deliver for a Mailbox, whose status reread gives anew once it has taken something.
func (o *outbox) handOver(box Mailbox, l *life, s agent.Status, reread func() agent.Status) {
	if i := slices.IndexFunc(o.Queue.Replies, func(r store.Reply) bool { return r.Text == stopReply }); i >= 0 {
		o.keep(o.Queue.Without(o.Queue.Replies[i].Seq))
		l.stop(userStop)
	}
	if s.ExitCode != nil || l.ending != notEnding {
		s.Hold = store.HeldStarting
	} else if taken := box.Offer(o.Queue.Replies); len(taken) > 0 {
		for _, r := range o.Queue.Replies {
			if slices.Contains(taken, r.Seq) {
				o.KeepQueue(o.Queue.With(r.Seq, store.Handed)) // stored or not, it is sent again under the same seq
				o.replied(r)
			}
		}
		s = reread()
	}
	switch o.Row.Held = ""; {
	case o.Row.Queued == 0:
	case s.Hold != "" || slices.ContainsFunc(o.Queue.Replies, func(r store.Reply) bool { return r.State != store.Handed }):
		o.Row.Held = cmp.Or(s.Hold, "the agent takes no messages now")
	case s.State == signals.NeedsInput || s.State == signals.Failed || s.State.AtRest() && s.Told != nil && s.Told.Still:
		o.Row.Held = "the agent has yet to acknowledge it"
	}
}

// refuseCommand keeps a slash command from waiting for a Mailbox, where it would act at a time that nobody chose.
func refuseCommand(a agent.Agent, text string) error {
	if _, ok := a.(Mailbox); ok && strings.HasPrefix(text, "/") && text != stopReply && a.Status().Hold != "" {
		return errors.New("the agent is not connected, so a command is not queued\nhint: send it once the agent is up")
	}
	return nil
}

// skipHandled keeps numbers rising even if the queue's file was lost: a client discards any that it has seen.
func (o *outbox) skipHandled() {
	var seen struct{ Handled int }
	if o.Record.Profile.Protocol && store.ReadJSON(o.JobDir()+"/agent.json", &seen) == nil {
		o.Queue.LastSeq = max(o.Queue.LastSeq, seen.Handled)
	}
}
