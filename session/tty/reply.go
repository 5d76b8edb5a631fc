package tty

import (
	"context"
	"errors"
	"strings"
	"time"

	"roost/screen"
	"roost/session/agent"
	"roost/session/proc"
	"roost/session/store"
)

const (
	// Agents take an Enter that comes sooner after text for a line break; codex needs 150 ms.
	submitGap = 200 * time.Millisecond
	// landTime is the wait for text to show, in a program that may echo nothing.
	landTime = 400 * time.Millisecond
	// boxTime is the wait for an input box to fill, or to empty.
	boxTime = 3 * time.Second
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
	case s.Dialog != "":
		return "a menu is showing"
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
	a.catchUp()
	var before string
	var held bool
	lines, flush := a.pty.readsLines()
	a.locked(func(time.Time) {
		if held = a.status.Hold != "" || a.status.ExitCode != nil || ctx.Err() != nil; !held {
			before = a.shown()
			a.input.Write(encode(r.Text, a.screen.Modes().Paste, lines, flush), nil)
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
	boxed := a.awaitLanding(ctx, r.Text, before)
	for range submitTries {
		if err := a.awaitNoMenu(ctx); err != nil {
			return err
		}
		if err := a.submit(ctx, r.Text); err != nil {
			return err
		}
		a.awaitRead(ctx)
		if !boxed || a.Profile.SubmitKeys() == "" || a.await(ctx, boxTime, func() bool { return !a.status.Draft || a.status.ExitCode != nil }) {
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

// awaitListening waits for a slow starter. Until a program reads its terminal or sets it
// up, it may yet discard what was typed, or take it all as one burst.
func (a *Agent) awaitListening(ctx context.Context) {
	for !a.listening && time.Since(a.started) < startTime && a.Status().ExitCode == nil {
		if lines, _ := a.pty.readsLines(); !lines {
			// What it draws next shows whether it is ready.
			a.await(ctx, startTime, func() bool { return time.Since(a.printed) > submitGap && a.status.Up })
			break
		}
		if reading, known := proc.Reading(a.process, a.pty.path); reading || !known || !pause(ctx, 50*time.Millisecond) {
			break
		}
	}
	a.listening = true
}

// awaitRead waits, for as long as it takes, until the agent has read all that was typed.
func (a *Agent) awaitRead(ctx context.Context) bool {
	defer a.locked(func(time.Time) { a.stalled = false })
	for start, wait := time.Now(), pollTime; ; {
		if size, _ := a.input.Backlog(); size == 0 && !a.pty.unread() {
			return true
		}
		if time.Since(start) > boxTime {
			a.locked(func(time.Time) { a.stalled, wait = true, 100*time.Millisecond })
		}
		if a.Status().ExitCode != nil || !pause(ctx, wait) {
			return false
		}
	}
}

// awaitLanding waits until the text shows and Enter is safe, and reports whether it is seen in the input box.
func (a *Agent) awaitLanding(ctx context.Context, text, before string) (boxed bool) {
	end, patience := ending(text), landTime
	if a.Status().Boxed {
		patience = boxTime
	}
	a.await(ctx, patience, func() bool {
		boxed = a.status.Boxed && a.status.Draft
		return boxed || a.status.Dialog != "" || !a.status.Boxed && strings.Count(a.shown(), end) > strings.Count(before, end)
	})
	pause(ctx, submitGap)
	return boxed
}

// awaitNoMenu keeps the submit key from answering a menu that came up during the typing.
func (a *Agent) awaitNoMenu(ctx context.Context) error {
	if a.catchUp(); a.Status().Dialog == "" {
		return nil
	}
	for a.Status().Dialog != "" && pause(ctx, 100*time.Millisecond) {
	}
	if !a.await(ctx, boxTime, func() bool { return a.status.Dialog == "" && a.status.Boxed && a.status.Draft }) {
		return errors.New("a menu came up while it was typed")
	}
	return nil
}

// shown returns the screen's text, squeezed.
func (a *Agent) shown() string { return squeeze(string(a.screen.AppendText(nil))) }

// catchUp waits until the status takes in all that was printed before now.
func (a *Agent) catchUp() {
	const lookTime = 45 * time.Millisecond // the observer's longest delay
	var since time.Duration
	a.Console.With(func(*screen.Screen) { since = time.Since(a.printed) })
	time.Sleep(lookTime - since)
	a.locked(func(time.Time) {})
}

// await reports whether cond, which runs with the console locked, came to hold within limit.
func (a *Agent) await(ctx context.Context, limit time.Duration, cond func() bool) (held bool) {
	for deadline := time.Now().Add(limit); ; {
		var ended bool
		a.Console.With(func(*screen.Screen) { held, ended = cond(), a.status.ExitCode != nil })
		if held || ended || time.Now().After(deadline) || !pause(ctx, pollTime) {
			return held
		}
	}
}

// pause sleeps, and reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
