package screen

const tabWidth = 8

// moveTo puts the cursor at a place on the screen, within the region in origin mode.
func (s *Screen) moveTo(x, y int) {
	top, bottom := 0, s.rows
	if s.cursor.origin {
		top, bottom = s.top, s.bottom
	}
	s.cursor.x, s.cursor.y = clamp(x, 0, s.cols-1), clamp(y, top, bottom-1)
}

// originRow is the row that the program addresses as its first.
func (s *Screen) originRow() int {
	if s.cursor.origin {
		return s.top
	}
	return 0
}

// column is the cursor's column, the last while a wrap is pending.
func (s *Screen) column() int { return min(s.cursor.x, s.cols-1) }

func (s *Screen) cancelWrap() { s.cursor.x = s.column() }

// moveRows moves down by n, or up, stopping at a margin in the way.
func (s *Screen) moveRows(n int) {
	y := s.cursor.y + n
	if s.cursor.y >= s.top {
		y = max(y, s.top)
	}
	if s.cursor.y < s.bottom {
		y = min(y, s.bottom-1)
	}
	s.moveTo(s.cursor.x, y)
}

func (s *Screen) index() {
	s.cancelWrap()
	if s.cursor.y == s.bottom-1 {
		s.scrollUp()
	} else if s.cursor.y < s.rows-1 {
		s.cursor.y++
	}
}

func (s *Screen) lineFeed() {
	if s.modes.newline {
		s.cursor.x = 0
	}
	s.index()
}

func (s *Screen) reverseIndex() {
	if s.cursor.y == s.top {
		s.insertRows(s.top, 1)
	}
	s.moveRows(-1)
}

func (s *Screen) backspace() {
	c := &s.cursor
	switch reverse := s.modes.isOn(modeReverseWrap); {
	case reverse && c.x == 0 && c.y > s.originRow() && s.grid.rows[c.y-1].wrapped:
		s.moveTo(s.cols-1, c.y-1)
	case reverse:
		s.moveTo(c.x-1, c.y)
	default:
		s.moveTo(s.column()-1, c.y)
	}
}

func (s *Screen) setRegion(top, bottom int) {
	if bottom = min(bottom, s.rows); bottom-top >= 2 {
		s.top, s.bottom = top, bottom
		s.moveTo(0, 0)
	}
}

func (s *Screen) saveCursor() {
	s.grid.saved = s.cursor
	s.grid.saved.x = s.column()
}

func (s *Screen) restoreCursor() {
	s.cursor = s.grid.saved
	s.moveTo(s.cursor.x, s.cursor.y)
}

func (s *Screen) isTab(x int) bool {
	if s.tabs == nil {
		return x%tabWidth == 0
	}
	return s.tabs[x]
}

// tab moves by n tab stops, in the direction of step. A pending wrap stays pending.
func (s *Screen) tab(n, step int) {
	if s.cursor.x == s.cols {
		return
	}
	for x := s.cursor.x + step; n > 0 && x >= 0 && x < s.cols; x += step {
		if s.cursor.x = x; s.isTab(x) {
			n--
		}
	}
}

// setTabs sets or clears the stops in columns from to to-1.
func (s *Screen) setTabs(from, to int, on bool) {
	if s.tabs == nil {
		s.tabs = make([]bool, maxSize)
		for x := 0; x < maxSize; x += tabWidth {
			s.tabs[x] = true
		}
	}
	for x := from; x < to; x++ {
		s.tabs[x] = on
	}
}
