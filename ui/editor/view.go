package editor

import (
	"slices"
	"strings"
	"unicode"
)

// A row is the range of text on one line of the screen.
type row struct{ from, to int }

// wrap breaks the line that starts at from into rows, after a space where there is one.
func (b *Box) wrap(from, width int) []row {
	var rows []row
	end := b.lineEnd(from)
	used, space, usedAtSpace := 0, from, 0
	for at := from; at < end; {
		cluster, w := first(b.text[at:end])
		if used+w > width && at > from {
			if space <= from {
				space, usedAtSpace = at, used
			}
			rows = append(rows, row{from, space})
			from, used = space, used-usedAtSpace
			continue
		}
		at, used = at+len(cluster), used+w
		if cluster == " " {
			space, usedAtSpace = at, used
		}
	}
	return append(rows, row{from, end})
}

// around lays out the cursor's line and up to n lines on each side, and says which row has the cursor.
func (b *Box) around(width, n int) (rows []row, cursor int) {
	from := b.lineStart(b.at)
	for i := 0; i < n && from > 0; i++ {
		from = b.lineStart(from - 1)
	}
	for below := 0; from <= len(b.text) && below <= n; from = b.lineEnd(from) + 1 {
		// One column is kept for the cursor at a row's end.
		rows = append(rows, b.wrap(from, max(1, width-1))...)
		if rows[len(rows)-1].to >= b.at {
			below++
		}
	}
	if next := slices.IndexFunc(rows, func(r row) bool { return r.from > b.at }); next >= 0 {
		return rows, next - 1
	}
	return rows, len(rows) - 1
}

// column returns the width of the text from an offset to the cursor.
func (b *Box) column(from int) (x int) {
	for from < b.at {
		cluster, w := first(b.text[from:b.at])
		from, x = from+len(cluster), x+w
	}
	return x
}

// Move takes the cursor one row down (1) or up (-1) in a box of that width. It reports false if there is no such row.
func (b *Box) Move(by, width int) bool {
	rows, y := b.around(width, 1)
	if y+by < 0 || y+by >= len(rows) {
		return false
	}
	x, to := b.column(rows[y].from), rows[y+by]
	wrapped := to.to != b.lineEnd(to.from)
	for b.at = to.from; b.at < to.to; {
		cluster, w := first(b.text[b.at:to.to])
		if x -= w; x < 0 || wrapped && b.at+len(cluster) == to.to {
			break
		}
		b.at += len(cluster)
	}
	return true
}

// View returns at most height rows around the cursor, and the cursor's place in them.
func (b *Box) View(width, height int) (lines []string, x, y int) {
	height = max(1, height)
	rows, y := b.around(width, height)
	top := max(0, min(y-height/2, len(rows)-height))
	for _, r := range rows[top:min(top+height, len(rows))] {
		lines = append(lines, strings.Map(withoutOverrides, strings.ReplaceAll(b.text[r.from:r.to], "\t", strings.Repeat(" ", tabWidth))))
	}
	return lines, b.column(rows[y].from), y - top
}

func withoutOverrides(r rune) rune {
	if unicode.Is(unicode.Bidi_Control, r) {
		return -1
	}
	return r
}
