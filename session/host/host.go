// Package host is the detached process that owns one session: its agent, its screen,
// its replies and its files.
//
// One goroutine, run, owns the session's state. Others hand it functions through do,
// or poke it; after each, settle brings the row, the disk and the clients up to date.
package host

import (
	"io"
	"os"
	"time"

	"roost/session/agent"
	"roost/session/console"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wiring"
)

type host struct {
	// Any goroutine may use these.
	loop
	server
	console *console.Console
	rows    feed

	// The rest is run's own. First, the session.
	*store.Ledger
	spec    Spec
	speak   Protocol
	lock    io.Closer
	signals chan os.Signal
	outbox  outbox
	alerter alerter
	counter counter

	// Then its agent's present start.
	agent     agent.Agent
	life      life
	following following
	takeover  *takeover
}

func (h *host) run() {
	go h.serve(h.listener)
	for h.settle() {
		select {
		case call := <-h.calls:
			call()
		case <-h.poked:
		case s := <-h.signals:
			h.signalled(s)
		}
	}
	h.listener.Close()
	_ = h.SaveProcesses(proc.Family(append(proc.Adopted(), h.agent.Process())))
	wiring.Undo(h.Session, h.Record)
	h.lock.Close()
	h.end()
	h.farewell()
}

// farewell gives clients a moment to hear the end, and terminals to be restored.
func (h *host) farewell() {
	gone := make(chan struct{})
	go func() {
		h.clients.Wait()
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
		h.deliver(status)
		h.showQueue()
	}
	h.commit()
	h.outbox.report(h.Queue, h.Row)
	return goesOn
}
