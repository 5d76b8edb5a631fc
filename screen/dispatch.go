package screen

// execute carries out a C0 control, and reports whether to relay it.
func (s *Screen) execute(b byte) bool {
	switch b {
	case 0x05: // ENQ asks for the answerback message
		return false
	case bel:
		s.report(Bell, "")
	case '\b':
		s.backspace()
	case '\t':
		s.tab(1, 1)
	case '\n', '\v', '\f':
		s.lineFeed()
	case '\r':
		s.cursor.x = 0
	case 0x0e: // SO
		s.cursor.shift = 1
	case 0x0f: // SI
		s.cursor.shift = 0
	}
	return true
}

// escapeDispatch carries out what follows an ESC, and reports whether to relay it.
func (s *Screen) escapeDispatch(seq []byte) bool {
	if g := seq[0] - '('; len(seq) == 2 && g < 4 {
		cs := charset(seq[1])
		if cs != decGraphics && cs != british {
			cs = 0
		}
		s.cursor.charsets[g] = cs
		return true
	}
	switch string(seq) {
	case "7":
		s.saveCursor()
	case "8":
		s.restoreCursor()
	case "D":
		s.index()
	case "E":
		s.cursor.x = 0
		s.index()
	case "H":
		s.setTabs(s.column(), s.column()+1, true)
	case "M":
		s.reverseIndex()
	case "=", ">":
		s.modes.keypad = seq[0] == '='
	case "n", "o":
		s.cursor.shift = 2 + seq[0] - 'n'
	case "#8":
		s.fillWithE()
	case "Z":
		s.answers.add(primaryAttributes)
		return false
	case "c":
		s.fullReset()
		return false
	case "\\", " G", "%@": // a stray ST; 8-bit answers and leaving UTF-8 would outlast the session
		return false
	}
	return true
}

// fullReset is RIS. A real one would wipe the user's scrollback and modes, so
// the terminal gets only what undoes the program's own changes.
func (s *Screen) fullReset() {
	undo, altSaved := s.appendUndo(nil), s.alt.saved
	s.reset()
	s.alt.saved = altSaved // the terminal keeps it
	s.relay.send(s.window.appendTitle(append(undo, "\x1b[H\x1b[2J\x1b7"...), ""))
	s.report(Reset, "")
}

// softReset is DECSTR.
func (s *Screen) softReset() {
	m := &s.modes
	m.hideCursor, m.insert, m.noWrap, m.keypad = false, false, false, false
	m.setPassed(modeAppCursor, false)
	s.top, s.bottom = 0, s.rows
	s.cursor, s.grid.saved = cursor{x: s.cursor.x, y: s.cursor.y}, cursor{}
}

// draw carries out a sequence that only moves the cursor or changes cells, and
// so is relayed as it is. It reports false for any other.
func (s *Screen) draw(c *csi) bool {
	n, x, y := c.arg(0, 1), s.column(), s.cursor.y
	switch c.command {
	case 'm':
		s.cursor.pen.apply(c)
	case 'A':
		s.moveRows(-n)
	case 'B':
		s.moveRows(n)
	case 'C', 'a':
		s.moveTo(x+n, y)
	case 'D':
		s.moveTo(x-n, y)
	case 'E':
		s.cursor.x = 0
		s.moveRows(n)
	case 'F':
		s.cursor.x = 0
		s.moveRows(-n)
	case 'G', '`':
		s.moveTo(n-1, y)
	case 'H', 'f':
		s.moveTo(c.arg(1, 1)-1, s.originRow()+n-1)
	case 'd':
		s.moveTo(x, s.originRow()+n-1)
	case 'e':
		s.moveTo(x, y+n)
	case 'I':
		s.tab(n, 1)
	case 'Z':
		s.tab(n, -1)
	case 'J', question | 'J':
		if n == 3 {
			return false
		}
		s.eraseInDisplay(c.arg(0, 0))
	case 'K', question | 'K':
		s.eraseInLine(c.arg(0, 0))
	case 'X':
		s.cancelWrap()
		s.eraseCells(x, x+n)
	case '@':
		s.cancelWrap()
		s.row().insert(x, min(n, s.cols-x), s.cols, s.cursor.pen.blank())
	case 'P':
		s.cancelWrap()
		n = min(n, s.cols-x)
		s.row().remove(x, n)
		s.eraseCells(s.cols-n, s.cols)
	case 'L', 'M':
		s.editRows(c.command == 'L', n)
	case 'S':
		s.cancelWrap()
		for range min(n, s.bottom-s.top) {
			s.scrollUp()
		}
	case 'T':
		s.cancelWrap()
		s.insertRows(s.top, n)
	case 'b':
		s.repeat(n)
	case 'r':
		s.setRegion(n-1, c.arg(1, s.rows))
	case 's':
		s.saveCursor()
	case 'u':
		s.restoreCursor()
	default:
		return false
	}
	return true
}

// editRows is IL and DL, which do nothing outside the region.
func (s *Screen) editRows(insert bool, n int) {
	y := s.cursor.y
	if s.cancelWrap(); y < s.top || y >= s.bottom {
		return
	}
	if s.cursor.x = 0; insert {
		s.insertRows(y, n)
	} else {
		s.deleteRows(y, n)
	}
}

// configure carries out the sequences that draw leaves, and reports whether to
// relay the sequence as it is. It may relay something else in its place.
func (s *Screen) configure(c *csi) bool {
	n := c.arg(0, 0)
	switch c.command {
	case 'J', question | 'J':
		s.eraseInDisplay(n)
		return false
	case 'g':
		switch n {
		case 0:
			s.setTabs(s.column(), s.column()+1, false)
		case 3:
			s.setTabs(0, maxSize, false)
		}
	case 'h', 'l', question | 'h', question | 'l':
		return s.setModes(c)
	case bang | 'p':
		s.softReset()
	case space | 'q':
		s.modes.cursorShape = n
	case greater | 'm', greater | 'n':
		if n == 4 || c.command == greater|'m' && n == 0 && c.count == 1 {
			s.modes.otherKeys = c.arg(1, 0)
			return true
		}
		return false // Undo cannot know what xterm's other key resources were
	case greater | 'u', less | 'u', equals | 'u':
		s.kittyKeyboard(c)
		return false
	case 't':
		s.windowOp(c)
		return false
	case 'i', quote | 'p', quote | 'q', dollar | '|', star | '|', question | 's', question | 'r':
		// The printer, conformance level, protection, page size and saved modes.
		return false
	default:
		return !s.query(c)
	}
	return true
}
