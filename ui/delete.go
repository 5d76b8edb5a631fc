package ui

import (
	"cmp"
	"slices"
	"time"

	"roost/session"
	"roost/session/store"
	"roost/ui/look"
	"roost/ui/words"
)

const (
	// confirmWithin is how long a first press of the stop key, or a first /rm, waits for its second.
	confirmWithin = 2 * time.Second
	confirmTyped  = 10 * time.Second
)

// A bin deletes sessions and brings them back.
type bin struct {
	*desk
	doomed  []string // a deletion that waits to be confirmed
	until   time.Time
	byKey   bool       // and not by a command, which takes other keys to type
	deleted [][]string // ids, by deletion, for undo
}

func (b *bin) stopOrDelete() {
	if !b.deleteIfConfirmed(b.keys.label("stop"), confirmWithin) {
		b.byKey = true
		stop(b.desk)
	}
}

func (b *bin) deleteTyped() {
	b.byKey = false
	b.deleteIfConfirmed("/rm", confirmTyped)
}

// spare withdraws the question that the stop key asked, as any other key does.
func (b *bin) spare() {
	if b.byKey {
		b.doomed = nil
	}
}

// deleteIfConfirmed deletes the targets if these very sessions were asked for a moment ago. Else it asks.
func (b *bin) deleteIfConfirmed(again string, within time.Duration) bool {
	rows := b.targets()
	if len(rows) == 0 {
		return false
	}
	var ids []string
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	if slices.Equal(ids, b.doomed) && b.now().Before(b.until) {
		b.doomed = nil
		b.remove(ids)
		return true
	}
	b.doomed, b.until = ids, b.now().Add(within)
	question := again + " again deletes " + describe(rows)
	b.status.say(question)
	b.after(within, func() {
		if b.status.text == question && !b.now().Before(b.until) {
			b.status.clear()
		}
	})
	return false
}

// remove deletes sessions, as one step for undo.
func (b *bin) remove(ids []string) {
	b.deleted = append(b.deleted, ids)
	for _, id := range ids {
		do(b.loop, id, session.Remove{Session: id}, func(removed session.Removed, err error) {
			if err == nil {
				b.status.confirm(append(removed.Notices, "deleted; "+cmp.Or(b.keys.label("undo"), "/restore")+" restores")...)
			}
		})
	}
}

// undo restores this list's last deletion. With none left, it offers the earlier ones.
func (b *bin) undo() {
	if len(b.deleted) == 0 {
		b.pickDeleted()
		return
	}
	last := len(b.deleted) - 1
	for _, id := range b.deleted[last] {
		b.restore(id)
	}
	b.deleted = b.deleted[:last]
}

func (b *bin) restore(name string) {
	do(b.loop, name, session.Restore{Session: name}, func(restored session.Launched, err error) {
		if err == nil {
			b.status.confirm(append(restored.Notices, "restored "+describe([]*store.Row{&restored.Row}))...)
			if b.replying() == nil {
				b.list.Reveal(restored.Row.ID)
			}
		}
	})
}

func (b *bin) restoreTyped(name string) error {
	if name == "" {
		b.pickDeleted()
	} else {
		b.restore(name)
	}
	return nil
}

func (b *bin) pickDeleted() {
	b.background(func() step {
		rows, _, err := session.DeletedAll(b.ctx, b.home) // the list names the machines that are down already
		return func() {
			if b.status.report(err); len(rows) == 0 {
				b.status.confirm("there is no deleted session")
				return
			}
			p := &picker{title: "Restore", prompt: "search", pick: b.restoreTyped}
			for _, row := range rows {
				help := row.DeletedAt.Local().Format("Jan 2 15:04 ") + words.OnHost(&row, row.Branch)
				p.options = append(p.options, option{value: row.ID, label: look.Inert(row.Name), help: look.Inert(help)})
			}
			b.openPicker(p)
		}
	})
}
