package ui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"roost/config"
	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
)

// list is the rows in their groups, with the selection and the marks.
type list struct {
	rows   []store.Row
	filter filter
	memory memory
	marked map[string]bool
	doomed doom
	held   string // a session being replied to, which neither the filter nor a fold may hide

	items      []item // what shows, top to bottom
	at, top    int    // the selected item, and the first on screen
	onLine     []int  // the item on each line of the screen, or -1
	wanted     string // a session to select once its row arrives
	counts     counts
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

func newList(remembered memory, groupBy string) list {
	remembered.GroupBy = cmp.Or(remembered.GroupBy, groupBy)
	return list{memory: remembered, marked: map[string]bool{}}
}

func (l *list) setRows(rows []store.Row) {
	l.rows, l.counts, l.hostWidth = rows, count(rows), hostWidth(rows)
	l.arrange()
}

func (l *list) narrow(f filter, held string) {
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

func (l *list) groupOf(row *store.Row) (title string, rank int) {
	switch {
	case row.Unreachable:
		return "Unreachable", 5
	case row.Pinned:
		return "Pinned", 0
	case l.memory.GroupBy == "directory":
		return onHost(row, config.Origin(row.Dir)), 1
	case l.memory.GroupBy == "group" && row.Group == "":
		return "No group", 2
	case l.memory.GroupBy == "group":
		return row.Group, 1
	}
	rank = stateRank(row.State)
	return [...]string{1: "Needs input", "Working", "Ready", "Completed"}[rank], rank
}

// place orders rows within a group, highest first: the newest, or the last to finish, unless the user moved it.
func (l *list) place(row *store.Row) int64 {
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

func (l *list) groups() []*group {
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
func (l *list) arrange() {
	selected := l.selected()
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
	for i := 0; i < len(l.rows) && len(l.marked) > 0; i++ {
		if l.marked[l.rows[i].ID] {
			marked[l.rows[i].ID] = true
		}
	}
	l.marked = marked
	if found >= 0 {
		l.at = found
	} else {
		l.land(l.at, 1)
	}
	if l.wanted != "" {
		l.reveal(l.wanted)
	}
}

func (l *list) selected() string {
	if l.at >= len(l.items) {
		return ""
	}
	return l.items[l.at].id()
}

// current returns the selected row, or nil on a heading.
func (l *list) current() *store.Row {
	if l.at >= len(l.items) {
		return nil
	}
	return l.items[l.at].row
}

// row returns a session's row, whether it shows or not.
func (l *list) row(id string) *store.Row {
	for i := range l.rows {
		if l.rows[i].ID == id {
			return &l.rows[i]
		}
	}
	return nil
}

// land selects the stop nearest to an index, looking in the given direction first.
func (l *list) land(at, direction int) {
	l.at = max(0, min(at, len(l.items)-1))
	if len(l.items) == 0 || l.items[l.at].stop() {
		return
	}
	if direction > 0 || l.at == 0 {
		l.at++ // an open heading always has a row below it
	} else {
		l.at--
	}
}

func (l *list) move(by int) {
	l.wanted = ""
	l.land(l.at+by, by)
}

// heading returns the index of the heading above an item.
func (l *list) heading(at int) int {
	for l.items[at].row != nil {
		at--
	}
	return at
}

func (l *list) moveGroup(by int) {
	if len(l.items) == 0 {
		return
	}
	at := l.heading(l.at)
	if by < 0 {
		l.land(l.heading(max(0, at-1)), 1)
	} else if next := slices.IndexFunc(l.items[at+1:], func(it item) bool { return it.row == nil }); next >= 0 {
		l.land(at+1+next, 1)
	}
}

// reveal selects a session, unfolding its group. One that is not yet in the rows is selected when it comes.
func (l *list) reveal(id string) {
	if l.wanted = ""; l.row(id) == nil {
		l.wanted = id
		return
	}
	for i, it := range l.items {
		if it.id() == id {
			l.at = i
			return
		}
		if it.group.folded && slices.ContainsFunc(it.group.rows, func(row *store.Row) bool { return row.ID == id }) {
			delete(l.memory.Folded, it.group.key)
			l.wanted = id
			l.arrange()
			return
		}
	}
}

// order returns the sessions that show, for attach to hop through. It includes also, unless that is empty.
func (l *list) order(also string) (ids []string) {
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

// nextAsking selects the next session that needs input, else the next that is unread.
func (l *list) nextAsking() bool {
	var rows []*store.Row // from just below the selection, round to it
	start := 0
	for i, it := range l.items {
		if it.row != nil {
			rows = append(rows, it.row)
		} else if it.group.folded {
			rows = append(rows, it.group.rows...)
		}
		if i == l.at {
			start = len(rows)
		}
	}
	rows = slices.Concat(rows[start:], rows[:start])
	i := slices.IndexFunc(rows, func(row *store.Row) bool { return row.State == signals.NeedsInput })
	if unread := slices.IndexFunc(rows, func(row *store.Row) bool { return row.Unread }); unread >= 0 && (i < 0 || rows[i] == l.current()) {
		i = unread
	}
	if i >= 0 {
		l.reveal(rows[i].ID)
	}
	return i >= 0
}

// toggleMark marks the selected row, or on a heading its whole group.
func (l *list) toggleMark() {
	if len(l.items) == 0 {
		return
	}
	rows := l.items[l.at].group.rows
	if row := l.current(); row != nil {
		rows = []*store.Row{row}
	}
	mark := slices.ContainsFunc(rows, func(row *store.Row) bool { return !l.marked[row.ID] })
	for _, row := range rows {
		if l.marked[row.ID] = true; !mark {
			delete(l.marked, row.ID)
		}
	}
}

// swap exchanges the selected row with its neighbour in the group, and reports whether it could.
func (l *list) swap(by int) bool {
	row := l.current()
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
