package screen

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
)

const (
	chunkSize  = 16 << 10
	maxSpare   = 4
	headerSize = 7 // the 16-bit width and lengths of text and runs, then wrapped
	// History may take this much for each line of its limit, which bounds endless lines.
	bytesPerLine = 512
	maxScrolled  = 8 << 20
)

// history holds the rows that have scrolled off, packed end to end in chunks.
// Its limit counts logical lines, so that narrowing the screen loses none.
// A push only ever drops whole chunks; trim makes the limit exact before a read.
type history struct {
	limit  int
	chunks []chunk
	spare  [][]byte // the data of dropped chunks
	tally
	lastAt int  // where the newest row starts in the last chunk
	open   bool // the newest row wraps
}

type tally struct{ rows, lines, size int }

type chunk struct {
	data  []byte
	start int // rows before this offset have been trimmed
	tally
}

func (t *tally) count(l *line, sign int) {
	t.rows += sign
	t.size += sign * l.storedSize()
	if !l.wrapped {
		t.lines += sign
	}
}

func (l *line) storedSize() int { return headerSize + len(l.text) + len(l.runs) }

func decodeLine(data []byte) line {
	text := headerSize + int(binary.LittleEndian.Uint16(data[2:]))
	runs := text + int(binary.LittleEndian.Uint16(data[4:]))
	return line{data[headerSize:text], data[text:runs], int(binary.LittleEndian.Uint16(data)), data[6] != 0}
}

func (h *history) push(l *line) {
	size := l.storedSize()
	if n := len(h.chunks); n == 0 || len(h.chunks[n-1].data)+size > cap(h.chunks[n-1].data) {
		h.grow(size)
	}
	c := &h.chunks[len(h.chunks)-1]
	h.lastAt, h.open = len(c.data), l.wrapped
	c.data = c.data[:h.lastAt+size]
	data := c.data[h.lastAt:]
	binary.LittleEndian.PutUint16(data, uint16(l.width))
	binary.LittleEndian.PutUint16(data[2:], uint16(len(l.text)))
	binary.LittleEndian.PutUint16(data[4:], uint16(len(l.runs)))
	if data[6] = 0; l.wrapped {
		data[6] = 1
	}
	copy(data[headerSize:], l.text)
	if len(l.runs) > 0 {
		copy(data[headerSize+len(l.text):], l.runs)
	}
	c.count(l, 1)
	h.count(l, 1)
}

// grow adds a chunk with room for size bytes, reusing one that has expired.
func (h *history) grow(size int) {
	for len(h.chunks) > 0 && (h.lines-h.chunks[0].lines > h.limit || (h.size-h.chunks[0].size)/bytesPerLine > h.limit) {
		h.dropChunk()
	}
	var data []byte
	if n := len(h.spare); n > 0 {
		data = h.spare[n-1]
		h.spare = slices.Delete(h.spare, n-1, n)
	}
	if cap(data) < size {
		data = make([]byte, 0, max(size, chunkSize))
	}
	h.chunks = append(h.chunks, chunk{data: data[:0]})
}

func (h *history) dropChunk() {
	c := h.chunks[0]
	h.chunks = slices.Delete(h.chunks, 0, 1)
	h.tally = tally{h.rows - c.rows, h.lines - c.lines, h.size - c.size}
	h.open = h.open && h.rows > 0
	if len(h.spare) < maxSpare {
		h.spare = append(h.spare, c.data)
	}
}

// trim drops the rows beyond the limit, and returns how many are left.
func (h *history) trim() int {
	for h.rows > 0 && (h.lines > h.limit || h.lines == h.limit && h.open) {
		c := &h.chunks[0]
		l := decodeLine(c.data[c.start:])
		c.start += l.storedSize()
		c.count(&l, -1)
		if h.count(&l, -1); c.rows == 0 {
			h.dropChunk()
		}
	}
	return h.rows
}

// from yields the rows from the nth oldest on.
func (h *history) from(n int) iter.Seq[line] {
	return func(yield func(line) bool) {
		skip := n
		for _, c := range h.chunks {
			if skip >= c.rows {
				skip -= c.rows
				continue
			}
			for at := c.start; at < len(c.data); {
				l := decodeLine(c.data[at:])
				if at += l.storedSize(); skip > 0 {
					skip--
				} else if !yield(l) {
					return
				}
			}
		}
	}
}

// truncate keeps the n oldest rows.
func (h *history) truncate(n int) {
	for len(h.chunks) > 0 {
		c := h.chunks[len(h.chunks)-1]
		h.chunks = slices.Delete(h.chunks, len(h.chunks)-1, len(h.chunks))
		h.tally = tally{h.rows - c.rows, h.lines - c.lines, h.size - c.size}
		if h.open = false; h.rows >= n {
			continue
		}
		kept := chunk{data: c.data[:c.start], start: c.start}
		for h.rows < n {
			h.lastAt = len(kept.data)
			l := decodeLine(c.data[h.lastAt:])
			kept.data, h.open = c.data[:h.lastAt+l.storedSize()], l.wrapped
			kept.count(&l, 1)
			h.count(&l, 1)
		}
		h.chunks = append(h.chunks, kept)
		return
	}
}

// endLine makes the newest row the end of its line.
func (h *history) endLine() {
	if h.open {
		c := &h.chunks[len(h.chunks)-1]
		c.data[h.lastAt+headerSize-1], h.open = 0, false
		c.lines++
		h.lines++
	}
}

// scrollLog collects the plain text that enters history.
type scrollLog struct {
	on   bool
	text []byte
	open bool // the last text added did not end its line
	// repeat is text that a resize brought back to the screen, not to be logged twice.
	repeat []byte
}

func (g *scrollLog) add(l *line) {
	if !g.on {
		return
	}
	if len(g.text) > maxScrolled {
		g.text = slices.Delete(g.text, 0, maxScrolled/2)
	}
	start := len(g.text)
	g.text = l.appendPlain(g.text)
	if len(g.repeat) > 0 {
		added := g.text[start:]
		n := min(len(added), len(g.repeat))
		if bytes.Equal(added[:n], g.repeat[:n]) {
			g.text, g.repeat = slices.Delete(g.text, start, start+n), g.repeat[n:]
		} else {
			g.repeat = nil
		}
	}
	if len(g.text) > start {
		g.open = l.wrapped
	}
}

func (s *Screen) archive(r *row) {
	l := r.packed()
	s.history.push(l)
	s.scrolled.add(l)
}

func (s *Screen) endHistoryLine() {
	s.history.endLine()
	if s.scrolled.open {
		s.scrolled.add(&line{})
	}
}

// KeepScrolled turns on or off the collecting of text for TakeScrolled.
func (s *Screen) KeepScrolled(on bool) {
	if on != s.scrolled.on {
		s.scrolled = scrollLog{on: on}
	}
}

// TakeScrolled appends the plain text of the lines that entered history since
// the last take, with "\n" after each and none at a soft wrap. At most 8 MiB waits.
func (s *Screen) TakeScrolled(dst []byte) []byte {
	dst = append(dst, s.scrolled.text...)
	if s.scrolled.text = s.scrolled.text[:0]; cap(s.scrolled.text) > 1<<20 {
		s.scrolled.text = nil
	}
	return dst
}
