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
	"roost/session/environ"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wire"
	"roost/session/wiring"
)

func newHost(spec Spec, speak Protocol) *host {
	b := &base{loop: newLoop(), spec: spec}
	h := &host{base: b, signals: make(chan os.Signal, 4), orphans: make(chan os.Signal, 1), outbox: &outbox{base: b}, counter: &counter{base: b}, tracker: &tracker{base: b}}
	h.server = &server{base: b, host: h}
	h.feed = &feed{base: b, mend: h.mend, alerter: alerter{wake: b.poke}}
	h.launcher = &launcher{base: b, outbox: h.outbox, tracker: h.tracker, speak: speak}
	return h
}

// start takes the session over, and starts its agent.
func start(spec Spec, speak Protocol) (_ *host, err error) {
	s := spec.Home.Session(spec.Record.ID)
	h := newHost(spec, speak)
	// A closed pipe is the launcher's going, and no reason to end.
	signal.Notify(h.signals, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGPIPE, MendSignal)
	signal.Notify(h.orphans, syscall.SIGCHLD)
	if h.lock, err = acquire(s); err != nil {
		return nil, err
	}
	sc, err := h.open(s)
	if err != nil {
		return nil, err
	}
	h.console = console.New(s, sc, h.Row.Name, h.poke)
	if h.server.listener, err = wire.Listen(s.Socket()); err != nil {
		return nil, err
	}
	lastSeq := h.Queue.LastSeq
	if err := h.begin(); err != nil {
		return nil, h.giveUp(err, h.spec.Reply != nil && h.Queue.LastSeq > lastSeq)
	}
	h.feed.publish()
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
		EndSurvivors(h.Ledger)
		if sc, err = s.Screen(h.spec.HistoryLines); err != nil {
			return nil, err
		}
		h.Row.Problem = h.Lost
	}
	if sc == nil {
		sc = screen.New(record.Cols, record.Rows, h.spec.HistoryLines)
	}
	h.Record, h.events = record, s.Events()
	h.Row.Stint++
	h.outbox.skipHandled()
	return sc, nil
}

// EndSurvivors ends the processes that outlived a session's host.
func EndSurvivors(l *store.Ledger) {
	roots := l.Processes()
	if l.Row.Interrupted && len(roots) > 0 {
		// The daemons that a killed host had adopted are in no family now.
		roots = append(roots, proc.Marked(environ.SessionVariable+"="+l.ID, roots[0])...)
	}
	proc.End(roots)
}

// begin queues the launcher's reply, starts the agent and stores the first row.
func (h *host) begin() error {
	if err := proc.Adopt(); err != nil {
		return err
	}
	if h.spec.Reply != nil {
		go h.renewGroup()
		if _, err := h.outbox.enqueue(*h.spec.Reply); err != nil {
			return err
		}
	}
	first, err := h.launcher.launch(h.spec.Resume, nil)
	if err != nil {
		return err
	}
	if h.life = first; h.Lost != "" { // the row has it now, and the next host need not
		h.outbox.keep(h.Queue)
	}
	h.read()
	return cannotStore(h.feed.saveRow())
}

// giveUp undoes a start that failed, and returns the launcher's error. If its reply was queued, that stays.
func (h *host) giveUp(cause error, queued bool) error {
	h.server.listener.Close()
	if h.life != nil {
		h.life.Stop()
	}
	wiring.Undo(h.Session, h.Record)
	if h.Row.Problem = store.Problem(cause); h.spec.Resume && h.life == nil {
		_ = h.SaveRow(h.Row.Ended(h.Row.State)) // the launcher hears the cause too
	}
	if !queued {
		return cause
	}
	_ = h.SetQueue(h.Queue.Refused()) // at worst a repeat is queued behind it
	return fmt.Errorf("%w\nhint: the reply is kept for the next resume", cause)
}
