package host

import (
	"context"
	"fmt"
	"time"

	"roost/screen"
	"roost/session/agent"
	"roost/session/console"
	"roost/session/keys"
	"roost/session/store"
	"roost/session/wire"
)

// withAgent runs f, which may take its time, on the agent that runs now.
func (s *server) withAgent(f func(context.Context, agent.Agent) error) error {
	var l *life
	if !s.do(func() { l = s.host.life }) {
		return errGone
	}
	err := f(l.ctx, l.Agent)
	_ = s.refresh()
	return err
}

// answer carries out a request that has one response.
func (s *server) answer(r wire.Request) (response wire.Response, err error) {
	switch {
	case r.Op == wire.OpScreen:
		s.console.With(func(sc *screen.Screen) { response.Text = console.Text(sc, r.History, r.Styled) })
	case r.Op == wire.OpRecord:
		response.Text, err = s.console.Recording()
	case r.Op == wire.OpSend && r.Reply != nil:
		return s.send(r)
	case r.Op == wire.OpPost && r.Reply != nil:
		return s.post(*r.Reply)
	case r.Op == wire.OpReplies:
		err = s.call(func() error { response.Replies = s.Queue.Replies; return nil })
	case r.Op == wire.OpClear:
		err = s.withAgent(clearDraft)
	case r.Op == wire.OpAnswer:
		err = s.withAgent(func(ctx context.Context, a agent.Agent) error { return s.pick(ctx, a, r) })
	case r.Op == wire.OpKeys:
		err = s.withAgent(func(context.Context, agent.Agent) error { s.press(r.Keys); return nil })
	case r.Op == wire.OpInterrupt:
		err = s.withAgent(func(ctx context.Context, a agent.Agent) error { return a.Interrupt(ctx) })
	case r.Op == wire.OpEdit && r.Edit != nil:
		err = s.call(func() (err error) { response.Held, err = s.host.edit(*r.Edit); return err })
	case r.Op == wire.OpHook && r.Conversation != nil:
		err = s.call(func() error { return s.host.tracker.hear(*r.Conversation, s.host.life) })
	case r.Op == wire.OpResume:
		err = s.call(func() error { s.host.restartNow(true); s.host.endTakeover(); return nil })
	case r.Op == wire.OpNative:
		err = s.host.takeOver(r.Force)
	case r.Op == wire.OpStop:
		s.do(func() { s.host.life.stop(userStop) })
		<-s.ended.Done()
	default:
		err = fmt.Errorf("this session's host does not know %q: it was started by an older roost\nhint: stop the session and resume it", r.Op)
	}
	return response, err
}

// sendTime is how long a sender waits to hear that its reply was submitted.
const sendTime = 15 * time.Second

func (s *server) send(r wire.Request) (wire.Response, error) {
	if row, _ := s.host.feed.latest(); r.Clear && (row.Queued == 0 || row.Draft) {
		if err := s.withAgent(clearDraft); err != nil {
			return wire.Response{}, err
		}
	}
	s.renewGroup()
	var outcome <-chan wire.Response
	err := s.call(func() error {
		if l := s.host.life; l.ending.final() {
			return errGone
		} else if err := refuseCommand(l.Agent, r.Reply.Text); err != nil {
			return err
		}
		seq, err := s.host.outbox.enqueue(*r.Reply)
		if err == nil {
			outcome = s.host.outbox.await(seq)
			s.host.restartNow(false)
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

// post stores a reply, and without waiting for its delivery says what holds it.
func (s *server) post(r store.Reply) (wire.Response, error) {
	err := s.call(func() error {
		if s.host.life.ending.final() {
			return errGone
		}
		_, err := s.host.outbox.enqueue(r)
		return err
	})
	row, _ := s.host.feed.latest()
	return wire.Response{Held: row.Held}, err
}

func clearDraft(ctx context.Context, a agent.Agent) error {
	if box, ok := a.(agent.Clearer); ok {
		return box.Clear(ctx)
	}
	return nil
}

// pick answers a dialog. One answer goes at a time, so that the second of two finds it gone.
func (s *server) pick(ctx context.Context, a agent.Agent, r wire.Request) error {
	s.answering.Lock()
	defer s.answering.Unlock()
	return a.Answer(ctx, r.Dialog, r.Choice)
}

// press sends keys by name. As in tmux, any other word is sent as its text.
func (s *server) press(names []string) {
	for i, name := range names {
		if i > 0 {
			time.Sleep(20 * time.Millisecond) // or Esc and the next key are read as one
		}
		if key, err := keys.Parse(name); err == nil {
			s.console.With(func(sc *screen.Screen) { name = key.Bytes(sc.Modes().AppCursor) })
		}
		if name != "" {
			s.console.Keys([]byte(name))
		}
	}
}
