package host

import (
	"cmp"
	"io"
	"reflect"
	"sync"
	"time"

	"roost/session/store"
	"roost/signals"
)

// A feed carries the row from the host's goroutine to its log, its clients and its files, the screen's among them.
type feed struct {
	*base
	mend    func() // puts back what was removed, before anything is stored
	alerter alerter
	saved   store.Row
	vouch   io.Closer // for saved, until the row changes
	pacer   pacer     // of the screen's saving, while the state stays the same
	failing bool      // to store

	mu      sync.Mutex
	row     store.Row
	changed chan struct{} // closed when row is replaced
}

func (f *feed) publish() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.changed != nil {
		close(f.changed)
	}
	f.row, f.changed = f.Row, make(chan struct{})
}

// latest returns the row as last published, to any goroutine.
func (f *feed) latest() (store.Row, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.row, f.changed
}

// commit tells the log and the clients what has changed, and then the disk.
func (f *feed) commit() {
	old, _ := f.latest()
	row := &f.Row
	moved := row.State != old.State || row.Alive != old.Alive
	if moved {
		row.ChangedAt = time.Now()
	}
	alert, attended := f.alerter.alerts(old, *row, time.Now()), f.console.Attended()
	if alert {
		row.Alerts++
		row.Unread = true
	}
	row.Unread = row.Unread && !attended
	if reflect.DeepEqual(&f.row, row) {
		f.store(false)
		return
	}
	if moved = moved || row.Dialog != old.Dialog && row.Dialog != ""; moved {
		f.note(describe(*row), !row.Alive)
	}
	f.vouch.Close()
	if row.Alive {
		f.publish()
	}
	f.store(moved)
	if !row.Alive {
		f.publish() // only now, since clients go on to read the files
	}
	if alert {
		f.notify(*row)
	}
}

// store saves the row, but for the text of one that works, which changes too often to keep.
// It saves the screen as the session comes to rest, and after that at a pace: a screen at rest
// changes with each key, and for ever if it has a clock.
func (f *feed) store(moved bool) {
	row, saved := &f.Row, &f.saved
	if !row.State.AtRest() {
		saved.Text, saved.Evidence, saved.Reason, saved.StillSince = row.Text, row.Evidence, row.Reason, row.StillSince
	}
	rowDue := !reflect.DeepEqual(saved, row)
	screenDue := row.State != signals.Working && (moved || f.console.Unsaved() && f.pacer.allows(time.Now(), f.poke))
	if rowDue || screenDue {
		f.mend()
	}
	var screenErr, rowErr error
	if screenDue && f.console.Unsaved() {
		screenErr = f.console.Save(f.Session)
	}
	if rowDue {
		rowErr = f.saveRow()
	}
	if rowDue || screenDue {
		f.stored(cmp.Or(screenErr, rowErr))
	}
}

func (f *feed) saveRow() error {
	err := f.SaveRow(f.Row)
	if err == nil {
		f.saved, f.vouch = f.Row, f.Vouch()
	}
	return err
}

// stored follows an attempt to store: a failure is tried again, and the first of a run is logged.
func (f *feed) stored(err error) {
	if err != nil && !f.failing {
		f.console.Note(stamp(cannotStore(err).Error()), false)
	}
	if f.failing = err != nil; f.failing {
		f.retryLater()
	}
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
