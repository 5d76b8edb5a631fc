package web

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket/wsjson"

	"roost/session"
	"roost/session/store"
)

// frameTime is the least time between two changes sent to one page, so that a burst is one message.
const frameTime = 15 * time.Millisecond

// A feed shares one watcher among all pages.
type feed struct {
	watcher *session.Overview

	mu      sync.Mutex
	changed chan struct{} // closed, and replaced, at each change
}

func newFeed(ctx context.Context, home store.Home) (*feed, error) {
	watcher, err := session.WatchAll(ctx, home)
	if err != nil {
		return nil, err
	}
	f := &feed{watcher: watcher, changed: make(chan struct{})}
	go func() {
		for {
			select {
			case <-watcher.Changed():
				f.mu.Lock()
				close(f.changed)
				f.changed = make(chan struct{})
				f.mu.Unlock()
			case <-ctx.Done():
				return
			}
		}
	}()
	return f, nil
}

// next returns a channel that closes at the next change.
func (f *feed) next() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.changed
}

// A change is one message to a page.
type change struct {
	All bool `json:"all,omitempty"` // the first: it has every row
	session.RowNews
	Machines []session.Machine `json:"machines,omitempty"` // all of them, if one changed
}

// ServeHTTP sends changes on a WebSocket. A slow page skips to the latest rows.
func (f *feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, socket, hangUp, err := accept(w, r)
	if err != nil {
		return
	}
	defer hangUp()
	ctx = socket.CloseRead(ctx)
	sent := session.SentRows{}
	var sentMachines []session.Machine
	for first := true; ctx.Err() == nil; first = false {
		changed := f.next()
		c := change{All: first, RowNews: sent.Update(f.watcher.Rows())}
		if machines := f.watcher.Machines(); !slices.Equal(machines, sentMachines) {
			c.Machines, sentMachines = machines, machines
		}
		if first || !c.Empty() || len(c.Machines) > 0 {
			if wsjson.Write(ctx, socket, c) != nil {
				return
			}
		}
		pause(ctx, frameTime)
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
