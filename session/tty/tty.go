// Package tty runs an agent on a pseudo-terminal, reads its state from its screen and types to it.
package tty

import (
	"context"
	"fmt"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"roost/screen"
	"roost/session/agent"
	"roost/session/console"
	"roost/session/observe"
	"roost/session/outlet"
	"roost/session/proc"
	"roost/session/wire"
	"roost/signals"
)

const (
	// stillTime is how long a working screen must be still before its row says so.
	stillTime = 30 * time.Second
	// lastWordsTime bounds the wait for output after the exit, since a child may keep the terminal open.
	lastWordsTime = 200 * time.Millisecond
	// Past these, a program that does not read is sent no more answers, and keys wait.
	maxAnswers = 1 << 20
	maxKeys    = 8 << 20
	// maxKey is the most bytes that one key sends. More is a paste.
	maxKey = 16
)

// An Agent is a process on a pseudo-terminal.
type Agent struct {
	agent.Config
	pty     *pseudoTerminal
	input   *outlet.Outlet
	echo    *outlet.Echo
	process proc.ID
	started time.Time
	stopped atomic.Bool
	box     sync.Mutex // held while a reply is typed or a draft is cleared, since neither can tell the other's text from its own
	done    chan struct{}

	typist typist // Submit's own

	// The rest is locked with the console.
	screen   *screen.Screen
	observer *observe.Observer
	status   agent.Status
	timer    *time.Timer
	due      time.Time // of timer; zero while it is idle
	printed  time.Time
	stalled  bool // it is not reading a reply
	draft    draft

	dialogShown   time.Time // when the present dialog came up
	boxSeen       bool      // the input box has shown since the agent came up
	boxReadsLines bool      // and the kernel gathered its input into lines then
	boxHidden     bool      // a reply has waited for it in vain
	suspending    int       // presses of Ctrl+Z that may yet take effect
}

// Start starts the process.
func Start(c agent.Config) (*Agent, error) {
	cmd, err := c.Command()
	if err != nil {
		return nil, err
	}
	a := &Agent{Config: c, started: time.Now(), done: make(chan struct{})}
	if a.pty, err = startOnTerminal(cmd, c.Console.Size()); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", c.Argv[0], err)
	}
	a.process, _ = proc.Identify(cmd.Process.Pid)
	a.input, _ = outlet.New(a.pty.File) // these fail only for a nil file
	a.echo, _ = outlet.NewEcho(a.pty.File)
	c.Console.Begin(func(s *screen.Screen) console.Program {
		a.screen = s
		a.observer = observe.New(s, observe.Options{
			Reading: c.Profile.Reading, Job: c.Job, Tasked: c.Tasked, Opaque: c.Opaque,
			Interrupt: c.Profile.InterruptKeys(), TitleID: c.Profile.Conversation.Title, ReadsLines: a.pty.readsLines,
		}, a.started)
		a.timer = time.AfterFunc(time.Hour, func() {
			a.locked(func(time.Time) { a.due = time.Time{} })
		})
		if c.HasTask {
			a.observer.Submitted(a.started)
		}
		a.refresh(a.started)
		return a
	})
	go a.run(cmd)
	if c.Profile.Prompt != "" && c.Profile.InputBox == "" {
		time.AfterFunc(c.Profile.Settle(), a.watchSilentStart)
	}
	return a, nil
}

func (a *Agent) run(cmd *exec.Cmd) {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		a.pump()
	}()
	_ = cmd.Wait()
	_ = a.pty.SetReadDeadline(time.Now().Add(lastWordsTime))
	<-drained
	a.pty.Close()
	code := proc.ExitCode(cmd.ProcessState)
	a.locked(func(now time.Time) {
		a.observer.Exited(now, code, a.stopped.Load())
		a.status.ExitCode = &code
	})
	a.Changed()
	close(a.done)
}

func (a *Agent) pump() {
	in, err := outlet.NewInlet(a.pty.File)
	buffer := make([]byte, 8<<10)
	for err == nil {
		var n int
		n, err = in.Read(buffer)
		if output := a.pty.unpack(buffer[:n]); len(output) > 0 {
			_, _ = a.Console.Write(output)
			a.echo.Passed()
		}
	}
}

// locked runs f with the console locked, and then reads the status again.
func (a *Agent) locked(f func(now time.Time)) {
	a.Console.With(func(*screen.Screen) {
		now := time.Now()
		f(now)
		a.refresh(now)
	})
}

func (a *Agent) refresh(now time.Time) {
	seen, next := a.observer.Read(now)
	if !seen.Boxed {
		seen.Draft = a.draft.shows(a.screen, seen.StillSince)
	}
	if long := seen.StillSince.Add(stillTime); seen.State != signals.Working {
		seen.StillSince = time.Time{}
	} else if now.Before(long) {
		if seen.StillSince = (time.Time{}); next.IsZero() || long.Before(next) {
			next = long
		}
	}
	old := a.status
	a.status.Status = seen
	if seen.Dialog != old.Dialog {
		a.dialogShown = now
	}
	if a.boxSeen = a.boxSeen && seen.Up; seen.Box && seen.Up && !a.boxSeen {
		a.boxSeen = true
		a.boxReadsLines = a.pty.readsLines()
	}
	a.boxHidden = a.boxHidden && !a.boxReady()
	a.status.Hold = a.hold()
	if !seen.Same(old.Status) || !seen.StillSince.Equal(old.StillSince) || a.status.Hold != old.Hold {
		a.Changed()
	}
	// A deadline that only moves later is left to fire, and is then set again.
	if !next.IsZero() && (a.due.IsZero() || next.Before(a.due)) {
		a.due = next
		a.timer.Reset(next.Sub(now))
	}
}

// Process returns the agent's process.
func (a *Agent) Process() proc.ID { return a.process }

// Status returns what the agent is doing.
func (a *Agent) Status() (s agent.Status) {
	a.Console.With(func(*screen.Screen) { s = a.status })
	return s
}

// Printed is part of console.Program.
func (a *Agent) Printed(now time.Time) {
	a.printed = now
	a.observer.Output()
	a.refresh(now)
}

// Answers is part of console.Program.
func (a *Agent) Answers(p []byte) {
	if size, _ := a.input.Backlog(); size < maxAnswers {
		a.input.Write(p, nil)
	}
}

// Resized is part of console.Program.
func (a *Agent) Resized(now time.Time, size wire.Size) {
	a.pty.resize(size)
	a.observer.Resized(now)
	a.refresh(now)
}

// Keys is part of console.Program.
func (a *Agent) Keys(p []byte) {
	a.locked(func(now time.Time) {
		a.input.Write(p, nil)
		a.observer.Input(now, p)
		a.draft.typed(p)
		a.pty.excuse(p)
		if holdsCtrlZ(p) {
			a.suspending++
			go a.revive()
		}
	})
	if len(p) <= maxKey {
		a.echo.Typed()
	}
	if size, _ := a.input.Backlog(); size > maxKeys {
		a.input.Wait(context.Background())
	}
}

// Stop ends the process and all that it started.
func (a *Agent) Stop() {
	a.stopped.Store(true)
	proc.End(append(proc.Adopted(), a.process))
	<-a.done
}
