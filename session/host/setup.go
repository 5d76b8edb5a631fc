package host

import (
	"fmt"
	"strings"

	"roost/profile"
	"roost/session/agent"
	"roost/session/tty"
	"roost/signals"
)

// heldForSetup is why a reply waits while worktreeSetup runs.
const heldForSetup = "the worktree is being set up"

// needsSetup reports whether worktreeSetup must run before the agent, as a job on the same console.
func (h *host) needsSetup() bool { return h.Record.NeedsSetup && len(h.spec.WorktreeSetup) > 0 }

// startSetup starts worktreeSetup in place of the agent that c describes, on a terminal whatever that agent's mode.
func (h *host) startSetup(c agent.Config) (agent.Agent, error) {
	c.Argv, c.Dir, c.Profile, c.Job, c.HasTask = h.spec.WorktreeSetup, h.Record.Checkout.Root, profile.Profile{}, true, true
	c.Env = append(c.Env, "PWD="+c.Dir, "ROOST_SOURCE_DIR="+h.Record.Checkout.Source)
	a, err := tty.Start(c)
	if err != nil {
		return nil, fmt.Errorf("worktreeSetup: %w", err)
	}
	return a, nil
}

// status returns the agent's status. worktreeSetup's is no turn, and takes no reply.
func (h *host) status() agent.Status {
	s := h.agent.Status()
	if h.life.setup {
		s.Turn, s.Up, s.Hold = false, false, heldForSetup
	}
	return s
}

// setupExited starts the agent if worktreeSetup succeeded, and reports whether the session goes on.
func (h *host) setupExited(s agent.Status) bool {
	if *s.ExitCode == 0 {
		h.Record.NeedsSetup = false
		// It may have run direnv allow, or installed a tool.
		if err := h.spec.LoadWorkspace(); err != nil {
			h.note(err.Error(), false)
		}
		return h.relaunch(s)
	}
	if s.State != signals.Stopped {
		command := strings.Join(h.spec.WorktreeSetup, " ")
		h.Row.Problem = firstLine(fmt.Errorf("worktreeSetup (%s) exited with code %d; a resume runs it again", command, *s.ExitCode))
	}
	h.finish(s)
	return false
}
