package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/session/agent"
	"roost/session/proc"
	"roost/session/store"
	"roost/signals"
)

// ContinueText is what an agent is told after it was cut off in a turn.
const ContinueText = "Continue where you left off."

// MaxRestarts bounds the automatic restarts in a row.
const MaxRestarts = 3

var restartDelays = [MaxRestarts]time.Duration{time.Second, 5 * time.Second, 15 * time.Second}

// steadyTime is how long an agent must have run for a finished turn to renew its restarts.
const steadyTime = time.Minute

// exited acts on the agent's exit, and reports whether the session goes on.
func (h *host) exited(s agent.Status) bool {
	l := h.life
	unexpected := l.ending == notEnding && l.restart == nil
	switch {
	case unexpected && l.setup:
		return h.setupExited(s)
	case unexpected && h.crashed(s):
		h.note(fmt.Sprintf("exit code %d in a turn", *s.ExitCode), true)
		h.restartLater()
		return true
	case !unexpected && !l.due:
		return true
	case unexpected || l.ending.final():
		h.finish(s)
		return false
	}
	proc.End(append(proc.Adopted(), l.Process()))
	return h.relaunch(s)
}

// setupExited starts the agent if worktreeSetup succeeded, and reports whether the session goes on.
func (h *host) setupExited(s agent.Status) bool {
	if *s.ExitCode == 0 {
		h.Record.NeedsSetup = false
		// It may have run direnv allow, or installed a tool.
		if err := h.spec.LoadWorkspace(h.Record.Dir); err != nil {
			h.note(err.Error(), false)
		}
		return h.relaunch(s)
	}
	if s.State != signals.Stopped {
		command := strings.Join(h.spec.WorktreeSetup, " ")
		h.Row.Problem = store.Problem(fmt.Errorf("worktreeSetup (%s) exited with code %d; a resume runs it again", command, *s.ExitCode))
	}
	h.finish(s)
	return false
}

// relaunch starts the next agent after an exit, and reports whether the session goes on.
func (h *host) relaunch(exit agent.Status) bool {
	next, err := h.launcher.launch(true, h.takeover)
	if err != nil {
		h.Row.Problem, exit.State = store.Problem(err), signals.Failed
		h.finish(exit)
		return false
	}
	h.life = next
	return true
}

// crashed reports whether the agent was cut off in a turn, and may be restarted.
func (h *host) crashed(s agent.Status) bool {
	last := h.life.last
	// One that never came up was refused its arguments, and has no conversation.
	return h.spec.AutoResume && s.State == signals.Failed && last.Turn && last.State == signals.Working &&
		(last.Up || !last.Boxed) && h.Record.Continuable() && h.Record.Restarts < MaxRestarts
}

// restartLater begins the wait for a restart, which grows with each in a row.
func (h *host) restartLater() {
	h.life.restart = time.AfterFunc(restartDelays[h.Record.Restarts], func() {
		h.do(func() {
			if h.life.awaitsRestart() {
				h.Record.Restarts++
				h.restartNow(true)
			}
		})
	})
}

// restartNow cuts short the wait for a restart. With nudge, the agent is told
// to continue, if it needs that.
func (h *host) restartNow(nudge bool) {
	if !h.life.awaitsRestart() {
		return
	}
	h.life.restart.Stop()
	h.life.due = true
	if nudge && h.NeedsNudge(ContinueText) {
		if _, err := h.outbox.enqueue(store.Reply{Text: ContinueText}); err != nil {
			h.Row.Problem = store.Problem(err)
		}
	}
}

// turnEnded renews the restarts of an agent that has proved steady.
func (h *host) turnEnded() {
	if h.Record.Restarts > 0 && time.Since(h.life.started) > steadyTime {
		h.Record.Restarts = 0
		_ = h.SaveRecord(h.Record) // at worst, a later host has fewer restarts
	}
}

// finish gives the row its last state.
func (h *host) finish(s agent.Status) {
	h.counter.countLast(h.life.ending)
	row := &h.Row
	row.Text, row.Evidence, row.ExitCode = s.Text, s.Evidence, s.ExitCode
	row.Problem = cmp.Or(s.Problem, row.Problem)
	switch h.life.ending {
	case shutdown:
		*row = row.Lost()
		return
	case userStop:
		s.State = signals.Stopped
		// A turn that the user has stopped is not to go on at the next resume.
		if i := slices.IndexFunc(h.Queue.Replies, func(r store.Reply) bool { return r.Text == ContinueText }); i >= 0 && h.Record.Restarts > 0 {
			h.outbox.keep(h.Queue.Without(h.Queue.Replies[i].Seq))
		}
	}
	*row = row.Ended(s.State)
	row.Turn = false
	if next, ok := h.Queue.Next(); ok && s.State != signals.Stopped && row.Problem == "" {
		row.Problem = fmt.Sprintf("it ended before this was typed: %s", signals.Inert(next.Text, 80))
	}
}
