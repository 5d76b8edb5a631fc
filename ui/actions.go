package ui

import (
	"errors"
	"fmt"
	"slices"

	"roost/session"
	"roost/session/host"
	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
)

// describe names rows in a message.
func describe(rows []*store.Row) string {
	if len(rows) == 1 {
		return `"` + look.Inert(rows[0].Name) + `"`
	}
	return fmt.Sprint(len(rows), " sessions")
}

func interrupt(d *desk) {
	for _, row := range d.targets() {
		do(d.loop, row.ID, session.Interrupt{Session: row.ID}, nil)
	}
}

func stop(d *desk) {
	for _, row := range d.targets() {
		if row.Alive {
			do(d.loop, row.ID, session.Stop{Session: row.ID}, nil)
		}
	}
}

func resume(d *desk) {
	rows := d.targets()
	if len(rows) == 1 && rows[0].State == signals.Native { // among several, a takeover is left alone
		do(d.loop, rows[0].ID, session.Resume{Session: rows[0].ID}, nil)
	} else if len(rows) == 1 && rows[0].Alive {
		d.status.say(describe(rows) + " is running")
	}
	for _, row := range rows {
		if !row.Alive {
			do(d.loop, row.ID, session.Resume{Session: row.ID}, func(resumed session.Launched, _ error) {
				d.status.confirm(d.unseen(resumed.Notices)...)
			})
		}
	}
}

func carryOn(d *desk) {
	for _, row := range d.targets() {
		sendReply(d, session.Send{Session: row.ID, Text: host.ContinueText}, host.ContinueText)
	}
}

// pin pins the targets, or unpins them if all are pinned.
func pin(d *desk) {
	rows := d.targets()
	pinned := slices.ContainsFunc(rows, func(row *store.Row) bool { return !row.Pinned })
	for _, row := range rows {
		do(d.loop, row.ID, session.Label{Session: row.ID, Pinned: &pinned}, nil)
	}
}

func markRead(d *desk, row *store.Row) {
	if row != nil && row.Unread {
		do(d.loop, row.ID, session.Label{Session: row.ID, Unread: new(false)}, nil)
	}
}

var errNoSelection = errors.New("no session is selected\nhint: select one with the arrows")

// rename gives the selected session a name, and asks for one if it is empty.
func rename(d *desk, name string) error {
	row := d.list.Current()
	if row == nil {
		return errNoSelection
	}
	id := row.ID
	save := func(name string) error {
		if len([]rune(name)) > store.MaxName {
			return fmt.Errorf("a name has at most %d characters", store.MaxName)
		}
		do(d.loop, id, session.Label{Session: id, Name: &name}, nil)
		return nil
	}
	if name != "" {
		return save(name)
	}
	p := &picker{title: "Rename", prompt: "a new name", free: true, pick: save}
	p.query.Set(look.Inert(row.Name))
	d.openPicker(p)
	return nil
}
