package screen

// grid is the main or the alternate screen.
type grid struct {
	// rows is a window that slides along store, so that a scroll moves one pointer.
	rows, store []*row
	saved       cursor
	kitty       []uint8 // the stack of kitty keyboard flags
}

// setHeight adds or drops rows at the bottom.
func (g *grid) setHeight(n int) {
	g.store = make([]*row, 4*n)
	kept := copy(g.store[:n], g.rows)
	added := make([]row, n-kept)
	for i := range added {
		g.store[kept+i] = &added[i]
	}
	g.rows = g.store[:n]
}

// rotateUp moves row top to the end of rows top to bottom-1, and returns it.
func (g *grid) rotateUp(top, bottom int) *row {
	r, n := g.rows[top], len(g.rows)
	switch {
	case bottom-top < n:
		copy(g.rows[top:], g.rows[top+1:bottom])
	case cap(g.rows) > n:
		g.rows = g.rows[1 : n+1]
	default:
		copy(g.store, g.rows[1:])
		g.rows = g.store[:n]
	}
	g.rows[bottom-1] = r
	return r
}

// used counts the rows down to the last that holds text.
func (g *grid) used() int {
	n := len(g.rows)
	for n > 0 && len(trimBlanks(g.rows[n-1].packed().text)) == 0 {
		n--
	}
	return n
}

func (s *Screen) eraseRow(r *row) {
	r.clear()
	if s.cursor.pen.bg != 0 {
		r.add(spaces[:s.cols], s.cols, s.cursor.pen.blank())
	}
}

func (s *Screen) eraseRows(from, to int) {
	if from < to {
		s.endLineAbove(from)
	}
	for _, r := range s.grid.rows[from:to] {
		s.eraseRow(r)
	}
}

// endLineAbove undoes a soft wrap into row y, whose text is going away.
func (s *Screen) endLineAbove(y int) {
	if y > 0 {
		s.grid.rows[y-1].wrapped = false
	} else if !s.onAlt() {
		s.endHistoryLine()
	}
}

// eraseCells blanks columns from to to-1 of the cursor's row.
func (s *Screen) eraseCells(from, to int) {
	r := s.row()
	if to >= s.cols && from < s.cols {
		r.wrapped = false
	}
	r.erase(from, min(to, s.cols), s.cursor.pen.blank())
}

func (s *Screen) eraseInLine(how int) {
	switch how {
	case 0:
		s.eraseCells(s.cursor.x, s.cols)
	case 1:
		s.eraseCells(0, s.cursor.x+1)
	case 2:
		s.eraseCells(0, s.cols)
	}
}

func (s *Screen) eraseInDisplay(how int) {
	switch y := s.cursor.y; {
	case how == 0 && s.cursor.x == 0:
		s.eraseRows(y, s.rows)
	case how == 0:
		s.eraseInLine(0)
		s.eraseRows(y+1, s.rows)
	case how == 1:
		s.eraseInLine(1)
		s.eraseRows(0, y)
	case how == 2:
		s.eraseRows(0, s.rows)
	case how == 3 && !s.onAlt():
		s.endHistoryLine()
		s.history = history{limit: s.history.limit}
	}
}

// scrollUp scrolls the region by a row. One that leaves the top of the main screen is history.
func (s *Screen) scrollUp() {
	r := s.grid.rotateUp(s.top, s.bottom)
	if s.top > 0 {
		s.endLineAbove(s.top)
	} else if !s.onAlt() {
		s.archive(r)
	}
	s.eraseRow(r)
}

// deleteRows removes n rows at y; the rest of the region moves up.
func (s *Screen) deleteRows(y, n int) {
	s.endLineAbove(y)
	s.endLineAbove(s.bottom)
	for range min(n, s.bottom-y) {
		s.eraseRow(s.grid.rotateUp(y, s.bottom))
	}
}

// insertRows opens n rows at y; the rest of the region moves down.
func (s *Screen) insertRows(y, n int) {
	rows := s.grid.rows[y:s.bottom]
	for range min(n, len(rows)) {
		r := rows[len(rows)-1]
		copy(rows[1:], rows)
		rows[0] = r
		s.eraseRow(r)
	}
	s.endLineAbove(y)
	s.endLineAbove(s.bottom)
}

// fillWithE is DECALN, the alignment test.
func (s *Screen) fillWithE() {
	s.top, s.bottom = 0, s.rows
	s.moveTo(0, 0)
	for _, r := range s.grid.rows {
		r.clear()
		for range s.cols {
			r.add([]byte{'E'}, 1, style{})
		}
	}
}
