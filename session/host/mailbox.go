package host

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"roost/session/agent"
	"roost/session/store"
	"roost/session/wire"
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

func (h *host) line() Line {
	return Line{
		Session: h.Session, Meter: h.Row.Meter,
		Settle: func() { _ = h.refresh() },
		Post:   func(r store.Reply) error { _, err := h.post(r); return err },
		Ack: func(seq int, exact bool) error {
			return h.call(func() error { return h.ack(seq, exact) })
		},
	}
}

// post stores a reply, and without waiting for its delivery says what holds it.
func (h *host) post(r store.Reply) (wire.Response, error) {
	err := h.call(func() error {
		if h.life.ending.final() {
			return errGone
		}
		_, err := h.enqueue(r)
		return err
	})
	row, _ := h.rows.latest()
	return wire.Response{Held: row.Held}, err
}

func (h *host) ack(seq int, exact bool) error {
	q := h.Queue
	for _, r := range h.Queue.Replies {
		if exact && r.Seq == seq || !exact && r.Seq <= seq && r.Peer == nil {
			q = q.Without(r.Seq)
		}
	}
	if len(q.Replies) == len(h.Queue.Replies) {
		return nil
	}
	return h.SetQueue(q)
}

// handOver is deliver for a Mailbox.
func (h *host) handOver(box Mailbox, s agent.Status) {
	if i := slices.IndexFunc(h.Queue.Replies, func(r store.Reply) bool { return r.Text == stopReply }); i >= 0 {
		h.KeepQueue(h.Queue.Without(h.Queue.Replies[i].Seq))
		_ = h.SaveQueue(h.Queue) // at worst it stops again
		h.stop(userStop)
	}
	if s.ExitCode != nil || h.life.ending != notEnding {
		s.Hold = store.HeldStarting
	} else if taken := box.Offer(h.Queue.Replies); len(taken) > 0 {
		for _, r := range h.Queue.Replies {
			if slices.Contains(taken, r.Seq) {
				h.KeepQueue(h.Queue.With(r.Seq, store.Handed)) // stored or not, it is sent again under the same seq
				h.replied(r)
			}
		}
		s = h.read()
	}
	switch h.Row.Held = ""; {
	case h.Row.Queued == 0:
	case s.Hold != "" || slices.ContainsFunc(h.Queue.Replies, func(r store.Reply) bool { return r.State != store.Handed }):
		h.Row.Held = cmp.Or(s.Hold, "the agent takes no messages now")
	case s.State == signals.NeedsInput || s.State == signals.Failed || s.State.AtRest() && s.Told != nil && s.Told.Still:
		h.Row.Held = "the agent has yet to acknowledge it"
	}
}

// refuseCommand keeps a slash command from waiting for a Mailbox, where it would act at a time that nobody chose.
func (h *host) refuseCommand(text string) error {
	if _, ok := h.agent.(Mailbox); ok && strings.HasPrefix(text, "/") && text != stopReply && h.agent.Status().Hold != "" {
		return errors.New("the agent is not connected, so a command is not queued\nhint: send it once the agent is up")
	}
	return nil
}

// skipHandled keeps numbers rising even if the queue's file was lost: a client discards any that it has seen.
func (h *host) skipHandled() {
	var seen struct{ Handled int }
	if h.Record.Profile.Protocol && store.ReadJSON(h.JobDir()+"/agent.json", &seen) == nil {
		h.Queue.LastSeq = max(h.Queue.LastSeq, seen.Handled)
	}
}

// tell puts in the row what the agent says of itself. A name that the user or a group knows it by stays.
func (h *host) tell(told agent.Told) {
	h.Row.NoMessages, h.Row.Meter, h.Row.Model = told.NoMessages, told.Meter, cmp.Or(told.Model, h.life.model)
	if !h.Record.Named && h.Record.Group == "" {
		h.Row.Name = cmp.Or(told.Name, h.Record.Name)
	}
}
