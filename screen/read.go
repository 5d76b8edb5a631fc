package screen

import (
	"bytes"
	"iter"
)

// AppendText appends the visible rows joined by "\n", each less its trailing blanks.
func (s *Screen) AppendText(dst []byte) []byte {
	for y, r := range s.grid.rows {
		if y > 0 {
			dst = append(dst, '\n')
		}
		dst = append(dst, trimBlanks(r.packed().text)...)
	}
	return dst
}

// Wrapped reports whether row y goes on in the next.
func (s *Screen) Wrapped(y int) bool { return y >= 0 && y < s.rows && s.grid.rows[y].wrapped }

// Cell is one place on the screen.
type Cell struct {
	Text           string // " " if blank; "" in the right half of a wide character
	Faint, Inverse bool
	Coloured       bool   // its foreground is not the default
	Background     uint32 // equal for equal backgrounds; 0 is the default
}

// Cell returns the cell at column x of row y, or the zero Cell off the screen.
func (s *Screen) Cell(x, y int) Cell {
	if x < 0 || x >= s.cols || y < 0 || y >= s.rows {
		return Cell{}
	}
	var buf [maxCluster]byte
	text, start, st := s.grid.rows[y].appendCell(buf[:0], x)
	if start < x {
		text = nil
	}
	return Cell{
		Text: string(text), Faint: st.flags&faint != 0, Inverse: st.flags&inverse != 0,
		Coloured: st.fg != 0, Background: uint32(st.bg),
	}
}

// HistoryLen returns the number of rows in history, at the present width.
func (s *Screen) HistoryLen() int { return s.history.trim() }

// linesFrom yields history and then g, from row y of g: history has the negative rows.
func (s *Screen) linesFrom(g *grid, y int) iter.Seq[line] {
	return func(yield func(line) bool) {
		if y < 0 {
			for l := range s.history.from(max(s.HistoryLen()+y, 0)) {
				if !yield(l) {
					return
				}
			}
		}
		for _, r := range g.rows[clamp(y, 0, len(g.rows)):] {
			if !yield(*r.packed()) {
				return
			}
		}
	}
}

// Lines returns those of the n rows from row from that exist: 0 is the top of the
// screen, and history is negative. Styled lines hold only SGR, and start from
// and end at the default style.
func (s *Screen) Lines(from, n int, styled bool) []string {
	if oldest := -s.HistoryLen(); from < oldest {
		from, n = oldest, n-(oldest-from)
	}
	var lines []string
	var buf []byte
	for l := range s.linesFrom(s.grid, from) {
		if len(lines) >= n {
			break
		}
		if styled {
			buf = l.trimmed().appendStyled(buf[:0], nil)
			lines = append(lines, string(buf))
		} else {
			lines = append(lines, string(trimBlanks(l.text)))
		}
	}
	return lines
}

// AppendAll appends history and the screen as logical lines, each ending in
// "\n", less the blank lines at the end.
func (s *Screen) AppendAll(dst []byte, styled bool) []byte {
	start, y := len(dst), -s.HistoryLen()
	for l := range s.linesFrom(s.grid, y) {
		if y++; y == 0 && s.onAlt() {
			l.wrapped = false
		}
		if !styled {
			dst = l.appendPlain(dst)
		} else if dst = l.content().appendStyled(dst, nil); !l.wrapped {
			dst = append(dst, '\n')
		}
	}
	if n := len(bytes.TrimRight(dst[start:], "\n")); n > 0 {
		return append(dst[:start+n], '\n')
	}
	return dst[:start]
}
