package screen

import (
	"encoding/binary"
	"iter"
)

// line is a row in packed form, the same on the screen and in history: its
// text as UTF-8, and the places where the style changes.
type line struct {
	text []byte
	// runs holds, for each change, a 16-bit offset into text, a byte with a bit for
	// each field of the style that is not zero, and those fields. A run always
	// starts a cell, so it also keeps apart neighbours that would read as one.
	runs    []byte
	width   int
	wrapped bool // it goes on in the next row; it is then full, or one short for a wide character
}

func appendRun(runs []byte, offset int, st style) []byte {
	runs = append(runs, byte(offset), byte(offset>>8), 0)
	at := len(runs) - 1
	if st.fg != 0 {
		runs[at] |= 1
		runs = binary.LittleEndian.AppendUint32(runs, uint32(st.fg))
	}
	if st.bg != 0 {
		runs[at] |= 2
		runs = binary.LittleEndian.AppendUint32(runs, uint32(st.bg))
	}
	if st.ul != 0 {
		runs[at] |= 4
		runs = binary.LittleEndian.AppendUint32(runs, uint32(st.ul))
	}
	if st.flags != 0 {
		runs[at] |= 8
		runs = binary.LittleEndian.AppendUint32(runs, st.flags)
	}
	return runs
}

func decodeRun(runs []byte) (offset int, st style, rest []byte) {
	present, rest := runs[2], runs[3:]
	field := func(bit byte) (v uint32) {
		if present&bit != 0 {
			v, rest = binary.LittleEndian.Uint32(rest), rest[4:]
		}
		return v
	}
	st = style{colour(field(1)), colour(field(2)), colour(field(4)), field(8)}
	return int(binary.LittleEndian.Uint16(runs)), st, rest
}

// spans yields the line's text in pieces of one style, none empty.
func (l line) spans() iter.Seq2[[]byte, style] {
	return func(yield func([]byte, style) bool) {
		var st style
		for start, runs := 0, l.runs; start < len(l.text); {
			end, next := len(l.text), style{}
			if len(runs) > 0 {
				end, next, runs = decodeRun(runs)
				end = min(end, len(l.text))
			}
			if end > start && !yield(l.text[start:end], st) {
				return
			}
			start, st = end, next
		}
	}
}

func trimBlanks(text []byte) []byte {
	n := len(text)
	for n > 0 && text[n-1] == ' ' {
		n--
	}
	return text[:n]
}

// trimmed returns the line less the trailing blanks that show nothing.
func (l line) trimmed() line {
	end := len(trimBlanks(l.text))
	if end == len(l.text) {
		return l
	}
	at := 0
	for text, st := range l.spans() {
		if at += len(text); !st.isDefault() {
			end = max(end, at)
		}
	}
	l.text, l.width = l.text[:end], l.width-(len(l.text)-end)
	return l
}

// content returns the line as part of a logical line: blanks at a soft wrap are text.
func (l line) content() line {
	if l.wrapped {
		return l
	}
	return l.trimmed()
}

// appendPlain appends the line's text, and a newline unless it wraps.
func (l *line) appendPlain(dst []byte) []byte {
	if l.wrapped {
		return append(dst, l.text...)
	}
	return append(append(dst, trimBlanks(l.text)...), '\n')
}

// appendStyled appends the line with SGR, and links if given. It starts from
// and ends at the default style.
func (l line) appendStyled(dst []byte, links *linkTable) []byte {
	var pen style
	for text, st := range l.spans() {
		dst = append(links.appendSwitch(dst, pen, st), text...)
		pen = st
	}
	return links.appendSwitch(dst, pen, style{})
}
