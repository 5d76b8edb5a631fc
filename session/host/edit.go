package host

import (
	"cmp"
	"errors"

	"roost/session/agent"
	"roost/session/store"
)

const heldForRest = "it switches once the session is at rest"

// edit changes the session, and returns why a new model must wait.
func (h *host) edit(e store.Edit) (held string, err error) {
	commands := h.switchCommands(e)
	if (e.Model != nil || e.Thinking != nil) && commands == nil && !h.Record.Resumable() {
		return "", errors.New("its profile has no resume, so a restart would lose the conversation\nhint: stop the session first, or switch inside the agent")
	}
	if err := h.Apply(e); err != nil {
		return "", err
	}
	h.console.Rename(h.Row.Name)
	if commands != nil {
		return h.switchByCommands(commands)
	}
	if s := h.life.Status(); h.switching() && (!s.State.AtRest() || h.restartDisturbs(s)) {
		return heldForRest, nil
	}
	return "", nil
}

// switchCommands returns the replies by which an agent on the agent protocol makes a switch itself, or nil if it cannot.
func (h *host) switchCommands(e store.Edit) (commands []string) {
	if !h.Row.SwitchesModel || h.life.Status().Hold != "" || e.Model != nil && *e.Model == "" {
		return nil
	}
	if e.Model != nil {
		commands = append(commands, "/model "+*e.Model)
	}
	if e.Thinking != nil {
		commands = append(commands, "/thinking "+cmp.Or(*e.Thinking, "off"))
	}
	return commands
}

func (h *host) switchByCommands(commands []string) (held string, err error) {
	h.life.model, h.life.thinking = h.Record.Model, h.Record.Thinking
	for _, text := range commands {
		if _, err := h.outbox.enqueue(store.Reply{Text: text, AfterTurn: true}); err != nil {
			return "", err
		}
	}
	if !h.Row.State.AtRest() {
		held = heldForRest
	}
	return held, nil
}

func (h *host) switching() bool {
	return h.life.model != h.Record.Model || h.life.thinking != h.Record.Thinking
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
	if d := l.driver(); d != nil && l.thinking == h.Record.Thinking && d.Choose(h.Record.Model) {
		l.model, h.Row.Model = h.Record.Model, h.Record.Model
		h.read() // so that nobody is told of the old model, or of its refusal
	} else if !h.restartDisturbs(s) {
		l.stop(swap)
	}
}
