package host

import (
	"context"
	"errors"
	"fmt"
	"time"

	"roost/screen"
	"roost/session/agent"
	"roost/session/console"
	"roost/session/keys"
	"roost/session/wire"
)

// withAgent runs f, which may take its time, on the agent that runs now.
func (h *host) withAgent(f func(context.Context, agent.Agent) error) error {
	var a agent.Agent
	var ctx context.Context
	if !h.do(func() { a, ctx = h.agent, h.life.ctx }) {
		return errGone
	}
	err := f(ctx, a)
	_ = h.refresh()
	return err
}

// answer carries out a request that has one response.
func (h *host) answer(r wire.Request) (response wire.Response, err error) {
	switch {
	case r.Op == wire.OpScreen:
		h.console.With(func(s *screen.Screen) { response.Text = console.Text(s, r.History, r.Styled) })
	case r.Op == wire.OpRecord:
		response.Text, err = h.console.Recording()
	case r.Op == wire.OpSend && r.Reply != nil:
		return h.send(r)
	case r.Op == wire.OpPost && r.Reply != nil:
		return h.post(*r.Reply)
	case r.Op == wire.OpReplies:
		err = h.call(func() error { response.Replies = h.Queue.Replies; return nil })
	case r.Op == wire.OpClear:
		err = h.withAgent(clearDraft)
	case r.Op == wire.OpAnswer:
		err = h.withAgent(func(ctx context.Context, a agent.Agent) error { return h.pick(ctx, a, r) })
	case r.Op == wire.OpKeys:
		err = h.withAgent(func(context.Context, agent.Agent) error { h.press(r.Keys); return nil })
	case r.Op == wire.OpInterrupt:
		err = h.withAgent(func(ctx context.Context, a agent.Agent) error { return a.Interrupt(ctx) })
	case r.Op == wire.OpEdit && r.Edit != nil:
		err = h.call(func() (err error) { response.Held, err = h.edit(r); return err })
	case r.Op == wire.OpHook && r.Conversation != nil:
		err = h.call(func() error { return h.hear(*r.Conversation) })
	case r.Op == wire.OpResume:
		err = h.call(func() error { h.restartNow(true); h.endTakeover(); return nil })
	case r.Op == wire.OpNative:
		err = h.takeOver(r.Force)
	case r.Op == wire.OpStop:
		h.do(func() { h.stop(userStop) })
		<-h.ended.Done()
	default:
		err = fmt.Errorf("this session's host does not know %q: it was started by an older roost\nhint: stop the session and resume it", r.Op)
	}
	return response, err
}

// sendTime is how long a sender waits to hear that its reply was submitted.
const sendTime = 15 * time.Second

func (h *host) send(r wire.Request) (wire.Response, error) {
	if row, _ := h.rows.latest(); r.Clear && (row.Queued == 0 || row.Draft) {
		if err := h.withAgent(clearDraft); err != nil {
			return wire.Response{}, err
		}
	}
	h.renewGroup()
	var outcome <-chan wire.Response
	err := h.call(func() error {
		if h.life.ending.final() {
			return errGone
		} else if err := h.refuseCommand(r.Reply.Text); err != nil {
			return err
		}
		seq, err := h.enqueue(*r.Reply)
		if err == nil {
			outcome = h.outbox.await(seq)
			h.restartNow(false)
		}
		return err
	})
	if err != nil {
		return wire.Response{}, err
	}
	select {
	case response := <-outcome:
		return response, nil
	case <-time.After(sendTime):
		return wire.Response{Held: "it is being typed"}, nil
	}
}

func clearDraft(ctx context.Context, a agent.Agent) error {
	if box, ok := a.(agent.Clearer); ok {
		return box.Clear(ctx)
	}
	return nil
}

// pick answers a dialog. One answer goes at a time, so that the second of two finds it gone.
func (h *host) pick(ctx context.Context, a agent.Agent, r wire.Request) error {
	h.answering.Lock()
	defer h.answering.Unlock()
	return a.Answer(ctx, r.Dialog, r.Choice)
}

// press sends keys by name. As in tmux, any other word is sent as its text.
func (h *host) press(names []string) {
	for i, name := range names {
		if i > 0 {
			time.Sleep(20 * time.Millisecond) // or Esc and the next key are read as one
		}
		if key, err := keys.Parse(name); err == nil {
			h.console.With(func(s *screen.Screen) { name = key.Bytes(s.Modes().AppCursor) })
		}
		if name != "" {
			h.console.Keys([]byte(name))
		}
	}
}

// edit changes the session, and returns why a new model must wait.
func (h *host) edit(r wire.Request) (held string, err error) {
	if (r.Edit.Model != nil || r.Edit.Thinking != nil) && !h.Record.Resumable() {
		return "", errors.New("its profile has no resume, so a restart would lose the conversation\nhint: stop the session first, or switch inside the agent")
	}
	if err := h.Apply(*r.Edit); err != nil {
		return "", err
	}
	h.console.Rename(h.Row.Name)
	if s := h.agent.Status(); h.switching() && (!s.State.AtRest() || s.Hold != "" && !h.Record.Profile.Driven() || h.typedTo()) {
		return "it switches once the session is at rest", nil
	}
	return "", nil
}
