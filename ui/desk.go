package ui

import (
	"roost/session"
	"roost/session/store"
	"roost/ui/look"
	"roost/ui/roster"
)

// A desk is what the features share. It knows none of them: each keeps its own state, in a type of its own.
type desk struct {
	*loop
	setup
	panels

	theme         look.Theme
	width, height int
	machines      []session.Machine
	list          *roster.List
	pages         pages
	history       history
}

// targets returns the rows that an action applies to: the marked ones, else the selected one.
// In the reply panel it is always that panel's.
func (d *desk) targets() (rows []*store.Row) {
	if d.replying() == nil {
		rows = d.list.Marked()
	}
	if row := d.list.Current(); rows == nil && row != nil {
		rows = append(rows, row)
	}
	return rows
}

func (d *desk) boxWidth() int { return d.width - 4 }
