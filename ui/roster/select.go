package roster

import (
	"slices"

	"roost/session/store"
	"roost/signals"
)

// Selected returns the id of the selected row, or the key of the selected heading.
func (l *List) Selected() string {
	if l.at >= len(l.items) {
		return ""
	}
	return l.items[l.at].id()
}

// Current returns the selected row, or nil on a heading.
func (l *List) Current() *store.Row {
	if l.at >= len(l.items) {
		return nil
	}
	return l.items[l.at].row
}

// land selects the stop nearest to an index, looking in the given direction first.
func (l *List) land(at, direction int) {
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

// Move moves the selection down, or up if by is negative.
func (l *List) Move(by int) {
	l.wanted = ""
	l.land(l.at+by, by)
}

// heading returns the index of the heading above an item.
func (l *List) heading(at int) int {
	for l.items[at].row != nil {
		at--
	}
	return at
}

// MoveGroup selects the first row of the next group, or of the previous if by is negative.
func (l *List) MoveGroup(by int) {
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

// Reveal selects a session, unfolding its group. One that is not yet in the rows is selected when it comes.
func (l *List) Reveal(id string) {
	if l.wanted = ""; l.Row(id) == nil {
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

// NextAsking selects the next session that needs input, else the next that is unread.
func (l *List) NextAsking() bool {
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
	if unread := slices.IndexFunc(rows, func(row *store.Row) bool { return row.Unread }); unread >= 0 && (i < 0 || rows[i] == l.Current()) {
		i = unread
	}
	if i >= 0 {
		l.Reveal(rows[i].ID)
	}
	return i >= 0
}

// ToggleMark marks the selected row, or on a heading its whole group.
func (l *List) ToggleMark() {
	if len(l.items) == 0 {
		return
	}
	rows := l.items[l.at].group.rows
	if row := l.Current(); row != nil {
		rows = []*store.Row{row}
	}
	mark := slices.ContainsFunc(rows, func(row *store.Row) bool { return !l.marked[row.ID] })
	for _, row := range rows {
		if l.marked[row.ID] = true; !mark {
			delete(l.marked, row.ID)
		}
	}
}

// MarkShown marks every row that shows.
func (l *List) MarkShown() {
	for _, id := range l.Order("") {
		l.marked[id] = true
	}
}

// Unmark clears the marks.
func (l *List) Unmark() { clear(l.marked) }

// Marked returns the marked rows, oldest first.
func (l *List) Marked() (rows []*store.Row) {
	for i := 0; i < len(l.rows) && len(rows) < len(l.marked); i++ {
		if l.marked[l.rows[i].ID] {
			rows = append(rows, &l.rows[i])
		}
	}
	return rows
}

// Click selects what is on a line of the last View. It reports whether that is a heading, or was selected already.
func (l *List) Click(y int) bool {
	if y >= len(l.onLine) || l.onLine[y] < 0 || l.onLine[y] >= len(l.items) {
		return false
	}
	before := l.at
	l.at = l.onLine[y]
	return l.at == before || l.Current() == nil
}
