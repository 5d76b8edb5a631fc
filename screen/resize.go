package screen

import "math"

// point is a column in a row of history.
type point struct{ x, y int }

// Resize changes the size. The main screen and history are wrapped anew; the
// alternate screen is cropped, since its program will redraw it.
func (s *Screen) Resize(cols, rows int) {
	if cols, rows = clampSize(cols, rows); cols == s.cols && rows == s.rows {
		return
	}
	if s.onAlt() {
		s.reflow(cols, rows, &s.main.saved)
		s.cropAlt(cols, rows)
	} else {
		s.reflow(cols, rows, &s.cursor)
	}
	s.cols, s.rows, s.top, s.bottom = cols, rows, 0, rows
	for _, c := range []*cursor{&s.main.saved, &s.alt.saved} {
		c.x, c.y = min(c.x, cols-1), min(c.y, rows-1)
	}
}

func (s *Screen) cropAlt(cols, rows int) {
	s.alt.rows = s.alt.rows[max(s.cursor.y+1-rows, 0):]
	s.alt.setHeight(rows)
	for y, r := range s.alt.rows {
		r.wrapped = r.wrapped && cols == s.cols && y < rows-1
		r.truncate(cols)
	}
	s.cursor.x, s.cursor.y = min(s.column(), cols-1), min(s.cursor.y, rows-1)
}

// reflow moves the main screen into history, wraps that, and takes a screenful back.
func (s *Screen) reflow(cols, rows int, c *cursor) {
	h := &s.history
	oldTop, limit := point{0, h.trim()}, h.limit
	h.limit = math.MaxInt
	used := max(s.main.used(), c.y+1)
	for _, r := range s.main.rows[:used] {
		h.push(r.packed())
	}
	h.endLine()
	at := point{c.x, oldTop.y + c.y}
	if cols != s.cols {
		h.rewrap(cols, &oldTop, &at)
	}

	top := max(h.rows-rows, 0)
	if used < s.rows { // history fills new room only if the screen was full
		top = max(top, oldTop.y)
	}
	top = min(top, at.y)
	s.logShift(oldTop, top)

	s.main.rows = nil
	s.main.setHeight(rows)
	y := 0
	for l := range h.from(top) {
		if y == rows {
			break
		}
		s.main.rows[y].load(l)
		y++
	}
	s.main.rows[rows-1].wrapped = false
	h.truncate(top)
	h.limit = limit
	c.x, c.y = min(at.x, cols), at.y-top
}

// logShift keeps the log in step when the screen's top moves from old to row top.
func (s *Screen) logShift(old point, top int) {
	if !s.scrolled.on {
		return
	}
	var back []byte
	y := min(old.y, top)
	for l := range s.history.from(y) {
		if y == old.y {
			n, _ := fit(l.text, old.x)
			if y >= top {
				back = append(back, l.text[:n]...)
			}
			l.text = l.text[n:]
		}
		if y < old.y {
			back = l.appendPlain(back)
		} else if y < top {
			s.scrolled.add(&l)
		}
		if y++; y > old.y && y >= top {
			break
		}
	}
	s.scrolled.repeat = append(back, s.scrolled.repeat...)
}

// rewrap wraps every line at cols, and moves the points along with their text.
func (h *history) rewrap(cols int, points ...*point) {
	old := *h
	*h = history{limit: old.limit}
	moved := make([]point, len(points)) // as a column in the logical line that starts at row y
	var (
		next     row
		y        int
		position point
	)
	for l := range old.from(0) {
		for i, p := range points {
			if p.y == y {
				moved[i] = point{position.x + p.x, position.y}
			}
		}
		if position.x == 0 && !l.wrapped && l.width <= cols {
			h.push(&l)
		} else {
			h.pushWrapped(&next, l, cols)
		}
		if y, position.x = y+1, position.x+l.width; !l.wrapped {
			position = point{0, h.rows}
		}
	}
	for i, p := range moved {
		for l := range h.from(p.y) {
			if !l.wrapped || p.x < l.width {
				break
			}
			p = point{p.x - l.width, p.y + 1}
		}
		*points[i] = p
	}
}

// pushWrapped adds l to the row being built, pushing that whenever it is full.
func (h *history) pushWrapped(next *row, l line, cols int) {
	left := len(l.text) // of the bytes worth a new row, which trailing blanks are not
	if !l.wrapped {
		left = len(trimBlanks(l.text))
	}
	for text, st := range l.spans() {
		for len(text) > 0 {
			n, width := fit(text, cols-next.width)
			if n > 0 {
				next.addApart(text[:n], width, st)
				text, left = text[n:], left-n
				continue
			}
			if left <= 0 {
				break
			}
			next.wrapped = true
			h.push(&next.line)
			next.clear()
		}
	}
	if !l.wrapped {
		h.push(&next.line)
		next.clear()
	}
}
