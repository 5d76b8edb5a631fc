package roster

import (
	"maps"

	"roost/session/store"
)

// An Arrangement is how the user has arranged the list.
type Arrangement struct {
	GroupBy string           `json:"groupBy,omitempty"`
	Folded  map[string]bool  `json:"folded"`
	Places  map[string]int64 `json:"places"` // by session
}

// Arrangement returns a copy of it.
func (l *List) Arrangement() Arrangement {
	return Arrangement{l.memory.GroupBy, maps.Clone(l.memory.Folded), maps.Clone(l.memory.Places)}
}

// GroupBy groups the rows by state, directory or group.
func (l *List) GroupBy(what string) {
	l.memory.GroupBy = what
	l.arrange()
}

// Fold goes from a row to its heading, and there folds or unfolds the group. It reports whether it did the latter.
func (l *List) Fold() bool {
	switch key := l.Selected(); {
	case len(l.items) == 0:
		return false
	case l.Current() != nil:
		l.at = l.heading(l.at)
		return false
	case l.memory.Folded[key]:
		delete(l.memory.Folded, key)
	default:
		l.memory.Folded[key] = true
	}
	l.arrange()
	return true
}

// Swap exchanges the selected row with its neighbour in the group, and reports whether it could.
func (l *List) Swap(by int) bool {
	row := l.Current()
	if row == nil || l.at+by >= len(l.items) {
		return false
	}
	other := l.items[l.at+by].row
	if other == nil || tier(other) != tier(row) {
		return false
	}
	l.memory.Places[row.ID], l.memory.Places[other.ID] = l.place(other), l.place(row)
	l.arrange()
	return true
}

// place orders rows within a group, highest first: the newest, or the last to finish, unless the user moved it.
func (l *List) place(row *store.Row) int64 {
	if place, moved := l.memory.Places[row.ID]; moved {
		return place
	}
	if stateRank(row.State) == 4 && !row.Pinned {
		return row.ChangedAt.UnixMicro()
	}
	return row.CreatedAt.UnixMicro()
}

// tier puts what needs the user first in a group of mixed states. Pinned rows keep their places.
func tier(row *store.Row) int {
	if row.Pinned {
		return 0
	}
	return stateRank(row.State)
}
