package host

import (
	"cmp"
	"context"
	"time"

	"roost/session/agent"
	"roost/session/driver"
	"roost/signals"
)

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

// A life is one start of the agent.
type life struct {
	agent.Agent
	host *base

	ctx      context.Context // of whatever is being typed to it
	cancel   context.CancelFunc
	started  time.Time
	model    string // as launched
	thinking string
	last     agent.Status // before the exit
	ending   ending
	setup    bool        // it is worktreeSetup that runs
	restart  *time.Timer // set while a restart waits
	due      bool        // that wait is over, or the stop is complete
}

func newLife(host *base, a agent.Agent, setup bool) *life {
	ctx, cancel := context.WithCancel(context.Background())
	return &life{Agent: a, host: host, ctx: ctx, cancel: cancel, started: time.Now(), model: host.Record.Model, thinking: host.Record.Thinking, setup: setup}
}

// driver returns the agent if it is a driven one, or else nil.
func (l *life) driver() *driver.Agent {
	d, _ := l.Agent.(*driver.Agent)
	return d
}

// heldForSetup is why a reply waits while worktreeSetup runs.
const heldForSetup = "the worktree is being set up"

// status returns the agent's status. worktreeSetup's is no turn, and takes no reply.
func (l *life) status() agent.Status {
	s := l.Status()
	if l.setup {
		s.Turn, s.Up, s.Hold = false, false, heldForSetup
	}
	return s
}

// show puts the status of a running agent in the row.
func (l *life) show(s agent.Status) {
	row, record := &l.host.Row, &l.host.Record
	if l.last = s; s.Told != nil {
		row.NoMessages, row.SwitchesModel, row.Meter = s.Told.NoMessages, s.Told.SwitchesModel, s.Told.Meter
		row.Model, row.Thinking = cmp.Or(s.Told.Model, l.model), cmp.Or(s.Told.Thinking, l.thinking)
		if !record.Named && record.Group == "" { // a name that the user or a group knows it by stays
			row.Name = cmp.Or(s.Told.Name, record.Name)
		}
	}
	if s.State == signals.Failed && row.State != signals.Failed {
		row.Stint++
	}
	row.State, row.Reason, row.Evidence, row.Turn, row.StillSince = s.State, s.Reason, s.Evidence, s.Turn, s.StillSince
	row.Text, row.Question, row.Subject, row.Dialog = s.Text, s.Question, s.Subject, s.Dialog
	row.Choices = append([]string{}, s.Choices...)
	if s.Turn && !record.Tasked {
		record.Tasked = true
		_ = l.host.SaveRecord(*record) // at worst a resume shows it as ready, not done
	}
}

// stop begins to end the agent. settle sees its exit.
func (l *life) stop(why ending) {
	if l.ending == notEnding {
		l.cancel()
		l.due = false
		go func() {
			l.Stop()
			l.host.do(func() { l.due = true })
		}()
	}
	if l.ending != userStop {
		l.ending = why
	}
}

func (l *life) awaitsRestart() bool { return l.restart != nil && !l.due && l.ending == notEnding }
