package ui

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"roost/session"
)

// work tracks the changes in flight, which quitting waits for.
type work struct {
	running  sync.WaitGroup
	pending  int
	lanes    map[string]chan struct{} // closed when the lane's last job ends
	quitting bool
	forced   bool
}

// background runs a job off the event loop, and then the step that it returns, if any, on it.
func (m *model) background(job func() step) {
	go func() {
		if next := job(); next != nil {
			m.send(next)
		}
	}()
}

// change is background for a job that must finish even if the list is closed.
// Jobs that name the same lane run in the order given.
func (m *model) change(lane string, job func(context.Context) error, then func(error)) {
	w := &m.work
	if w.lanes == nil {
		w.lanes = map[string]chan struct{}{}
	}
	before, done := w.lanes[lane], make(chan struct{})
	if lane != "" {
		w.lanes[lane] = done
	}
	w.pending++
	w.running.Add(1)
	m.background(func() step {
		defer w.running.Done()
		defer close(done)
		if before != nil {
			<-before
		}
		err := job(context.WithoutCancel(m.ctx))
		return func() {
			if w.pending--; w.lanes[lane] == done {
				delete(w.lanes, lane)
			}
			m.status.report(err)
			if then != nil {
				then(err)
			}
			// After a failure the list stays, to show the error and the text that it gave back.
			if w.quitting = w.quitting && err == nil; w.quitting && w.pending == 0 {
				m.cmds = append(m.cmds, tea.Quit)
			}
		}
	})
}

// do runs an action as a change. Its error is shown, and then, which may be nil, gets the outcome.
func do[R any](m *model, lane string, action session.Action[R], then func(R, error)) {
	var result R
	m.change(lane, func(ctx context.Context) (err error) {
		result, err = session.Do(ctx, m.home, action)
		return err
	}, func(err error) {
		if then != nil {
			then(result, err)
		}
	})
}

// quit leaves once the changes in flight have ended, or at once if asked twice.
func (m *model) quit() {
	w := &m.work
	if w.forced = w.quitting; w.pending == 0 || w.forced {
		m.cmds = append(m.cmds, tea.Quit)
		return
	}
	w.quitting = true
	m.status.say("finishing before quitting; " + m.keys.label("quit") + " leaves now")
}

// finish runs once the event loop has ended. Whatever was typed and not sent goes to the history.
func (m *model) finish() error {
	if !m.work.forced {
		m.work.running.Wait()
	}
	unsent := []string{m.tasks.unsent()}
	if reply := m.replying(); reply != nil {
		unsent = append(unsent, reply.text.Text())
	}
	for _, draft := range m.drafts {
		unsent = append(unsent, draft)
	}
	return appendHistory(m.home, unsent...)
}

// after runs a step once the delay has passed.
func (m *model) after(delay time.Duration, next step) *time.Timer {
	return time.AfterFunc(delay, func() { m.send(next) })
}

// clock redraws when an age on screen is due to change, and never otherwise.
type clock struct {
	timer *time.Timer
	due   time.Time
}

func (c *clock) wake(m *model, at time.Time) {
	if at.Equal(c.due) {
		return
	}
	if c.timer != nil {
		c.timer.Stop()
	}
	if c.due = at; !at.IsZero() {
		c.timer = m.after(at.Sub(m.now()), func() { c.due = time.Time{} })
	}
}
