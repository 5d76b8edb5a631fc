package tty

import (
	"context"
	"errors"
	"time"

	"roost/session/agent"
	"roost/session/store"
)

const (
	// Agents take an Enter that comes sooner after text for a line break; codex needs 150 ms.
	submitGap = 200 * time.Millisecond
	// landTime is the wait for text to show, in a program that may echo nothing.
	landTime = 400 * time.Millisecond
	// boxTime is the wait for an input box to fill, or to empty.
	boxTime = 3 * time.Second
	// busyTime is the longest that an agent is given to react, on a loaded machine.
	busyTime = 30 * time.Second
	// stopTime is the wait for an interrupt to end a turn.
	stopTime = 10 * time.Second
	// submitTries counts presses of the submit key while the text is seen to stay in the box.
	submitTries = 3
	// startTime is the longest that a program is given to start reading its terminal.
	startTime = 8 * time.Second

	pollTime = 4 * time.Millisecond // only while typing
)

// hold returns why a reply cannot be typed now.
func (a *Agent) hold() string {
	switch s := a.status; {
	case s.Menu || s.MenuDue:
		return "a menu is showing"
	case a.boxHidden:
		return "its input box is not showing"
	case a.stalled:
		return "the agent is not reading its input"
	case !s.Up:
		return store.HeldStarting
	case s.Draft:
		return "its input box holds a draft"
	}
	return ""
}

// Concealing reports whether the agent reads a line as a password is read.
func (a *Agent) Concealing() bool { return a.pty.hidesLines() }

// Submit types a reply, and then submits it once it has landed.
func (a *Agent) Submit(ctx context.Context, r store.Reply) error {
	a.awaitReady(ctx)
	a.awaitKeys(ctx)
	a.awaitBox(ctx)
	a.box.Lock()
	defer a.box.Unlock()
	a.catchUp()
	var pasted bool
	if a.holds(func() bool {
		pasted = a.screen.Modes().Paste
		return a.status.Hold != "" || a.status.ExitCode != nil || ctx.Err() != nil
	}) {
		return agent.ErrHeld
	}
	text := r.Text
	if !pasted {
		var err error
		if text, err = a.typeLines(ctx, text); err != nil {
			return err
		}
	}
	var before string
	a.locked(func(time.Time) { before = a.shown() })
	if a.pty.readsLines() {
		// The kernel holds the line until Enter: it cannot be misread for its speed.
		a.input.Write(a.encode(text, pasted), nil)
		a.await(ctx, landTime/8, func() bool { return a.shown() != before })
		return a.submit(ctx, text)
	}
	if err := a.typeAndAwait(ctx, a.encode(text, pasted)); err != nil {
		return err
	}
	a.awaitLanding(ctx, text, before)
	return a.submitUntilTaken(ctx, text, pasted)
}

// submitUntilTaken presses the submit key, and again while the text is seen to stay in the input box.
func (a *Agent) submitUntilTaken(ctx context.Context, text string, pasted bool) error {
	for try := range submitTries {
		if a.outwaitMenu(ctx) {
			a.await(ctx, busyTime, func() bool { return a.status.Up && a.boxReady() })
			boxed := a.await(ctx, boxTime, func() bool { return a.status.Boxed && a.status.Draft })
			switch s := a.Status(); {
			case boxed && !s.Menu:
			case try > 0 && s.Box:
				return nil // the menu is of the turn that it began
			case try == 0 && pasted && s.Box && s.ExitCode == nil:
				return agent.ErrHeld // never submitted, and seen to be gone
			default:
				return errors.New("a menu came up while it was typed")
			}
		}
		var landed string
		a.locked(func(time.Time) { landed = a.observer.DraftLine() })
		if err := a.submit(ctx, text); err != nil {
			return err
		}
		a.awaitRead(ctx)
		if a.Profile.SubmitKeys() == "" || a.awaitTaken(ctx, text, landed) {
			return nil
		}
	}
	return errors.New("it stayed in the agent's input box")
}

func (a *Agent) submit(ctx context.Context, text string) (err error) {
	a.input.Wait(ctx)
	a.typist.asOfLine = a.pty.flushes.Load()
	a.Console.Submitted()
	a.locked(func(now time.Time) {
		if a.status.ExitCode != nil || ctx.Err() != nil {
			err = errors.New("the agent ended before it was submitted")
			return
		}
		a.input.Write([]byte(a.Profile.SubmitKeys()), nil)
		a.observer.Submitted(now)
		a.draft.submitted(text)
	})
	return err
}
