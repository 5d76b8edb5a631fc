package ui

import (
	"runtime/debug"
	"slices"
	"time"

	"roost/session"
	"roost/session/store"
)

const (
	// beat paces what changes all the time: a row's text and the preview. They share it, and so share frames.
	beat = 250 * time.Millisecond
	// glance is the least time between two looks at the rows, and so the most that a change of state waits.
	glance = 40 * time.Millisecond
)

// follow hands rows to the event loop, and raises alerts. The loop stands still while the user is
// attached, so it is never waited for: it takes the newest rows when it can.
func (m *model) follow(watcher *session.Overview, seen []store.Row, machines []session.Machine) {
	newest := make(chan []store.Row, 1)
	defer close(newest)
	go func() {
		for rows := range newest {
			m.send(step(func() { m.machines = watcher.Machines(); m.takeRows(rows) }))
		}
	}()
	m.alerts.raise(seen)
	var onBeat <-chan time.Time
	for {
		time.Sleep(glance)
		rows, due := seen, false
		select {
		case <-m.ctx.Done():
			return
		case <-watcher.Changed():
			rows = watcher.Rows()
		case <-onBeat:
			due = true
		}
		if !slices.EqualFunc(seen, rows, sameButText) {
			m.alerts.raise(rows)
			due = true
		}
		if now := watcher.Machines(); !slices.Equal(now, machines) {
			machines, due = now, true
		}
		if seen = rows; due {
			onBeat = nil
			select {
			case <-newest:
			default:
			}
			newest <- rows
		} else if onBeat == nil {
			onBeat = store.NextBeat(beat)
		}
	}
}

func (m *model) takeRows(rows []store.Row) {
	before := m.list.Counts().Interrupted
	if m.list.SetRows(rows); m.list.Counts().Interrupted > before {
		m.tidy()
	}
}

// tidy resumes the sessions whose host went down, and deletes those that ended long ago, as the settings say.
func (m *model) tidy() {
	do(m.loop, "tidy", session.Tidy{}, func(tidied session.Tidied, _ error) {
		m.status.confirm(m.unseen(tidied.Notices)...)
		go debug.FreeOSMemory() // it has read every row, and a list at rest would keep that garbage for minutes
	})
}

// sameButText reports whether a row differs only in what can wait for the beat.
func sameButText(a, b store.Row) bool {
	return a.ID == b.ID && a.State == b.State && a.Alive == b.Alive && a.Alerts == b.Alerts &&
		a.Dialog == b.Dialog && a.Question == b.Question && a.Queued == b.Queued && a.Held == b.Held &&
		a.Name == b.Name && a.Pinned == b.Pinned && a.Unread == b.Unread && a.Unreachable == b.Unreachable
}
