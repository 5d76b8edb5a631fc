package screen

import (
	"bytes"
	"cmp"
	"iter"
	"strconv"
)

// Paint returns bytes that reproduce the screen, and the last history rows of
// history, on a terminal of this size that is in default modes with its cursor
// at the start of a blank line. What is above the cursor scrolls up. Written to
// a new Screen, they give an equal one.
func (s *Screen) Paint(history int) []byte {
	history = clamp(history, 0, s.HistoryLen())
	perRow := s.history.size / max(s.history.rows, 1)
	return s.appendPaint(make([]byte, 0, 2*perRow*history+s.cols*s.rows+256), history, nil)
}

// PaintInPieces gives take a Paint of all history a piece at a time, so that none
// of it stays in memory. A piece holds until take returns.
func (s *Screen) PaintInPieces(take func([]byte)) {
	take(s.appendPaint(nil, s.HistoryLen(), take))
}

func (s *Screen) appendPaint(dst []byte, history int, take func([]byte)) []byte {
	dst = s.appendRows(append(dst, "\x1b[J"...), s.linesFrom(&s.main, -history), take)
	dst = s.appendTabs(dst, s.isTab)
	dst = s.main.appendKitty(dst)
	if s.onAlt() {
		dst = s.appendSaved(dst, s.main.saved, "\x1b[?1049h")
		dst = s.appendRows(append(dst, "\x1b[H\x1b[2J"...), s.linesFrom(&s.alt, 0), take)
		dst = s.alt.appendKitty(dst)
	} else if s.alt.saved != (cursor{}) {
		dst = append(s.appendSaved(append(dst, "\x1b[?47h"...), s.alt.saved, "\x1b7"), "\x1b[?47l"...)
	}
	dst = s.appendSaved(dst, s.grid.saved, "\x1b7")
	if s.bottom-s.top < s.rows {
		dst = appendPair(dst, s.top+1, s.bottom, "r")
	}
	dst = s.window.appendState(s.modes.appendState(dst))
	dst = s.appendCursor(dst)
	if s.relay.streaming {
		// Relay is amid a long string: one that no terminal knows swallows the rest.
		dst = append(dst, "\x1b]99999;"...)
	}
	return dst
}

// appendRows prints rows so that the terminal wraps where they wrap.
func (s *Screen) appendRows(dst []byte, rows iter.Seq[line], take func([]byte)) []byte {
	var above *line
	var previous line
	for l := range rows {
		l = l.content()
		filled := false // a wrap fills the new row with the pen's background
		switch {
		case above == nil:
		case !above.wrapped:
			dst = append(dst, "\r\n"...)
		case above.width+l.firstWidth() > s.cols:
			for _, st := range l.spans() {
				filled = st.bg != 0
				break
			}
		default: // the character that wrapped is gone: use a stand-in
			dst = append(dst, "\u3000\r\x1b[2X"...)
		}
		if dst = l.appendStyled(dst, &s.links); filled && !l.wrapped && l.width < s.cols {
			dst = append(dst, "\x1b[K"...)
		}
		if previous, above = l, &previous; take != nil && len(dst) > chunkSize {
			take(dst)
			dst = dst[:0]
		}
	}
	return dst
}

func (l line) firstWidth() int {
	for text := range l.spans() {
		_, _, width := nextCell(text)
		return width
	}
	return 0
}

// appendPair appends a CSI sequence with two parameters.
func appendPair(dst []byte, a, b int, final string) []byte {
	return append(strconv.AppendInt(appendCSI(dst, "", a, ";"), int64(b), 10), final...)
}

func appendMove(dst []byte, x, y int) []byte { return appendPair(dst, y+1, x+1, "H") }

// appendTabs sets a stop in each column that isTab, if the program changed any. It moves the cursor.
func (s *Screen) appendTabs(dst []byte, isTab func(x int) bool) []byte {
	if s.tabs == nil {
		return dst
	}
	dst = append(dst, "\x1b[3g"...)
	for x := 1; x < s.cols; x++ {
		if isTab(x) {
			dst = appendCSI(dst, "", x+1, "G\x1bH")
		}
	}
	return dst
}

func (g *grid) appendKitty(dst []byte) []byte {
	for _, flags := range g.kitty {
		dst = appendCSI(dst, ">", int(flags), "u")
	}
	return dst
}

func appendIf(dst []byte, wanted bool, text string) []byte {
	if wanted {
		return append(dst, text...)
	}
	return dst
}

// appendSaved has the terminal save c by the sequence save. There must be no margins.
func (s *Screen) appendSaved(dst []byte, c cursor, save string) []byte {
	dst = appendMove(appendIf(dst, c.origin, "\x1b[?6h"), c.x, c.y)
	dst = append(s.appendPen(dst, cursor{}, c), save...)
	return appendIf(s.appendPen(dst, c, cursor{}), c.origin, "\x1b[?6l")
}

// appendPen changes the terminal's style, link and character sets from one cursor's to another's.
func (s *Screen) appendPen(dst []byte, from, to cursor) []byte {
	for g, cs := range to.charsets {
		if cs != from.charsets[g] {
			dst = append(dst, esc, '('+byte(g), cmp.Or(byte(cs), 'B'))
		}
	}
	dst = appendIf(dst, from.shift != to.shift, [...]string{"\x0f", "\x0e", "\x1bn", "\x1bo"}[to.shift])
	return s.links.appendSwitch(dst, from.pen, to.pen)
}

