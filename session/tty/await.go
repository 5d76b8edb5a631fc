package tty

import (
	"context"
	"strings"
	"time"

	"roost/screen"
	"roost/session/observe"
	"roost/session/outlet"
	"roost/session/proc"
	"roost/signals"
)

// watchSilentStart lets a program be up that has drawn no prompt, once it waits for input.
func (a *Agent) watchSilentStart() {
	if s := a.Status(); s.Up || s.ExitCode != nil {
		return
	}
	if a.reading() {
		a.locked(func(time.Time) { a.observer.Listening() })
	} else if time.Since(a.started) < busyTime {
		time.AfterFunc(time.Second, a.watchSilentStart)
	}
}

// reading reports whether the agent is seen to wait for its terminal. One with an event loop never is.
func (a *Agent) reading() bool {
	reading, _ := proc.Reading(a.process, a.pty.path)
	return reading
}

// awaitListening waits for a slow starter. Until a program reads its terminal or sets it
// up, it may yet discard what was typed, or take it all as one burst.
func (a *Agent) awaitListening(ctx context.Context) {
	for time.Since(a.started) < startTime && a.Status().ExitCode == nil {
		if !a.pty.readsLines() {
			// What it draws next shows whether it is ready.
			a.await(ctx, startTime, func() bool { return time.Since(a.printed) > submitGap && a.status.Up })
			return
		}
		if reading, known := proc.Reading(a.process, a.pty.path); reading || !known || !pause(ctx, 50*time.Millisecond) {
			return
		}
	}
}

// awaitRead waits, for as long as it takes, until the agent has read all that was typed.
func (a *Agent) awaitRead(ctx context.Context) bool {
	return a.awaitAgent(ctx, func() bool {
		size, _ := a.input.Backlog()
		return size == 0 && !a.pty.unread()
	})
}

// awaitAgent waits for cond until the agent ends, and has the row say so if that takes long.
func (a *Agent) awaitAgent(ctx context.Context, cond func() bool) bool {
	defer a.locked(func(time.Time) { a.stalled = false })
	for start := time.Now(); !cond(); {
		waited := time.Since(start)
		if waited > boxTime {
			a.locked(func(time.Time) { a.stalled = true })
		}
		if a.Status().ExitCode != nil || !pause(ctx, min(pollTime+waited/16, 100*time.Millisecond)) {
			return false
		}
	}
	return true
}

// awaitLanding waits until the text shows and Enter is safe.
func (a *Agent) awaitLanding(ctx context.Context, text, before string) {
	end := ending(text)
	shows := func() bool { return strings.Count(a.shown(), end) > strings.Count(before, end) }
	inBox := func() bool { return a.status.Draft || a.status.Menu }
	if a.holds(func() bool { return a.boxSeen }) {
		// A busy agent reads text long before it takes it in, and would take Enter along with it.
		a.await(ctx, busyTime, func() bool { return inBox() || shows() })
	}
	if a.Status().Boxed {
		a.await(ctx, boxTime, inBox)
	} else {
		a.await(ctx, landTime, func() bool { return a.status.Menu || shows() })
	}
	pause(ctx, submitGap)
}

// awaitTaken reports whether the submit key worked: that is, unless text is seen
// to stay in the box. landed is the box's first line before the key, if it had one.
func (a *Agent) awaitTaken(ctx context.Context, text, landed string) bool {
	pressed := time.Now()
	if landed == "" {
		if !a.holds(func() bool { return a.boxSeen }) {
			return true
		}
		a.await(ctx, boxTime, func() bool { return a.status.Draft || a.status.Reason == signals.ReasonWorking })
	}
	// Anything else there is not ours: pi draws its pickers in the box, and a second key would choose.
	text = squeeze(text)
	stays := func() bool {
		line := a.observer.DraftLine()
		return line != "" && (line == landed || strings.Contains(text, squeeze(line)))
	}
	taken := func() bool { return a.status.Box && !stays() || a.status.Menu }
	// Until it has drawn something it may only be slow, and a second key could go to whatever comes next.
	a.await(ctx, stopTime, func() bool { return taken() || a.printed.After(pressed) })
	return a.await(ctx, boxTime, taken) || !a.holds(stays)
}

// outwaitMenu keeps the submit key from answering a menu that came up during
// the typing, and reports whether there was one.
func (a *Agent) outwaitMenu(ctx context.Context) (was bool) {
	for a.catchUp(); ; was = true {
		if s := a.Status(); !s.Menu && !s.MenuDue || !pause(ctx, 100*time.Millisecond) {
			return was
		}
	}
}

// awaitKeys waits for the effect of an earlier Ctrl+Z, or of an interrupt, which may put the prompt back in the box.
func (a *Agent) awaitKeys(ctx context.Context) {
	var interrupted time.Time
	a.await(ctx, busyTime, func() bool { interrupted = a.observer.InterruptedAt(); return a.suspending == 0 })
	if left := stopTime - time.Since(interrupted); left > 0 && a.Status().Boxed {
		a.await(ctx, left, func() bool { return a.status.State != signals.Working })
		a.await(ctx, boxTime, func() bool { return time.Since(a.printed) > landTime && time.Since(interrupted) > landTime })
	}
}

// awaitBox waits for an input box that has been seen before. While the agent is suspended,
// restarts itself or shows a picker or an editor, typed text would be lost or misread.
func (a *Agent) awaitBox(ctx context.Context) {
	if !a.await(ctx, boxTime, a.boxReady) {
		a.locked(func(time.Time) { a.boxHidden = !a.boxReady() })
	}
}

// boxReady is true too where there is no box to wait for. The console is locked.
func (a *Agent) boxReady() bool {
	if !a.boxSeen || a.status.State == signals.NeedsInput || a.status.ExitCode != nil {
		return true
	}
	return a.status.Box && (!a.pty.readsLines() || a.boxReadsLines)
}

// shown returns the screen's text, squeezed.
func (a *Agent) shown() string { return squeeze(string(a.screen.AppendText(nil))) }

// catchUp waits until the status takes in all that was printed before now.
func (a *Agent) catchUp() {
	const lookTime = observe.SampleTime + 5*time.Millisecond
	// What the kernel still holds was printed too. A flood never drains, and is given up on.
	for tries, held := 0, true; held && tries < 20; tries++ {
		held = outlet.Waiting(a.pty.File)
		time.Sleep(time.Millisecond)
	}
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

// holds reports whether cond, which runs with the console locked, holds now.
func (a *Agent) holds(cond func() bool) (held bool) {
	a.Console.With(func(*screen.Screen) { held = cond() })
	return held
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
