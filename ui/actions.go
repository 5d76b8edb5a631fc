package ui

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"roost/session"
	"roost/session/host"
	"roost/session/store"
	"roost/signals"
)

const (
	// confirmWithin is how long a first press of the stop key, or a first /rm, waits for its second.
	confirmWithin = 2 * time.Second
	confirmTyped  = 10 * time.Second
)

func rowCommands() []command {
	return []command{
		{"attach", "", "attach to the session", inBoth, plain((*model).attachSelected)},
		{"interrupt", "", "stop its turn", inBoth, plain((*model).interrupt)},
		{"stop", "", "stop it, and all that it started", inBoth, plain((*model).stop)},
		{"resume", "", "start it again", inTasks, plain((*model).resume)},
		{"respawn", "", "start it again", inReplies, plain((*model).resume)},
		{"continue", "", "tell it to carry on", inReplies, plain((*model).carryOn)},
		{"rm", "", "delete it; asks twice", inBoth, plain((*model).deleteTyped)},
		{"pin", "", "pin or unpin it", inBoth, plain((*model).pin)},
		{"rename", "[name]", "rename it", inBoth, (*model).rename},
		{"mark", "", "mark every row that shows", inTasks, plain((*model).markShown)},
	}
}

// targets returns the rows that an action applies to: the marked ones, else the selected one.
// In the reply panel it is always that panel's.
func (m *model) targets() (rows []*store.Row) {
	if m.replying() == nil {
		for i := range m.list.rows {
			if m.list.marked[m.list.rows[i].ID] {
				rows = append(rows, &m.list.rows[i])
			}
		}
	}
	if row := m.list.current(); rows == nil && row != nil {
		rows = append(rows, row)
	}
	return rows
}

// describe names rows in a message.
func describe(rows []*store.Row) string {
	if len(rows) == 1 {
		return `"` + inert(rows[0].Name) + `"`
	}
	return fmt.Sprint(len(rows), " sessions")
}

func (m *model) markShown() {
	for _, id := range m.list.order("") {
		m.list.marked[id] = true
	}
}

func (m *model) interrupt() {
	for _, row := range m.targets() {
		do(m, row.ID, session.Interrupt{Session: row.ID}, nil)
	}
}

func (m *model) stop() {
	for _, row := range m.targets() {
		if row.Alive {
			do(m, row.ID, session.Stop{Session: row.ID}, nil)
		}
	}
}

func (m *model) resume() {
	rows := m.targets()
	if len(rows) == 1 && rows[0].State == signals.Native { // among several, a takeover is left alone
		do(m, rows[0].ID, session.Resume{Session: rows[0].ID}, nil)
	} else if len(rows) == 1 && rows[0].Alive {
		m.status.say(describe(rows) + " is running")
	}
	for _, row := range rows {
		if !row.Alive {
			do(m, row.ID, session.Resume{Session: row.ID}, func(resumed session.Launched, _ error) {
				m.status.confirm(m.unseen(resumed.Notices)...)
			})
		}
	}
}

func (m *model) carryOn() {
	for _, row := range m.targets() {
		m.reply(session.Send{Session: row.ID, Text: host.ContinueText}, host.ContinueText)
	}
}

// A doom is a deletion that waits to be confirmed.
type doom struct {
	ids   []string
	until time.Time
}

func (m *model) stopOrDelete() {
	if !m.deleteIfConfirmed(m.keys.label("stop"), confirmWithin) {
		m.stop()
	}
}

func (m *model) deleteTyped() { m.deleteIfConfirmed("/rm", confirmTyped) }

// deleteIfConfirmed deletes the targets if these very sessions were asked for a moment ago. Else it asks.
func (m *model) deleteIfConfirmed(again string, within time.Duration) bool {
	rows := m.targets()
	if len(rows) == 0 {
		return false
	}
	var ids []string
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	if slices.Equal(ids, m.list.doomed.ids) && m.now().Before(m.list.doomed.until) {
		m.list.doomed = doom{}
		m.remove(ids)
		return true
	}
	m.list.doomed = doom{ids, m.now().Add(within)}
	question := again + " again deletes " + describe(rows)
	m.status.say(question)
	m.after(within, func() {
		if m.status.text == question && !m.now().Before(m.list.doomed.until) {
			m.status.clear()
		}
	})
	return false
}

// pin pins the targets, or unpins them if all are pinned.
func (m *model) pin() {
	rows := m.targets()
	pinned := slices.ContainsFunc(rows, func(row *store.Row) bool { return !row.Pinned })
	for _, row := range rows {
		do(m, row.ID, session.Label{Session: row.ID, Pinned: &pinned}, nil)
	}
}

func (m *model) markRead(row *store.Row) {
	if row != nil && row.Unread {
		do(m, row.ID, session.Label{Session: row.ID, Unread: new(false)}, nil)
	}
}

var errNoSelection = errors.New("no session is selected\nhint: select one with the arrows")

// rename gives the selected session a name, and asks for one if it is empty.
func (m *model) rename(name string) error {
	row := m.list.current()
	if row == nil {
		return errNoSelection
	}
	id := row.ID
	save := func(name string) error {
		if len([]rune(name)) > store.MaxName {
			return fmt.Errorf("a name has at most %d characters", store.MaxName)
		}
		do(m, id, session.Label{Session: id, Name: &name}, nil)
		return nil
	}
	if name != "" {
		return save(name)
	}
	p := &picker{title: "Rename", prompt: "a new name", free: true, pick: save}
	p.query.Set(inert(row.Name))
	m.openPicker(p)
	return nil
}