// appendCursor restores the cursor, and the modes that change how text is
// drawn, on a terminal that has the defaults for them.
func (s *Screen) appendCursor(dst []byte) []byte {
	c := s.cursor
	dst = appendIf(dst, c.origin, "\x1b[?6h")
	var pen style
	if y := c.y - s.originRow(); c.x < s.cols {
		dst = appendMove(dst, c.x, y)
	} else { // only drawing the last cell leaves a wrap pending
		text, x, st := s.row().appendCell(nil, s.cols-1)
		dst = append(s.links.appendSwitch(appendMove(dst, x, y), pen, st), text...)
		pen = st
	}
	dst = s.appendPen(dst, cursor{pen: pen}, c)
	dst = appendIf(dst, s.modes.noWrap, "\x1b[?7l")
	return appendIf(dst, s.modes.insert, "\x1b[4h")
}

// appendState sets the modes that appendCursor does not.
func (m *modeSet) appendState(dst []byte) []byte {
	for _, mode := range m.passed {
		dst = appendMode(dst, "?", mode, !onByDefault(mode))
	}
	if m.otherKeys != 0 {
		dst = appendCSI(dst, ">4;", m.otherKeys, "m")
	}
	if m.cursorShape != 0 {
		dst = appendCSI(dst, "", m.cursorShape, " q")
	}
	dst = appendIf(dst, m.newline, "\x1b[20h")
	dst = appendIf(dst, m.keypad, "\x1b=")
	dst = appendIf(dst, m.hideCursor, "\x1b[?25l")
	return appendIf(dst, m.sync, "\x1b[?2026h")
}

func (w *window) appendState(dst []byte) []byte {
	for _, v := range w.settings {
		dst = appendOSC(dst, v.head(), v.value)
	}
	if w.progress != "" {
		dst = appendOSC(dst, "9;4;", w.progress)
	}
	for _, title := range w.titles {
		dst = append(w.appendTitle(dst, title), pushTitle...)
	}
	if w.labelled(w.title) != "" || len(w.titles) > 0 {
		dst = w.appendTitle(dst, w.title)
	}
	return dst
}

// Undo returns bytes that put a terminal which followed Paint and Relay back in
// default modes, wherever its cursor is.
func (s *Screen) Undo() []byte {
	return s.appendUndo([]byte{can}) // CAN abandons any open sequence or string
}

// appendUndo always resets what programs change on every frame, so that its
// result seldom changes.
func (s *Screen) appendUndo(dst []byte) []byte {
	m := &s.modes
	dst = append(dst, "\x1b[?2026l"...)
	dst = appendIf(appendKittyPop(dst, len(s.alt.kitty)), s.onAlt(), "\x1b[?1049l")
	dst = appendKittyPop(dst, len(s.main.kitty))
	dst = appendIf(dst, s.cursor.origin || s.onAlt() && s.main.saved.origin, "\x1b[?6l")
	dst = append(dst, "\x1b[0m\x1b]8;;\a\x1b(B\x1b)B\x1b*B\x1b+B\x0f\x1b7\x1b[r"...)
	dst = s.appendTabs(dst, func(x int) bool { return x%tabWidth == 0 })
	dst = append(dst, "\x1b8\x1b[4l\x1b[?7h\x1b[?25h"...)
	for _, mode := range m.passed {
		dst = appendMode(dst, "?", mode, onByDefault(mode))
	}
	dst = appendIf(dst, m.otherKeys != 0, "\x1b[>4m")
	dst = appendIf(dst, m.cursorShape != 0, "\x1b[0 q")
	dst = appendIf(dst, m.newline, "\x1b[20l")
	dst = appendIf(dst, m.keypad, "\x1b>")
	for _, v := range s.window.settings {
		dst = v.appendReset(dst)
	}
	for range s.window.titles {
		dst = append(dst, popTitle...)
	}
	return appendIf(dst, s.window.progress != "", "\x1b]9;4;0\a")
}

// undoSerial numbers the results of Undo.
type undoSerial struct {
	serial     uint64
	last, next []byte
}

// ModeSerial returns a number that differs from the last call's if Undo's result does.
func (s *Screen) ModeSerial() uint64 {
	u := &s.undo
	if u.next = s.appendUndo(u.next[:0]); !bytes.Equal(u.next, u.last) {
		u.serial, u.last, u.next = u.serial+1, u.next, u.last
	}
	return u.serial
}

// Park returns bytes, to follow Undo, that move the cursor to the start of a
// fresh line below the main screen's text.
func (s *Screen) Park() []byte {
	used := s.main.used()
	return appendIf(appendMove(nil, 0, max(used-1, 0)), used > 0, "\r\n")
}

// Overlay returns bytes that repaint row y on a terminal that mirrors the screen,
// with text, which may hold SGR, drawn over its right end. The terminal's cursor,
// pen and modes stay as they were. Amid a long string it returns nil.
func (s *Screen) Overlay(y int, text string) []byte {
	if y < 0 || y >= s.rows || s.relay.streaming {
		return nil
	}
	dst := s.appendPen(nil, s.cursor, cursor{})
	dst = appendIf(dst, s.cursor.origin, "\x1b[?6l")
	dst = appendIf(dst, s.modes.insert, "\x1b[4l")
	// Blanks, since erasing would make the terminal forget a soft wrap.
	l := s.grid.rows[y].packed()
	dst = append(l.appendStyled(appendMove(dst, 0, y), &s.links), spaces[:s.cols-l.width]...)
	if text != "" {
		scratch := New(maxSize, 1, 0)
		scratch.feed([]byte(text))
		scratch.row().truncate(s.cols)
		l = scratch.row().packed()
		dst = l.appendStyled(appendMove(dst, s.cols-l.width, y), nil)
	}
	return s.appendCursor(dst)
}
