package host

import (
	"context"
	"errors"
	"fmt"

	"roost/profile"
	"roost/session/agent"
	"roost/session/observe"
	"roost/session/store"
	"roost/signals"
)

// A takeover lasts from when a person asks for the agent's own interface until that has gone.
type takeover struct {
	begun   chan struct{}   // closed once the interface runs
	ctx     context.Context // ends with it
	end     context.CancelFunc
	leaving bool // the person has left, and the interface is to end once it is at rest
}

// native is the agent's own interface, on a terminal.
type native struct {
	agent.Agent
	*takeover
}

// Status must be called on the host's goroutine.
func (n native) Status() agent.Status {
	inner := n.Agent.Status()
	s := agent.Status{ExitCode: inner.ExitCode, Hold: "a person has taken it over"}
	s.Status = observe.Status{State: signals.Native, Reason: signals.ReasonReport, Evidence: "its own interface is open", Text: inner.Text}
	if n.leaving || s.ExitCode != nil {
		s.State, s.Text, s.Hold = signals.Working, "handing back", store.HeldStarting
	}
	return s
}

// takeOver swaps the driver for the agent's own interface, and returns once that runs.
func (h *host) takeOver(force bool) error {
	var begun chan struct{}
	err := h.call(func() error {
		if h.takeover == nil {
			if err := h.checkTakeover(force); err != nil {
				return err
			}
			h.takeover = &takeover{begun: make(chan struct{})}
			h.takeover.ctx, h.takeover.end = context.WithCancel(context.Background())
			h.life.stop(swap)
		} else if h.takeover.ctx.Err() != nil {
			return errors.New("it is being handed back\nhint: try again in a moment")
		}
		begun, h.takeover.leaving = h.takeover.begun, false
		return nil
	})
	if err != nil {
		return err
	}
	select {
	case <-begun:
		return h.refresh()
	case <-h.ended.Done():
		return errGone
	}
}

func (h *host) checkTakeover(force bool) error {
	r, s := h.Record, h.life.Status()
	switch {
	case !r.Profile.Driven():
		return errors.New("the session runs in its own interface already\nhint: attach without --native")
	case len(r.Profile.Native) == 0:
		return fmt.Errorf("the profile %s does not say how to open its own interface\nhint: give it a `native` key", r.Profile.Name)
	case r.Profile.Mode == profile.ModeCodexServer && r.BillingChoice() == profile.BillAPI:
		return errors.New("codex's own interface would bill its stored login, not the API key\nhint: attach without --native")
	case h.life.ending != notEnding || s.ExitCode != nil:
		return errors.New("the agent is restarting or ending\nhint: try again in a moment")
	case h.life.setup:
		return errors.New(heldForSetup + "\nhint: try again once that is done")
	case !force && s.State == signals.NeedsInput:
		return errors.New("it is waiting for an answer\nhint: answer it first, or drop the question with --force")
	case !force && (s.Turn || h.outbox.typing()):
		return errors.New("it is in a turn\nhint: wait for it, or cut the turn short with --force")
	case r.Conversation == "":
		return errors.New("it has no conversation to open yet\nhint: give it a task first")
	}
	// Checked while the driver still runs.
	_, err := agent.Find(r.Profile.Native[0], r.Dir, h.spec.With(r.Profile, profile.Values{Cwd: r.Dir}))
	return errors.Join(err, profile.CheckConversation(r.Conversation))
}

// leaveNative hands back once the interface is at rest, so that leaving cuts no turn short.
func (h *host) leaveNative() {
	if h.takeover != nil && !h.console.Attended() {
		h.takeover.leaving = true
	}
}

// endTakeover hands back now.
func (h *host) endTakeover() {
	if n, ok := h.life.Agent.(native); ok && h.life.ending == notEnding {
		n.leaving = true
		n.end()
		h.Row.State, h.Row.Text = signals.Working, "handing back"
		h.life.stop(swap)
	}
}

// settleTakeover brings the driver back when the interface has exited, or has been left.
func (h *host) settleTakeover() {
	n, ok := h.life.Agent.(native)
	if !ok {
		return
	}
	s := n.Agent.Status()
	if s.ExitCode != nil && *s.ExitCode != 0 && h.life.ending == notEnding {
		h.Row.Problem = fmt.Sprintf("its own interface exited with code %d: %s", *s.ExitCode, s.Text)
	}
	if s.ExitCode != nil || n.leaving && (s.State != signals.Working || !s.Turn) {
		h.endTakeover()
	}
	if s.ExitCode != nil && h.life.due {
		h.takeover = nil
	}
}
