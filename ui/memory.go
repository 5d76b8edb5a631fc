package ui

import (
	"context"
	"maps"
	"slices"

	"roost/session"
	"roost/session/store"
	"roost/ui/roster"
)

// memoryFile holds the list's arrangement. It is roost's own state, and wins over the groupBy setting.
const memoryFile = "list.json"

func rememberedList(home store.Home, groupBy string) *roster.List {
	remembered := roster.Arrangement{GroupBy: groupBy}
	_ = store.ReadJSON(home.Path(memoryFile), &remembered) // without it the list has its usual arrangement
	return roster.New(remembered)
}

func remember(d *desk) {
	saved := d.list.Arrangement()
	// A machine that is down may have sent no rows yet.
	if !slices.ContainsFunc(d.machines, func(machine session.Machine) bool { return !machine.Up }) {
		maps.DeleteFunc(saved.Places, func(id string, _ int64) bool { return d.list.Row(id) == nil })
	}
	if saved.GroupBy == d.settings.GroupBy {
		saved.GroupBy = "" // so that a later change to the setting shows
	}
	d.change(memoryFile, func(context.Context) error { return store.WriteJSON(d.home.Path(memoryFile), saved) }, nil)
}

func cycleGrouping(d *desk) {
	next := following([]string{"state", "directory", "group"}, d.list.Arrangement().GroupBy)
	d.list.GroupBy(next)
	d.status.say("grouped by " + next)
	remember(d)
}

// following returns the value after current, going round; after one that is not among them, the first.
func following(values []string, current string) string {
	return values[(slices.Index(values, current)+1)%len(values)]
}

func fold(d *desk) {
	if d.list.Fold() {
		remember(d)
	}
}

func reorder(d *desk, by int) {
	if d.list.Swap(by) {
		remember(d)
	}
}
