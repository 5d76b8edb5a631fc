package host

import (
	"errors"

	"roost/session/agent"
	"roost/session/store"
)

// edit changes the session, and returns why a new model must wait.
func (h *host) edit(e store.Edit) (held string, err error) {
	if (e.Model != nil || e.Thinking != nil) && !h.Record.Resumable() {
		return "", errors.New("its profile has no resume, so a restart would lose the conversation\nhint: stop the session first, or switch inside the agent")
	}
	if err := h.Apply(e); err != nil {
		return "", err
	}
	h.console.Rename(h.Row.Name)
	if s := h.life.Status(); h.switching() && (!s.State.AtRest() || h.restartDisturbs(s)) {
		return "it switches once the session is at rest", nil
	}
	return "", nil
}

func (h *host) switching() bool {
	return h.life.model != h.Record.Model || h.Row.Thinking != h.Record.Thinking
}

// restartDisturbs reports whether an agent at rest has something to lose by a restart.
// A driver at rest holds replies only for want of a model.
func (h *host) restartDisturbs(s agent.Status) bool {
	return s.Hold != "" && !h.Record.Profile.Driven() || h.typedTo()
}

// switchModel gives the agent a newly chosen model, by a restart if need be, when that costs nothing.
func (h *host) switchModel(s agent.Status) {
	l := h.life
	if !h.switching() || s.ExitCode != nil || l.ending != notEnding || l.setup || !s.State.AtRest() || h.outbox.typing() {
		return
	}
	if d := l.driver(); d != nil && h.Row.Thinking == h.Record.Thinking && d.Choose(h.Record.Model) {
		l.model, h.Row.Model = h.Record.Model, h.Record.Model
		h.read() // so that nobody is told of the old model, or of its refusal
	} else if !h.restartDisturbs(s) {
		l.stop(swap)
	}
}
