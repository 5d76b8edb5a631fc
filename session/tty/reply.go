package tty

import (
	"context"
	"errors"
	"strings"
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
	// lineChunk is under the shortest line that a kernel keeps whole: 1,024 bytes, on macOS.
	lineChunk = 1000

	pollTime = 4 * time.Millisecond // only while typing
)

// hold returns why a reply cannot be typed now.
func (a *Agent) hold() string {
	switch s := a.status; {
	case s.Dialog != "" || s.MenuDue:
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

// Submit types a reply, and then submits it once it has landed.
func (a *Agent) Submit(ctx context.Context, r store.Reply) error {
	a.awaitListening(ctx)
	a.awaitKeys(ctx)
	a.awaitBox(ctx)
	a.catchUp()
	var before string
	var held, pasted bool
	lines, flush := a.pty.readsLines()
	a.locked(func(time.Time) {
		if held = a.status.Hold != "" || a.status.ExitCode != nil || ctx.Err() != nil; !held {
			before, pasted = a.shown(), a.screen.Modes().Paste
			a.input.Write(encode(r.Text, pasted, lines, flush), nil)
		}
	})
	if held {
		return agent.ErrHeld
	}
	if lines {
		// The kernel holds the line until Enter: it cannot be misread for its speed.
		a.await(ctx, landTime/8, func() bool { return a.shown() != before })
		return a.submit(ctx, r.Text)
	}
	if !a.awaitRead(ctx) {
		return errors.New("the agent ended before it had read it")
	}
	a.awaitLanding(ctx, r.Text, before)
	for try := range submitTries {
		if a.outwaitMenu(ctx) {
			a.await(ctx, busyTime, func() bool { return a.status.Up && a.boxReady() })
			boxed := a.await(ctx, boxTime, func() bool { return a.status.Boxed && a.status.Draft })
			switch s := a.Status(); {
			case boxed && s.Dialog == "":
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
		if err := a.submit(ctx, r.Text); err != nil {
			return err
		}
		a.awaitRead(ctx)
		if a.Profile.SubmitKeys() == "" || a.awaitTaken(ctx, r.Text, landed) {
			return nil
		}
	}
	return errors.New("it stayed in the agent's input box")
}

// encode returns the bytes that type text.
func encode(text string, paste, lines bool, flush byte) []byte {
	if paste {
		text = "\x1b[200~" + text + "\x1b[201~"
	} else {
		text = strings.ReplaceAll(text, "\n", "\r")
	}
	// The kernel silently cuts a long line, unless it is handed over in parts.
	typed, run := make([]byte, 0, len(text)+len(text)/lineChunk), 0
	for i := range len(text) {
		if run++; text[i] == '\r' || text[i] == '\n' {
			run = 0
		} else if lines && run > lineChunk {
			typed, run = append(typed, flush), 1
		}
		typed = append(typed, text[i])
	}
	return typed
}

func (a *Agent) submit(ctx context.Context, text string) (err error) {
	a.input.Wait(ctx)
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
