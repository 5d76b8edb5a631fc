// Package host is the detached process that owns one session: its agent, its screen,
// its replies and its files.
//
// One goroutine, run, owns the session's state. Others hand it functions through do,
// or poke it; after each, settle brings the row, the disk and the clients up to date.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"roost/screen"
	"roost/session/agent"
	"roost/session/console"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wire"
)

type host struct {
	*store.Ledger
	spec    Spec
	speak   Protocol
	lock    io.Closer
	console *console.Console
	agent   agent.Agent
	life    life
	alerter alerter
	outbox  outbox
	rows    feed

	takeover *takeover

	following following
	counter   counter

	listener  *wire.Listener
	clients   sync.WaitGroup
	answering sync.Mutex
	panel     atomic.Pointer[context.CancelCauseFunc] // ends the attach of the panel that types
	signals   chan os.Signal
	calls     chan func()
	poked     chan struct{}
	ended     context.Context // done once the session's end is on disk
	end       context.CancelFunc
}

func start(spec Spec, speak Protocol) (_ *host, err error) {
	s := spec.Home.Session(spec.Record.ID)
	h := &host{spec: spec, speak: speak, signals: make(chan os.Signal, 4), calls: make(chan func()), poked: make(chan struct{}, 1)}
	h.alerter.wake = h.poke
	h.ended, h.end = context.WithCancel(context.Background())
	// A closed pipe is the launcher's going, and no reason to end.
	signal.Notify(h.signals, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGCHLD, syscall.SIGPIPE, MendSignal)
	if h.lock, err = acquire(s); err != nil {
		return nil, err
	}
	sc, err := h.open(s)
	if err != nil {
		return nil, err
	}
	h.console = console.New(s, sc, h.Row.Name, h.poke)
	if h.listener, err = wire.Listen(s.Socket()); err != nil {
		return nil, err
	}
	if err = errors.Join(proc.Adopt(), h.launch(spec.Resume)); err != nil {
		h.listener.Close()
		if h.Row.Problem = firstLine(err); spec.Resume {
			_ = h.SaveRow(h.Row.Ended(h.Row.State))
		}
		return nil, err
	}
	h.read()
	if err := h.saveRow(); err != nil {
		h.agent.Stop()
		return nil, errors.Join(fmt.Errorf("cannot store the session: %w", err), h.listener.Close())
	}
	h.rows.publish(h.Row)
	return h, nil
}

// open reads what an earlier host left, ends what outlived it, and returns the screen to go on from.
func (h *host) open(s store.Session) (sc *screen.Screen, err error) {
	record := h.spec.Record
	h.Ledger = &store.Ledger{Session: s, Row: record.NewRow()}
	if h.spec.Resume {
		if h.Ledger, err = s.Open(); err != nil {
			return nil, err
		}
		proc.End(s.Processes())
		if sc, err = s.Screen(h.spec.HistoryLines); err != nil {
			return nil, err
		}
		h.Row.Problem = h.Lost
	}
	if sc == nil {
		sc = screen.New(record.Cols, record.Rows, h.spec.HistoryLines)
	}
	h.Record, h.rows.events = record, s.Events()
	h.Row.Stint++
	if h.skipHandled(); h.spec.Reply != nil {
		go h.renewGroup()
		_, err = h.enqueue(*h.spec.Reply)
	}
	return sc, err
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
	h.spec.Wiring.Undo(h.Session, h.Record)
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
	h.settleTakeover()
	status := h.read()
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

func (h *host) poke() {
	select {
	case h.poked <- struct{}{}:
	default:
	}
}

// do runs f on the host's own goroutine, and reports false if the host is leaving instead.
func (h *host) do(f func()) bool {
	done := make(chan struct{})
	select {
	case h.calls <- func() { f(); close(done) }:
		<-done
		return true
	case <-h.ended.Done():
		return false
	}
}
