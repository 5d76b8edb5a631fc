package screen

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// charset is the final byte that designated a character set; 0 is ASCII.
type charset byte

const (
	decGraphics charset = '0'
	british     charset = 'A'
)

var decGlyphs = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

func (cs charset) translate(r rune) rune {
	switch {
	case cs == decGraphics && r >= '`' && r <= '~':
		return decGlyphs[r-'`']
	case cs == british && r == '#':
		return '£'
	}
	return r
}

func (c *cursor) charset() charset { return c.charsets[c.shift&3] }

// print draws one rune. It defines what printRun must do.
func (s *Screen) print(r rune) {
	r = s.cursor.charset().translate(r)
	c := classOf(r)
	if c&classIgnored != 0 || s.join(r, c) || c.width() == 0 {
		return
	}
	var buf [utf8.UTFMax]byte
	s.put(utf8.AppendRune(buf[:0], r), c.width(), s.cursor.pen)
}

// join adds r to the cell left of the cursor, if it belongs there.
func (s *Screen) join(r rune, c class) bool {
	row, x := s.row(), s.cursor.x
	if x == 0 || r < utf8.RuneSelf || !row.edited && x >= row.width && !c.mayJoin(row.text) {
		return false
	}
	var buf [maxCluster + utf8.UTFMax]byte
	cluster, start, st := row.appendCell(buf[:0], x-1)
	if !c.joins(cluster) {
		return false
	}
	_, _, before := nextCell(cluster)
	if cluster = utf8.AppendRune(cluster, r); len(cluster) > maxCluster {
		return true
	}
	if _, _, width := nextCell(cluster); width == before {
		row.write(start, cluster, width, st)
	} else {
		s.cursor.x = start
		s.put(cluster, width, st)
	}
	return true
}

// put draws one cell at the cursor and moves on.
func (s *Screen) put(cluster []byte, width int, st style) {
	if s.cursor.x+width > s.cols {
		if s.modes.noWrap {
			s.cursor.x = s.cols - width
		} else {
			s.wrap()
		}
	}
	if s.modes.insert {
		s.row().insert(s.cursor.x, width, s.cols, style{})
	}
	s.row().write(s.cursor.x, cluster, width, st)
	s.cursor.x += width
}

func (s *Screen) wrap() {
	r := s.row()
	r.truncate(s.cursor.x)
	r.pad(s.cursor.x)
	// Below the region, the last row has no next to go on in.
	r.wrapped = s.cursor.y < s.rows-1 || s.bottom == s.rows
	s.cursor.x = 0
	s.index()
}

// repeat is REP: it draws the cell left of the cursor n more times, a screenful at most.
func (s *Screen) repeat(n int) {
	if s.cursor.x == 0 {
		return
	}
	var buf [maxCluster]byte
	cluster, _, _ := s.row().appendCell(buf[:0], s.cursor.x-1)
	_, _, width := nextCell(cluster)
	for range min(n, s.cols*s.rows) {
		s.put(cluster, width, s.cursor.pen)
	}
}

// printRun draws the ordinary text at the start of p, as far as the row's end,
// and returns its length. It is the same as print for each rune.
func (s *Screen) printRun(p []byte) int {
	c := &s.cursor
	if s.modes.insert || c.charset() != 0 {
		return 0
	}
	room := s.cols - c.x
	n := asciiRun(p, room)
	width := n
	if n < len(p) && p[n] >= utf8.RuneSelf {
		n, width = mixedRun(p, n, room)
	}
	if n == 0 {
		return 0
	}
	if r := s.row(); !r.edited && r.width == c.x {
		r.add(p[:n], width, c.pen)
	} else {
		r.write(c.x, p[:n], width, c.pen)
	}
	c.x += width
	return n
}

// notASCII has the top bit set in the first byte of v, from its low end, that
// is not printable ASCII, and in none before it.
func notASCII(v uint64) uint64 {
	const ones = 0x0101010101010101
	return (v | (v - ' '*ones) | (v + ones)) & (0x80 * ones)
}

// asciiRun counts the printable ASCII at the start of p, up to limit.
func asciiRun(p []byte, limit int) int {
	n := 0
	for ; n+8 <= len(p) && n < limit; n += 8 {
		if stop := notASCII(binary.LittleEndian.Uint64(p[n : n+8])); stop != 0 {
			return min(n+bits.TrailingZeros64(stop)/8, limit)
		}
	}
	for n < limit && n < len(p) && p[n] >= ' ' && p[n] < del {
		n++
	}
	return min(n, limit)
}

// mixedRun extends a run of n ASCII bytes over all text that fits in room columns
// and needs no look at the cell before it. It stops at a rune not yet classified.
func mixedRun(p []byte, n, room int) (length, width int) {
	const special = classSkinTone | classFlagHalf | classEmojiMark | classIgnored
	width = n
	markable := n > 0 // a second mark is left to print, which bounds a cell's size
	for n+utf8.UTFMax <= len(p) {
		v := binary.LittleEndian.Uint32(p[n : n+4])
		var r rune
		var size int
		switch {
		case v&0x80 == 0:
			if byte(v)-' ' >= del-' ' || width == room {
				return n, width
			}
			n, width, markable = n+1, width+1, true
			continue
		case v&0xc0c0f0 == 0x8080e0:
			r, size = rune(v&0x0f<<12|v>>2&0xfc0|v>>16&0x3f), 3
			if r < 0x800 {
				return n, width
			}
		case v&0xc0e0 == 0x80c0 && v&0x1e != 0:
			r, size = rune(v&0x1f<<6|v>>8&0x3f), 2
		default:
			if r, size = utf8.DecodeRune(p[n:]); size == 1 {
				return n, width
			}
		}
		c := cachedClass(r) // never known for a surrogate
		w := c.width()
		if c&(special|classKnown) != classKnown || width+w > room || w == 0 && !markable || n == 0 && c&classPictograph != 0 {
			break
		}
		n, width, markable = n+size, width+w, w > 0
	}
	return n, width
}
