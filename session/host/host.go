// Package host is the detached process that owns one session: its agent, its screen,
// its replies and its files.
//
// One goroutine, run, owns the session's state. Others hand it functions through do,
// or poke it; after each, settle brings the row, the disk and the clients up to date.
package host

import (
	"io"
	"os"
	"syscall"
	"time"

	"roost/session/agent"
	"roost/session/proc"
	"roost/session/wiring"
	"roost/signals"
)

// A host decides when its agent starts and ends, and tells its parts what the agent does.
type host struct {
	*base
	lock    io.Closer
	signals chan os.Signal
	orphans chan os.Signal // apart, or a burst of them would crowd out a SIGTERM

	server   *server
	feed     *feed
	outbox   *outbox
	counter  *counter
	tracker  *tracker
	launcher *launcher

	life     *life
	takeover *takeover
}

func (h *host) run() {
	go h.server.serve(h.server.listener)
	for h.settle() {
		select {
		case call := <-h.calls:
			call()
		case <-h.poked:
		case s := <-h.signals:
			h.signalled(s)
		case <-h.orphans:
			proc.Reap(h.life.Process().PID)
		}
	}
	h.server.listener.Close()
	_ = h.SaveProcesses(proc.Family(append(proc.Adopted(), h.life.Process())))
	wiring.Undo(h.Session, h.Record)
	h.lock.Close()
	h.end()
	h.farewell()
}

func (h *host) signalled(s os.Signal) {
	switch s {
	case MendSignal:
		h.mend()
	case syscall.SIGPIPE:
	default:
		h.life.stop(shutdown)
	}
}

// farewell gives clients a moment to hear the end, and terminals to be restored.
func (h *host) farewell() {
	gone := make(chan struct{})
	go func() {
		h.errands.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-time.After(2 * time.Second):
	}
}

// settle acts on the agent's status, and reports whether the session goes on.
func (h *host) settle() bool {
	status := h.read()
	h.settleTakeover() // after the reading, so that an exit in it is never taken for the session's end
	goesOn := status.ExitCode == nil || h.outbox.typing() || h.exited(status)
	if goesOn {
		status = h.read()
		h.switchModel(status)
		if box, ok := h.life.Agent.(Mailbox); ok {
			h.outbox.handOver(box, h.life, status, h.read)
		} else {
			h.outbox.deliver(h.life, status, h.tracker.unsure != nil)
		}
	}
	old, _ := h.feed.latest()
	h.counter.follow(old, h.life)
	if old.Turn && !h.Row.Turn && h.Row.State == signals.Done {
		h.turnEnded()
	}
	h.feed.commit()
	h.outbox.catchUp()
	h.outbox.report()
	return goesOn
}

// read brings the row up to date with the agent, and returns its status.
func (h *host) read() agent.Status {
	l, row := h.life, &h.Row
	s := l.status()
	if l.driver() != nil { // what it has learned is kept also as it ends
		row.Meter = s.Meter
		h.tracker.followDriver(s)
	}
	row.Alive, row.PID, row.HostPID, row.ExitCode = true, l.Process().PID, os.Getpid(), nil
	switch {
	case l.restart != nil:
		row.Text, row.Evidence = "restarting after a crash", s.Evidence
	case s.ExitCode != nil || l.ending != notEnding:
		// The row stays as it was until the end is settled.
	default:
		h.tracker.follow(s)
		l.show(s)
	}
	return s
}
