package host

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"sync"
	"time"

	"roost/session/agent"
	"roost/session/store"
	"roost/signals"
)

// A feed carries the row from the host's goroutine to its clients and its files.
type feed struct {
	saved  store.Row
	vouch  io.Closer // for saved, until the row changes
	events *store.Log

	mu      sync.Mutex
	row     store.Row
	changed chan struct{} // closed when row is replaced
}

func (f *feed) publish(row store.Row) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.changed != nil {
		close(f.changed)
	}
	f.row, f.changed = row, make(chan struct{})
}

func (f *feed) latest() (store.Row, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.row, f.changed
}

// read brings the row up to date with the agent, and returns its status.
func (h *host) read() agent.Status {
	s := h.status()
	row := &h.Row
	h.followDriver(s)
	row.Alive, row.PID, row.HostPID, row.ExitCode = true, h.agent.Process().PID, os.Getpid(), nil
	switch {
	case h.life.restart != nil:
		row.Text, row.Evidence = "restarting after a crash", s.Evidence
	case s.ExitCode != nil || h.life.ending != notEnding:
		// The row stays as it was until the end is settled.
	default:
		if h.life.last = s; s.Told != nil {
			h.tell(*s.Told)
		}
		if s.State == signals.Failed && row.State != signals.Failed {
			row.Stint++
		}
		h.follow(s)
		row.State, row.Reason, row.Evidence, row.Turn, row.StillSince = s.State, s.Reason, s.Evidence, s.Turn, s.StillSince
		row.Text, row.Question, row.Subject, row.Dialog = s.Text, s.Question, s.Subject, s.Dialog
		row.Choices = append([]string{}, s.Choices...)
		if s.Turn && !h.Record.Tasked {
			h.Record.Tasked = true
			_ = h.SaveRecord(h.Record) // at worst a resume shows it as ready, not done
		}
	}
	return s
}

// commit tells the log and the clients what has changed, and then the disk.
func (h *host) commit() {
	old, _ := h.rows.latest()
	row := &h.Row
	if row.State != old.State || row.Alive != old.Alive {
		row.ChangedAt = time.Now()
	}
	h.count(old)
	alert, attended := h.alerter.alerts(old, *row, time.Now()), h.console.Attended()
	if alert {
		row.Alerts++
		row.Unread = true
	}
	row.Unread = row.Unread && !attended
	if reflect.DeepEqual(old, *row) {
		return
	}
	if row.State != old.State || row.Alive != old.Alive || row.Dialog != old.Dialog && row.Dialog != "" {
		h.note(describe(*row), !row.Alive)
	}
	h.rows.vouch.Close()
	if row.Alive {
		h.rows.publish(*row)
	}
	if old.Turn && !row.Turn && row.State == signals.Done {
		h.turnEnded()
	}
	h.store()
	if !row.Alive {
		h.rows.publish(*row) // only now, since clients go on to read the files
	}
	if alert {
		h.notify(*row)
	}
}

// store saves the row, and the screen of a session at rest. A working row's text changes too often to keep.
func (h *host) store() {
	row, saved := h.Row, h.rows.saved
	if !row.State.AtRest() {
		saved.Text, saved.Evidence, saved.Reason, saved.StillSince = row.Text, row.Evidence, row.Reason, row.StillSince
	}
	if reflect.DeepEqual(saved, row) {
		return
	}
	h.mend()
	var err error
	if row.State != signals.Working {
		err = h.console.Save(h.Session)
	}
	if err = errors.Join(err, h.saveRow()); err != nil {
		h.console.Note(stamp("cannot store the session: "+err.Error()), false)
	}
}

func (h *host) saveRow() error {
	err := h.SaveRow(h.Row)
	if err == nil {
		h.rows.saved, h.rows.vouch = h.Row, h.Vouch()
	}
	return err
}

func describe(row store.Row) string {
	text := string(row.State)
	switch {
	case !row.Alive && row.Evidence != "":
		return text + ": " + row.Evidence
	case row.Question != "":
		return text + ": " + row.Question
	}
	return text
}

// note logs an event. With all, the screen is complete and its last line is logged too.
func (h *host) note(event string, all bool) {
	line := stamp(event)
	h.console.Note(line, all)
	_, _ = h.rows.events.Write([]byte(line)) // a full disk costs the log, never the agent
}

func stamp(event string) string {
	return fmt.Sprintf("[%s] %s\n", time.Now().Format(time.RFC3339), signals.Inert(event, 400))
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return signals.Inert(line, 400)
}
