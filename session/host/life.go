package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"syscall"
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

// An ending says why the host is ending its agent.
type ending int

const (
	notEnding ending = iota
	userStop
	shutdown // the machine is going down, or the host was told to
	swap     // it starts again at once
)

// final reports whether the session ends with its agent.
func (e ending) final() bool { return e == userStop || e == shutdown }

// life is the state of the agent's present start.
type life struct {
	ctx     context.Context // of whatever is being typed to it
	cancel  context.CancelFunc
	started time.Time
	model   string       // as launched
	last    agent.Status // before the exit
	ending  ending
	setup   bool        // it is worktreeSetup that runs
	restart *time.Timer // set while a restart waits
	due     bool        // that wait is over, or the stop is complete
}

// stop begins to end the agent. settle sees its exit.
func (h *host) stop(why ending) {
	if h.life.ending == notEnding {
		h.life.cancel()
		go func(a agent.Agent) {
			a.Stop()
			h.do(func() { h.life.due = h.life.due || h.agent == a })
		}(h.agent)
		h.life.due = false
	}
	if h.life.ending != userStop {
		h.life.ending = why
	}
}

func (h *host) signalled(s os.Signal) {
	switch s {
	case syscall.SIGCHLD:
		proc.Reap(h.agent.Process().PID)
	case MendSignal:
		h.mend()
	case syscall.SIGPIPE:
	default:
		h.stop(shutdown)
	}
}

// exited acts on the agent's exit, and reports whether the session goes on.
func (h *host) exited(s agent.Status) bool {
	l := &h.life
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
	proc.End(append(proc.Adopted(), h.agent.Process()))
	return h.relaunch(s)
}

// relaunch starts the next agent after an exit, and reports whether the session goes on.
func (h *host) relaunch(exit agent.Status) bool {
	err := h.launch(true)
	if err != nil {
		h.Row.Problem, exit.State = firstLine(err), signals.Failed
		h.finish(exit)
	}
	return err == nil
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

func (l *life) awaitsRestart() bool { return l.restart != nil && !l.due && l.ending == notEnding }

// restartNow cuts short the wait for a restart. With nudge, the agent is told
// to continue unless a reply waits for it.
func (h *host) restartNow(nudge bool) {
	if !h.life.awaitsRestart() {
		return
	}
	h.life.restart.Stop()
	h.life.due = true
	if nudge && h.Row.Queued == 0 {
		if _, err := h.enqueue(store.Reply{Text: ContinueText}); err != nil {
			h.Row.Problem = firstLine(err)
		}
	}
}

// dropNudge keeps a turn that the user has stopped from going on at the next resume.
func (h *host) dropNudge() {
	if next, ok := h.Queue.Next(); ok && next.Text == ContinueText && h.Record.Restarts > 0 {
		h.KeepQueue(h.Queue.Without(next.Seq))
		_ = h.SaveQueue(h.Queue) // at worst it is typed after all
	}
}

// finish gives the row its last state.
func (h *host) finish(s agent.Status) {
	h.countLast()
	row := &h.Row
	row.Text, row.Evidence, row.ExitCode = s.Text, s.Evidence, s.ExitCode
	row.Problem = cmp.Or(s.Problem, row.Problem)
	switch h.life.ending {
	case shutdown:
		*row = row.Lost()
		return
	case userStop:
		s.State = signals.Stopped
		h.dropNudge()
	}
	*row = row.Ended(s.State)
	row.Turn = false
	if next, ok := h.Queue.Next(); ok && s.State != signals.Stopped && row.Problem == "" {
		row.Problem = fmt.Sprintf("it ended before this was typed: %s", signals.Inert(next.Text, 80))
	}
}

// switchModel gives the agent a newly chosen model, by a restart if need be, when that costs nothing.
func (h *host) switchModel(s agent.Status) {
	idle := s.ExitCode == nil && h.life.ending == notEnding && !h.life.setup && s.State.AtRest() && !h.outbox.typing()
	// A driver at rest holds replies only for want of a model.
	if h.switching() && idle && !h.switchInPlace() && (s.Hold == "" || h.Record.Profile.Driven()) && !h.typedTo() {
		h.stop(swap)
	}
}

func (h *host) switching() bool {
	return h.life.model != h.Record.Model || h.Row.Thinking != h.Record.Thinking
}

// turnEnded renews the restarts of an agent that has proved steady.
func (h *host) turnEnded() {
	if h.Record.Restarts > 0 && time.Since(h.life.started) > steadyTime {
		h.Record.Restarts = 0
		_ = h.SaveRecord(h.Record) // at worst, a later host has fewer restarts
	}
}
