package protocol

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"roost/session"
	"roost/session/board"
	"roost/session/store"
	"roost/signals"
)

const (
	maxWatches = 20
	watchTime  = 12 * time.Hour
	retryTime  = 5 * time.Second // for a notice that the queue has no room for
)

// A watch asks for one notice, when a peer is idle or has ended.
type watch struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	When  string `json:"when"`
	Fired bool   `json:"fired"`
	Until int64  `json:"until,omitempty"` // in seconds since 1970
}

// watches are stored, so that the next start of the agent takes them up.
type watches struct {
	sync.Mutex
	list []watch
}

func (w watch) states() []signals.State {
	if w.When == "ended" {
		return []signals.State{signals.Failed, signals.Stopped}
	}
	return []signals.State{signals.NeedsInput, signals.Ready, signals.Done, signals.Failed, signals.Stopped}
}

func (a *Agent) watch(w watch) (watch, error) {
	if told := a.Status().Told; told != nil && told.NoMessages {
		return w, board.Refuse(board.Unsupported, "a watch ends in a notice, so it needs the capability agent-items")
	} else if w.When != "idle" && w.When != "ended" {
		return w, board.Refuse(board.BadRequest, "when is idle or ended")
	}
	row, err := session.Do(a.ctx, a.host.Home, session.Peer{Session: a.host.ID, Peer: w.ID})
	if err != nil {
		return w, err
	}
	w = watch{ID: row.ID, Name: row.Name, When: w.When}
	if w.Fired = !row.Alive || slices.Contains(w.states(), row.State) && !row.Sending(); w.Fired {
		return w, a.notify(w, row)
	}
	a.watches.Lock()
	defer a.watches.Unlock()
	if slices.ContainsFunc(a.watches.list, func(old watch) bool { return old.ID == w.ID && old.When == w.When }) {
		return w, nil
	} else if len(a.watches.list) >= maxWatches {
		return w, board.Refuse(board.Full, "%d watches is the limit", maxWatches)
	}
	kept := w
	kept.Until = time.Now().Add(watchTime).Unix()
	if err := a.saveWatches(append(a.watches.list, kept)); err != nil {
		return w, err
	}
	go a.await(kept)
	return w, nil
}

func (a *Agent) saveWatches(list []watch) error {
	err := store.WriteJSON(a.host.Path("watches.json"), list)
	if err == nil {
		a.watches.list = list
	}
	return err
}

func (a *Agent) resumeWatches() {
	a.watches.Lock()
	defer a.watches.Unlock()
	_ = store.ReadJSON(a.host.Path("watches.json"), &a.watches.list) // most sessions have none
	for _, w := range a.watches.list {
		go a.await(w)
	}
}

func (a *Agent) await(w watch) {
	ctx, cancel := context.WithDeadline(a.ctx, time.Unix(w.Until, 0))
	defer cancel()
	row, err := session.Do(ctx, a.host.Home, session.Wait{Session: w.ID, For: w.states()})
	if errors.Is(err, session.ErrUnknown) {
		row = store.Row{State: "deleted"}
	}
	for ctx.Err() == nil && a.notify(w, row) != nil {
		select {
		case <-time.After(retryTime):
		case <-ctx.Done():
		}
	}
	if a.ctx.Err() == nil {
		a.watches.Lock()
		defer a.watches.Unlock()
		_ = a.saveWatches(slices.DeleteFunc(slices.Clone(a.watches.list), func(old watch) bool { return old == w })) // at worst, a second notice
	}
}

func (a *Agent) notify(w watch, row store.Row) error {
	from := store.Peer{Kind: "notice", From: w.Name, Relation: board.Sibling}
	news := fmt.Sprintf("%s is now %s. %s", w.Name, row.State, row.Text)
	err := a.host.Post(store.Reply{Text: board.Envelope(from, w.ID, news), AfterTurn: true, Peer: &from})
	if errors.Is(err, store.ErrPeersFull) {
		return board.Refuse(board.Full, "%v", err)
	}
	return err
}
