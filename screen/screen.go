// Package screen is a terminal emulator: it turns a program's bytes into a grid
// and history, answers its queries, and paints the result back to bytes.
// It does no I/O, reads no clock, and a Screen is not safe for concurrent use.
package screen

const (
	minCols = 2 // a wide character must fit
	maxSize = 1000
)

// Screen is one terminal.
type Screen struct {
	cols, rows  int
	main, alt   grid
	grid        *grid // the one that shows
	cursor      cursor
	top, bottom int // the scroll region is rows top to bottom-1
	modes       modeSet
	tabs        []bool // nil: every eighth column
	window      window

	history  history
	scrolled scrollLog
	links    linkTable

	parser  parser
	relay   relay
	answers answers
	events  []Event
	undo    undoSerial
}

// cursor is all that DECSC saves.
type cursor struct {
	x, y     int // x == cols: the row is full, and the next character wraps
	pen      style
	charsets [4]charset
	shift    uint8 // which of charsets is in use
	origin   bool
}

// New returns a blank screen that keeps history lines, counted before wrapping.
// Sizes are clamped to between 2x1 and 1000x1000.
func New(cols, rows, history int) *Screen {
	s := &Screen{}
	s.cols, s.rows = clampSize(cols, rows)
	s.history.limit = max(history, 0)
	s.Rebuild()
	return s
}

// Rebuild makes the screen as new. It trusts nothing but the size, the limit on
// history and the label, so it can follow a panic.
func (s *Screen) Rebuild() {
	*s = Screen{cols: s.cols, rows: s.rows, history: history{limit: s.history.limit}, window: window{label: s.window.label}}
	s.main.setHeight(s.rows)
	s.reset()
}

func clampSize(cols, rows int) (int, int) {
	return clamp(cols, minCols, maxSize), clamp(rows, 1, maxSize)
}

func clamp(n, low, high int) int { return max(low, min(n, high)) }

// reset blanks the screen and restores every default. History stays.
func (s *Screen) reset() {
	s.grid, s.alt = &s.main, grid{}
	s.cursor, s.main.saved, s.main.kitty = cursor{}, cursor{}, nil
	s.top, s.bottom = 0, s.rows
	s.modes, s.tabs = modeSet{}, nil
	s.window = window{label: s.window.label}
	s.eraseRows(0, s.rows)
}

// Restart readies the screen for a new process: what shows goes to history,
// and the screen is blank with default modes.
func (s *Screen) Restart() {
	for _, g := range []*grid{&s.main, &s.alt} {
		for _, r := range g.rows[:g.used()] {
			s.archive(r)
		}
		s.endHistoryLine()
	}
	s.parser, s.relay.streaming = parser{}, false
	s.answers.clear()
	s.reset()
}

// Size returns the columns and rows.
func (s *Screen) Size() (cols, rows int) { return s.cols, s.rows }

// Cursor returns the cursor's column and row, from 0.
func (s *Screen) Cursor() (x, y int, visible bool) {
	return min(s.cursor.x, s.cols-1), s.cursor.y, !s.modes.hideCursor
}

func (s *Screen) onAlt() bool { return s.grid == &s.alt }

func (s *Screen) row() *row { return s.grid.rows[s.cursor.y] }
