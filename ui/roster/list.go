// Package roster is the list's rows: grouped, filtered, selected, marked and drawn. It does no I/O.
package roster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"roost/config"
	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
	"roost/ui/words"
)

// A List is the rows in their groups, with the selection and the marks.
type List struct {
	rows   []store.Row
	filter Filter
	memory Arrangement
	marked map[string]bool
	held   string // a session being replied to, which neither the filter nor a fold may hide

	items      []item // what shows, top to bottom
	at, top    int    // the selected item, and the first on screen
	onLine     []int  // the item on each line of the screen, or -1
	wanted     string // a session to select once its row arrives
	counts     Counts
	nameWidth  int
	hostWidth  int
	groupCount int
}

// An item is a row, or with none its group's heading.
type item struct {
	group *group
	row   *store.Row
}

type group struct {
	key    string // unique among all ways of grouping
	title  string
	rank   int
	isDir  bool
	folded bool
	rows   []*store.Row
}

// id is what the selection follows as items move.
func (it item) id() string {
	if it.row != nil {
		return it.row.ID
	}
	return it.group.key
}

// stop reports whether the arrows stop at the item. They pass over the heading of an open group.
func (it item) stop() bool { return it.row != nil || it.group.folded }

// New returns an empty list, arranged as remembered.
func New(remembered Arrangement) *List {
	l := &List{memory: Arrangement{remembered.GroupBy, map[string]bool{}, map[string]int64{}}, marked: map[string]bool{}}
	maps.Copy(l.memory.Folded, remembered.Folded)
	maps.Copy(l.memory.Places, remembered.Places)
	return l
}

// Rows returns every row, whether it shows or not.
func (l *List) Rows() []store.Row { return l.rows }

// Counts counts all of Rows.
func (l *List) Counts() Counts { return l.counts }

// Filter returns the filter in force.
func (l *List) Filter() Filter { return l.filter }

// Len returns how many rows and headings show.
func (l *List) Len() int { return len(l.items) }

// SetRows replaces the rows, which the list keeps.
func (l *List) SetRows(rows []store.Row) {
	l.rows, l.counts, l.hostWidth = rows, count(rows), hostWidth(rows)
	l.arrange()
}

// Narrow shows only the rows that match, and the session held.
func (l *List) Narrow(f Filter, held string) {
	if f.source != l.filter.source || held != l.held {
		l.filter, l.held = f, held
		l.arrange()
	}
}

// stateRank orders states by how much they need the user.
func stateRank(state signals.State) int {
	switch state {
	case signals.NeedsInput:
		return 1
	case signals.Working, signals.Native:
		return 2
	case signals.Ready:
		return 3
	}
	return 4
}

func (l *List) groupOf(row *store.Row) (title string, rank int) {
	switch {
	case row.Unreachable:
		return "Unreachable", 5
	case row.Pinned:
		return "Pinned", 0
	case l.memory.GroupBy == "directory":
		return words.OnHost(row, config.Origin(row.Dir)), 1
	case l.memory.GroupBy == "group" && row.Group == "":
		return "No group", 2
	case l.memory.GroupBy == "group":
		return row.Group, 1
	}
	rank = stateRank(row.State)
	return [...]string{1: "Needs input", "Working", "Ready", "Completed"}[rank], rank
}

func (l *List) groups() []*group {
	type name struct {
		title string
		rank  int
	}
	byName := map[name]*group{}
	for i := range l.rows {
		row := &l.rows[i]
		if row.ID != l.held && !l.filter.matches(row) {
			continue
		}
		title, rank := l.groupOf(row)
		g := byName[name{title, rank}]
		if g == nil {
			g = &group{key: l.memory.GroupBy + ":" + string(rune('0'+rank)) + title, title: title, rank: rank}
			g.isDir = l.memory.GroupBy == "directory" && rank == 1
			g.folded = l.memory.Folded[g.key] && l.filter.source == "" // a match is never hidden
			byName[name{title, rank}] = g
		}
		g.rows, g.folded = append(g.rows, row), g.folded && row.ID != l.held
	}
	for _, g := range byName {
		slices.SortFunc(g.rows, func(a, b *store.Row) int {
			if by := cmp.Or(tier(a)-tier(b), cmp.Compare(l.place(b), l.place(a))); by != 0 {
				return by
			}
			return strings.Compare(a.ID, b.ID)
		})
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *group) int {
		return cmp.Or(a.rank-b.rank, strings.Compare(a.title, b.title))
	})
}

// arrange makes the items anew. The selection follows its session, or stays in place if that has gone.
func (l *List) arrange() {
	selected := l.Selected()
	l.items, l.nameWidth = make([]item, 0, len(l.items)), 0
	marked := map[string]bool{}
	found := -1
	groups := l.groups()
	l.groupCount = len(groups)
	for _, g := range groups {
		if g.key == selected {
			found = len(l.items)
		}
		l.items = append(l.items, item{group: g})
		for _, row := range g.rows {
			if !g.folded {
				l.items = append(l.items, item{g, row})
			}
			if row.ID == selected {
				found = len(l.items) - 1
			}
			if l.nameWidth < min(len(row.Name), maxNameWidth) {
				l.nameWidth = max(l.nameWidth, look.Width(row.Name))
			}
		}
	}
	for _, row := range l.Marked() {
		marked[row.ID] = true
	}
	l.marked = marked
	if found >= 0 {
		l.at = found
	} else {
		l.land(l.at, 1)
	}
	if l.wanted != "" {
		l.Reveal(l.wanted)
	}
}

// Row returns a session's row, whether it shows or not.
func (l *List) Row(id string) *store.Row {
	for i := range l.rows {
		if l.rows[i].ID == id {
			return &l.rows[i]
		}
	}
	return nil
}

// Order returns the sessions that show, for attach to hop through. It includes also, unless that is empty.
func (l *List) Order(also string) (ids []string) {
	for _, it := range l.items {
		if it.row != nil {
			ids = append(ids, it.row.ID)
		}
	}
	if also != "" && !slices.Contains(ids, also) {
		ids = slices.Insert(ids, 0, also)
	}
	return ids
}

// Reachable leaves out the sessions whose machine is down.
func (l *List) Reachable(ids []string) []string {
	down := map[string]bool{}
	for i := range l.rows {
		down[l.rows[i].ID] = l.rows[i].Unreachable
	}
	return slices.DeleteFunc(ids, func(id string) bool { return down[id] })
}
