package ui

import (
	"context"
	"maps"
	"slices"

	"roost/session"
	"roost/session/store"
)

// memory is how the user arranged the list. It is roost's own state, and wins over the groupBy setting.
type memory struct {
	GroupBy string           `json:"groupBy,omitempty"`
	Folded  map[string]bool  `json:"folded"`
	Places  map[string]int64 `json:"places"` // by session
}

const memoryFile = "list.json"

func loadMemory(home store.Home) memory {
	var remembered memory
	_ = store.ReadJSON(home.Path(memoryFile), &remembered) // without it the list has its usual arrangement
	if remembered.Folded == nil {
		remembered.Folded = map[string]bool{}
	}
	if remembered.Places == nil {
		remembered.Places = map[string]int64{}
	}
	return remembered
}

func (m *model) remember() {
	l := &m.list
	l.arrange()
	// A machine that is down may have sent no rows yet.
	if !slices.ContainsFunc(m.machines, func(machine session.Machine) bool { return !machine.Up }) {
		maps.DeleteFunc(l.memory.Places, func(id string, _ int64) bool { return l.row(id) == nil })
	}
	saved := memory{l.memory.GroupBy, maps.Clone(l.memory.Folded), maps.Clone(l.memory.Places)}
	if saved.GroupBy == m.settings.GroupBy {
		saved.GroupBy = "" // so that a later change to the setting shows
	}
	m.change(memoryFile, func(context.Context) error { return store.WriteJSON(m.home.Path(memoryFile), saved) }, nil)
}

func (m *model) cycleGrouping() {
	m.list.memory.GroupBy = following([]string{"state", "directory", "group"}, m.list.memory.GroupBy)
	m.status.say("grouped by " + m.list.memory.GroupBy)
	m.remember()
}

// following returns the value after current, going round; after one that is not among them, the first.
func following(values []string, current string) string {
	return values[(slices.Index(values, current)+1)%len(values)]
}

// fold goes from a row to its heading, and there folds or unfolds the group.
func (m *model) fold() {
	l := &m.list
	switch {
	case len(l.items) == 0:
	case l.current() != nil:
		l.at = l.heading(l.at)
	case l.memory.Folded[l.selected()]:
		delete(l.memory.Folded, l.selected())
		m.remember()
	default:
		l.memory.Folded[l.selected()] = true
		m.remember()
	}
}

func (m *model) reorder(by int) {
	if m.list.swap(by) {
		m.remember()
	}
}
