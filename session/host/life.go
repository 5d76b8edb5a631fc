package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"roost/profile"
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
	due     bool        // that wait is over
}

// launch starts the agent: again, if it has run before.
func (h *host) launch(again bool) error {
	first, setup := !again, h.needsSetup()
	again = again && !h.Record.Unstarted
	reopen, err := h.chooseConversation(again)
	if err != nil {
		return err
	}
	r := h.Record
	self, _ := os.Executable()
	values := profile.Values{Task: r.Task, Model: r.Model, Thinking: r.Thinking, Cwd: r.Dir, Session: r.ID, UUID: r.UUID, Roost: self}
	values.Conversation, values.Files = r.Conversation, h.hookDir()
	config := agent.Config{Dir: r.Dir, Profile: r.Profile, Job: r.Job(), Tasked: again && r.Tasked, Console: h.console, Changed: h.poke}
	h.equip(&r, &values, &config)
	typeTask := false
	switch {
	case len(r.Command) > 0:
		config.Argv, config.HasTask = r.Command, true
	case reopen:
		config.Argv = r.Profile.ResumeArgv(values)
	case again:
		values.Task = ""
		config.Argv, _ = r.Profile.StartArgv(values)
	default:
		config.Argv, typeTask = r.Profile.StartArgv(values)
		config.HasTask = r.Task != "" && !typeTask
	}
	if typeTask && first {
		if _, err := h.enqueue(store.Reply{Text: r.Task, AfterTurn: true}); err != nil {
			return err
		}
	}
	if config.Env, err = h.addHook(h.environment(r.Profile, values), values); err != nil {
		return err
	}
	if _, err := os.Stat(r.Dir); err != nil {
		return fmt.Errorf("the session's directory is gone: %s\nhint: put it back, or delete the session with: roost rm", r.Dir)
	}
	h.Record.Tasked = r.Tasked || config.HasTask && !setup
	if err := h.SaveRecord(h.Record); err != nil {
		return fmt.Errorf("cannot store the session: %w", err)
	}
	a, err := h.startAgent(config, values)
	if err != nil {
		return err
	}
	h.agent, h.life = a, life{model: r.Model, started: time.Now(), setup: setup}
	if r.Unstarted && !setup {
		h.Record.Unstarted = false
		_ = h.SaveRecord(h.Record) // at worst a resume gives the task again
	}
	h.life.ctx, h.life.cancel = context.WithCancel(context.Background())
	h.Row.Model, h.Row.Thinking, h.Row.Interrupted, h.Row.Turn = r.Model, r.Thinking, false, false
	h.note("started", false)
	_ = h.SaveProcesses([]proc.ID{a.Process()}) // a full disk must not cost the agent
	return nil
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
	if l.setup && l.ending == notEnding {
		return h.setupExited(s)
	}
	if l.ending == notEnding && l.restart == nil && h.crashed(s) {
		h.note(fmt.Sprintf("exit code %d in a turn", *s.ExitCode), true)
		l.restart = time.AfterFunc(restartDelays[h.Record.Restarts], func() {
			h.do(func() {
				if l.restart != nil && !l.due && l.ending == notEnding {
					h.Record.Restarts++
					h.restartNow(true)
				}
			})
		})
	}
	waits := l.restart != nil || l.ending != notEnding
	if waits && !l.due {
		return true
	}
	if waits && (l.ending == notEnding || l.ending == swap) {
		proc.End(append(proc.Adopted(), h.agent.Process()))
		err := h.launch(true)
		if err == nil {
			return true
		}
		h.Row.Problem, s.State = firstLine(err), signals.Failed
	}
	h.finish(s)
	return false
}

// crashed reports whether the agent was cut off in a turn, and may be restarted.
func (h *host) crashed(s agent.Status) bool {
	last := h.life.last
	// One that never came up was refused its arguments, and has no conversation.
	return h.spec.AutoResume && s.State == signals.Failed && last.Turn && last.State == signals.Working &&
		(last.Up || !last.Boxed) && h.Record.Continuable() && h.Record.Restarts < MaxRestarts
}

// restartNow cuts short the wait for a restart. With nudge, the agent is told
// to continue unless a reply waits for it.
func (h *host) restartNow(nudge bool) {
	if h.life.restart == nil || h.life.due || h.life.ending != notEnding {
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
	}
	*row = row.Ended(s.State)
	row.Turn = false
	if next, ok := h.Queue.Next(); ok && s.State != signals.Stopped && row.Problem == "" {
		row.Problem = fmt.Sprintf("it ended before this was typed: %s", signals.Inert(next.Text, 80))
	}
}

// switchModel gives the agent a newly chosen model, by a restart if need be, when that costs nothing.
func (h *host) switchModel(s agent.Status) {
	idle := s.ExitCode == nil && h.life.ending == notEnding && s.State.AtRest() && !h.outbox.typing()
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
