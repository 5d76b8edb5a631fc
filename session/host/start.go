package host

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"roost/screen"
	"roost/session/console"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wire"
	"roost/session/wiring"
)

// start takes the session over, and starts its agent.
func start(spec Spec, speak Protocol) (_ *host, err error) {
	s := spec.Home.Session(spec.Record.ID)
	h := &host{loop: newLoop(), spec: spec, speak: speak, signals: make(chan os.Signal, 4)}
	h.alerter.wake = h.poke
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
	lastSeq := h.Queue.LastSeq
	if err := h.begin(); err != nil {
		return nil, h.giveUp(err, h.spec.Reply != nil && h.Queue.LastSeq > lastSeq)
	}
	h.rows.publish(h.Row)
	return h, nil
}

// lockTime is how long a leaving host, or a client's edit, may keep the lock from a new host.
const lockTime = 10 * time.Second

// acquire takes the session's lock, unless another host has it and is serving.
func acquire(s store.Session) (io.Closer, error) {
	for deadline := time.Now().Add(lockTime); ; time.Sleep(2 * time.Millisecond) {
		lock, err := s.Lock()
		if !errors.Is(err, store.ErrLocked) || time.Now().After(deadline) {
			return lock, err
		}
		if c, err := wire.Dial(s.Socket()); err == nil {
			c.Close()
			return nil, ErrRunning
		}
	}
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
	h.skipHandled()
	return sc, nil
}

// begin queues the launcher's reply, starts the agent and stores the first row.
func (h *host) begin() error {
	if err := proc.Adopt(); err != nil {
		return err
	}
	if h.spec.Reply != nil {
		go h.renewGroup()
		if _, err := h.enqueue(*h.spec.Reply); err != nil {
			return err
		}
	}
	if err := h.launch(h.spec.Resume); err != nil {
		return err
	}
	h.read()
	return cannotStore(h.saveRow())
}

// giveUp undoes a start that failed, and returns the launcher's error. If its reply was queued, that stays.
func (h *host) giveUp(cause error, queued bool) error {
	h.listener.Close()
	if h.agent != nil {
		h.agent.Stop()
	}
	wiring.Undo(h.Session, h.Record)
	if h.Row.Problem = firstLine(cause); h.spec.Resume && h.agent == nil {
		_ = h.SaveRow(h.Row.Ended(h.Row.State)) // the launcher hears the cause too
	}
	if !queued {
		return cause
	}
	_ = h.SetQueue(h.Queue.Refused()) // at worst a repeat is queued behind it
	return fmt.Errorf("%w\nhint: the reply is kept for the next resume", cause)
}

// cannotStore words the failure to write one of the session's files, if there was one.
func cannotStore(err error) error {
	if err != nil {
		return fmt.Errorf("cannot store the session: %w", err)
	}
	return nil
}
