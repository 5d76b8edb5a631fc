package screen

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// row is a row of the grid. While it is only added to at its end, as most
// output is, it stays packed: printing and scrolling into history are then plain
// copies. Any other change unpacks it into cells, until it is next cleared.
type row struct {
	line        // width and wrapped always hold; text and runs unless stale
	last  style // the style at the end of text
	cells []cell
	// clusters holds the text of cells with several runes, each after a length byte.
	clusters []byte
	edited   bool // cells hold the row
	stale    bool // cells have changed since they were packed
}

type cell struct {
	glyph glyph
	style style
}

// glyph is a rune, or an offset into the row's clusters, with flags.
type glyph uint32

const (
	glyphWide    glyph = 1 << 31
	glyphCluster glyph = 1 << 30
	glyphTail    glyph = 1 << 29 // the right half of a wide cell
	glyphValue         = glyphTail - 1
)

var spaces = bytes.Repeat([]byte{' '}, maxSize)

func (r *row) clear() {
	r.text, r.runs, r.last = r.text[:0], r.runs[:0], style{}
	r.width, r.wrapped, r.edited, r.stale = 0, false, false, false
}

// load makes the row a copy of l.
func (r *row) load(l line) {
	r.clear()
	r.line = line{append(r.text, l.text...), append(r.runs, l.runs...), l.width, l.wrapped}
	for _, st := range l.spans() {
		r.last = st
	}
}

// add appends whole cells to a packed row. The first must be unable to join the row's last.
func (r *row) add(text []byte, width int, st style) {
	if st != r.last {
		r.startRun(st)
	}
	r.text = append(r.text, text...)
	r.width += width
}

func (r *row) startRun(st style) {
	r.runs, r.last = appendRun(r.runs, len(r.text), st), st
}

// addApart is add for any cells.
func (r *row) addApart(text []byte, width int, st style) {
	if text[0] >= utf8.RuneSelf {
		if first, _ := utf8.DecodeRune(text); classOf(first).mayJoin(r.text) {
			r.startRun(st)
		}
	}
	r.add(text, width, st)
}

// packed returns the row in packed form.
func (r *row) packed() *line {
	if r.stale {
		r.pack()
	}
	return &r.line
}

func (r *row) pack() {
	text := r.text[:0]
	r.runs, r.last, r.stale = r.runs[:0], style{}, false
	for i := range r.cells {
		c := &r.cells[i]
		if c.glyph == glyphTail {
			continue
		}
		if c.style != r.last || c.glyph >= utf8.RuneSelf && classOf(r.base(c.glyph)).mayJoin(text) {
			r.runs, r.last = appendRun(r.runs, len(text), c.style), c.style
		}
		if c.glyph < utf8.RuneSelf {
			text = append(text, byte(c.glyph))
		} else {
			text = r.appendGlyph(text, c.glyph)
		}
	}
	r.text = text
}

// base returns a glyph's first rune.
func (r *row) base(g glyph) rune {
	if g&glyphCluster == 0 {
		return rune(g & glyphValue)
	}
	first, _ := utf8.DecodeRune(r.clusters[g&glyphValue+1:])
	return first
}

func (r *row) appendGlyph(dst []byte, g glyph) []byte {
	if g&glyphCluster == 0 {
		return utf8.AppendRune(dst, rune(g&glyphValue))
	}
	stored := r.clusters[g&glyphValue:]
	return append(dst, stored[1:1+stored[0]]...)
}

// unpack makes cells hold the row.
func (r *row) unpack() {
	// Overwritten clusters stay in the store until it is rebuilt here.
	if r.edited && len(r.clusters) <= 2*maxCluster*len(r.cells) {
		return
	}
	l := r.packed()
	r.cells, r.clusters, r.edited = slices.Grow(r.cells[:0], r.width)[:r.width], r.clusters[:0], true
	x := 0
	for text, st := range l.spans() {
		x = r.fill(x, text, st)
	}
}

// edit readies the row's first width cells to be changed.
func (r *row) edit(width int) {
	r.unpack()
	for ; r.width < width; r.width++ {
		r.cells = append(r.cells, cell{glyph: ' '})
	}
	r.stale = true
}

// fill stores text in the cells from x on, and returns the column after it.
func (r *row) fill(x int, text []byte, st style) int {
	cells := r.cells
	for i := 0; i < len(text); {
		if b := text[i]; b < utf8.RuneSelf && (i+1 == len(text) || text[i+1] < utf8.RuneSelf) {
			cells[x] = cell{glyph(b), st}
			i, x = i+1, x+1
			continue
		}
		base, n, width := nextCell(text[i:])
		g := glyph(base)
		if n > utf8.RuneLen(base) {
			g = glyphCluster | glyph(len(r.clusters))
			r.clusters = append(append(r.clusters, byte(n)), text[i:i+n]...)
		}
		if width == 2 {
			g |= glyphWide
			cells[x+1] = cell{glyphTail, st}
		}
		cells[x] = cell{g, st}
		i, x = i+n, x+width
	}
	return x
}

// split blanks a wide cell that lies across the left edge of column x.
func (r *row) split(x int) {
	if x < len(r.cells) && r.cells[x].glyph == glyphTail {
		r.cells[x-1].glyph, r.cells[x].glyph = ' ', ' '
	}
}

// write puts whole cells at column x.
func (r *row) write(x int, text []byte, width int, st style) {
	if x == 0 && width >= r.width {
		wrapped := r.wrapped
		r.clear()
		r.wrapped = wrapped
	}
	if !r.edited && x >= r.width {
		r.pad(x)
		r.addApart(text, width, st)
		return
	}
	r.edit(x + width)
	r.split(x)
	r.split(x + width)
	r.fill(x, text, st)
}

// pad extends the row with blanks to at least width columns.
func (r *row) pad(width int) {
	switch {
	case width <= r.width:
	case r.edited:
		r.edit(width)
	default:
		r.add(spaces[:width-r.width], width-r.width, style{})
	}
}

// truncate drops all from column x on.
func (r *row) truncate(x int) {
	switch {
	case x >= r.width:
	case x == 0:
		r.clear()
	default:
		r.edit(0)
		r.split(x)
		r.cells, r.width = r.cells[:x], x
	}
}

// erase blanks columns from to to-1.
func (r *row) erase(from, to int, blank style) {
	switch {
	case from >= to:
	case blank.isDefault() && to >= r.width && !r.wrapped:
		r.truncate(from)
	default:
		r.write(from, spaces[:to-from], to-from, blank)
	}
}

// insert opens n blank cells at x in a row of cols columns.
func (r *row) insert(x, n, cols int, blank style) {
	if x < r.width {
		r.edit(r.width + n)
		r.split(x)
		copy(r.cells[x+n:], r.cells[x:])
		r.fill(x, spaces[:n], blank)
		r.truncate(cols)
	}
	r.erase(x, x+n, blank)
}

// remove closes up n cells at x.
func (r *row) remove(x, n int) {
	if x+n >= r.width {
		r.truncate(x)
		return
	}
	r.edit(0)
	r.split(x)
	r.split(x + n)
	r.cells, r.width = slices.Delete(r.cells, x, x+n), r.width-n
}

// appendCell appends the text of the cell that covers column x, and returns
// its first column and style.
func (r *row) appendCell(dst []byte, x int) (text []byte, start int, st style) {
	if x >= r.width {
		return append(dst, ' '), x, style{}
	}
	r.unpack()
	if r.cells[x].glyph == glyphTail {
		x--
	}
	return r.appendGlyph(dst, r.cells[x].glyph), x, r.cells[x].style
}
