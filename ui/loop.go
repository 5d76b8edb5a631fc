package ui

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"roost/session"
	"roost/session/store"
)

// A loop runs slow work off the event loop, and brings its outcome back.
type loop struct {
	ctx   context.Context
	home  store.Home
	send  func(tea.Msg)
	start func(job func()) // on a goroutine
	now   func() time.Time

	status status // where errors go
	work   work
	cmds   []tea.Cmd // for Bubble Tea, gathered during one Update
}

// A step is a message that runs on the event loop.
type step func()

// work tracks the changes in flight, which quitting waits for.
type work struct {
	running  sync.WaitGroup
	pending  int
	lanes    map[string]chan struct{} // closed when the lane's last job ends
	quitting bool
	forced   bool
}

// background runs a job off the event loop, and then the step that it returns, if any, on it.
func (l *loop) background(job func() step) {
	l.start(func() {
		if next := job(); next != nil {
			l.send(next)
		}
	})
}

// change is background for a job that must finish even if the list is closed.
// Jobs that name the same lane run in the order given.
func (l *loop) change(lane string, job func(context.Context) error, then func(error)) {
	w := &l.work
	if w.lanes == nil {
		w.lanes = map[string]chan struct{}{}
	}
	before, done := w.lanes[lane], make(chan struct{})
	if lane != "" {
		w.lanes[lane] = done
	}
	w.pending++
	w.running.Add(1)
	l.background(func() step {
		defer w.running.Done()
		defer close(done)
		if before != nil {
			<-before
		}
		err := job(context.WithoutCancel(l.ctx))
		return func() {
			if w.pending--; w.lanes[lane] == done {
				delete(w.lanes, lane)
			}
			l.status.report(err)
			if then != nil {
				then(err)
			}
			// After a failure the list stays, to show the error and the text that it gave back.
			if w.quitting = w.quitting && err == nil; w.quitting && w.pending == 0 {
				l.cmds = append(l.cmds, tea.Quit)
			}
		}
	})
}

// do runs an action as a change. Its error is shown, and then, which may be nil, gets the outcome.
func do[R any](l *loop, lane string, action session.Action[R], then func(R, error)) {
	var result R
	l.change(lane, func(ctx context.Context) (err error) {
		result, err = session.Do(ctx, l.home, action)
		return err
	}, func(err error) {
		if then != nil {
			then(result, err)
		}
	})
}

// quit leaves once the changes in flight have ended, or at once if asked twice.
func (l *loop) quit(key string) {
	w := &l.work
	if w.forced = w.quitting; w.pending == 0 || w.forced {
		l.cmds = append(l.cmds, tea.Quit)
		return
	}
	w.quitting = true
	l.status.say("finishing before quitting; " + key + " leaves now")
}

// after runs a step once the delay has passed.
func (l *loop) after(delay time.Duration, next step) *time.Timer {
	return time.AfterFunc(delay, func() { l.send(next) })
}

// clock redraws when an age on screen is due to change, and never otherwise.
type clock struct {
	timer *time.Timer
	due   time.Time
}

func (c *clock) wake(l *loop, at time.Time) {
	if at.Equal(c.due) {
		return
	}
	if c.timer != nil {
		c.timer.Stop()
	}
	if c.due = at; !at.IsZero() {
		c.timer = l.after(at.Sub(l.now()), func() { c.due = time.Time{} })
	}
}

// A reloader reads a page's content again when the rows say that it may have changed, one read at a time.
type reloader struct {
	loaded  string // the stamp of the last read
	loading bool
}

// reload runs the action if stamp is new, and gives then the outcome.
func reload[R any](l *loop, r *reloader, stamp string, action session.Action[R], then func(R, error)) {
	if r.loading || stamp == r.loaded {
		return
	}
	r.loaded, r.loading = stamp, true
	l.background(func() step {
		result, err := session.Do(l.ctx, l.home, action)
		return func() {
			r.loading = false
			then(result, err)
		}
	})
}
