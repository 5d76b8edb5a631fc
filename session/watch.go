package session

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"roost/session/store"
	"roost/session/wire"
)

// A Watcher keeps every session's row up to date. Hosts push their own, and
// the file system tells of new hosts and of changes to ended sessions.
type Watcher struct {
	ctx     context.Context
	home    store.Home
	changed chan struct{}
	heeded  chan struct{} // closed once someone waits for a change
	heed    sync.Once

	mu       sync.Mutex
	rows     map[string]*store.Row
	order    []*store.Row    // rows, sorted; nil once one has been added or replaced
	followed map[string]bool // by a goroutine that has, or is making, a connection
}

// Watch returns a watcher that has the stored rows already, and runs until ctx ends.
func Watch(ctx context.Context, home store.Home) (*Watcher, error) {
	if err := home.Prepare(); err != nil {
		return nil, err
	}
	files, err := watchFiles(home.RowsDir())
	if err != nil {
		return nil, err
	}
	w := &Watcher{
		ctx: ctx, home: home, changed: make(chan struct{}, 1), heeded: make(chan struct{}),
		rows: map[string]*store.Row{}, followed: map[string]bool{},
	}
	if err := w.load(); err != nil {
		files.Close()
		return nil, err
	}
	go w.run(files)
	return w, nil
}

func watchFiles(dir string) (*fsnotify.Watcher, error) {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w\nhint: on Linux, raise fs.inotify.max_user_instances", dir, err)
	}
	if err := files.Add(dir); err != nil {
		files.Close()
		return nil, fmt.Errorf("cannot watch %s: %w", dir, err)
	}
	return files, nil
}

// nextChange returns the name of the next file that changes. An error is ctx's, or means that events were lost.
func nextChange(ctx context.Context, files *fsnotify.Watcher) (string, error) {
	select {
	case event := <-files.Events:
		return filepath.Base(event.Name), nil
	case err := <-files.Errors:
		return "", err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// Rows returns the rows, oldest first.
func (w *Watcher) Rows() []store.Row {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.order == nil {
		w.order = slices.SortedFunc(maps.Values(w.rows), func(a, b *store.Row) int { return byAge(*a, *b) })
	}
	rows := make([]store.Row, len(w.order))
	for i, row := range w.order {
		rows[i] = *row
	}
	return rows
}

// Changed signals that Rows has something new. Signals merge.
// No host is called before this is: waking hundreds of them would hold up the showing of the stored rows.
func (w *Watcher) Changed() <-chan struct{} {
	w.heed.Do(func() { close(w.heeded) })
	return w.changed
}

func (w *Watcher) load() error {
	rows, err := storedRows(w.home)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.order = nil
	maps.DeleteFunc(w.rows, func(id string, _ *store.Row) bool { return !w.followed[id] })
	for _, row := range rows {
		if !w.followed[row.ID] {
			if !row.Exact {
				row = withoutHost(w.home.Session(row.ID), row)
			}
			w.take(row.ID, row, true)
		}
	}
	return err
}

func (w *Watcher) run(files *fsnotify.Watcher) {
	defer files.Close()
	for {
		name, err := nextChange(w.ctx, files)
		if w.ctx.Err() != nil {
			return
		} else if err != nil {
			_ = w.load() // it has what could be read
		} else if id, ok := store.IDOf(name); ok {
			w.mu.Lock()
			if !w.followed[id] {
				w.reread(id)
			}
			w.mu.Unlock()
		}
	}
}

// reread takes a row from the disk. The caller holds mu.
func (w *Watcher) reread(id string) {
	s := w.home.Session(id)
	row, exists := storedRow(s)
	w.take(id, withoutHost(s, row), exists)
}

// take keeps a stored row, and follows its host if it has one. The caller holds mu.
func (w *Watcher) take(id string, row store.Row, exists bool) {
	if w.rows[id], w.order = &row, nil; !exists {
		delete(w.rows, id)
	}
	if exists && row.Alive {
		w.followed[id] = true
		go w.follow(id)
	}
	w.signal()
}

func (w *Watcher) follow(id string) {
	select {
	case <-w.heeded:
	case <-w.ctx.Done():
		return
	}
	heard := false
	_ = stream(w.ctx, w.home.Session(id), wire.Request{Op: wire.OpWatch}, func(r wire.Response) bool {
		if heard = true; r.Row != nil {
			w.mu.Lock()
			*w.rows[id] = *r.Row
			w.mu.Unlock()
			w.signal()
		}
		return true
	})
	if !heard {
		// Someone has the lock and does not listen yet, or no longer.
		time.Sleep(100 * time.Millisecond)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.followed, id)
	if w.ctx.Err() == nil {
		w.reread(id)
	}
}

func (w *Watcher) signal() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}
