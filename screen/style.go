package screen

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// colour is 0 for the default, else a kind and a palette index or RGB value.
type colour uint32

const (
	basicColour   colour = 1 << 24 // SGR 30-37 and 90-97, which terminals may brighten when bold
	indexedColour colour = 2 << 24
	rgbColour     colour = 3 << 24
	colourKind    colour = 3 << 24
)

// style is how a cell is drawn. It is held by value, since true colour would
// overflow any table of styles. The zero style is the default.
type style struct {
	fg, bg, ul colour
	flags      uint32
}

const (
	bold = 1 << iota
	faint
	italic
	blink
	inverse
	hidden
	strike
	overline

	underlineShift = 8
	underlineMask  = 7 << underlineShift
	linkShift      = 11
	attributeMask  = 1<<linkShift - 1
)

// flagCodes holds the SGR code of each flag, by bit.
var flagCodes = [...]int{1, 2, 3, 5, 7, 8, 9, 53}

func (st style) isDefault() bool { return uint32(st.fg|st.bg|st.ul)|st.flags == 0 }

func (st style) link() uint32 { return st.flags >> linkShift }

func (st style) withLink(id uint32) style {
	st.flags = st.flags&attributeMask | id<<linkShift
	return st
}

// blank is the style that erasing leaves: the background alone.
func (st style) blank() style { return style{bg: st.bg} }

func (st *style) setUnderline(kind int) {
	st.flags = st.flags&^underlineMask | uint32(kind)<<underlineShift
}

// apply carries out an SGR sequence.
func (st *style) apply(c *csi) {
	for i := 0; i < c.count; i++ {
		switch n := c.params[i]; n {
		case 0:
			*st = style{flags: st.flags &^ attributeMask}
		case 38:
			i = st.fg.parse(c, i)
		case 48:
			i = st.bg.parse(c, i)
		case 58:
			i = st.ul.parse(c, i)
		case 4:
			st.setUnderline(1)
			if c.isSub(i+1) && c.params[i+1] <= 5 {
				st.setUnderline(int(c.params[i+1]))
			}
		default:
			st.applyCode(n)
		}
		for c.isSub(i + 1) {
			i++
		}
	}
}

func (st *style) applyCode(n uint16) {
	switch n {
	case 1:
		st.flags |= bold
	case 2:
		st.flags |= faint
	case 3:
		st.flags |= italic
	case 5, 6:
		st.flags |= blink
	case 7:
		st.flags |= inverse
	case 8:
		st.flags |= hidden
	case 9:
		st.flags |= strike
	case 21:
		st.setUnderline(2)
	case 22:
		st.flags &^= bold | faint
	case 23:
		st.flags &^= italic
	case 24:
		st.setUnderline(0)
	case 25:
		st.flags &^= blink
	case 27:
		st.flags &^= inverse
	case 28:
		st.flags &^= hidden
	case 29:
		st.flags &^= strike
	case 30, 31, 32, 33, 34, 35, 36, 37:
		st.fg = basicColour | colour(n-30)
	case 39:
		st.fg = 0
	case 40, 41, 42, 43, 44, 45, 46, 47:
		st.bg = basicColour | colour(n-40)
	case 49:
		st.bg = 0
	case 53:
		st.flags |= overline
	case 55:
		st.flags &^= overline
	case 59:
		st.ul = 0
	case 90, 91, 92, 93, 94, 95, 96, 97:
		st.fg = basicColour | colour(n-90+8)
	case 100, 101, 102, 103, 104, 105, 106, 107:
		st.bg = basicColour | colour(n-100+8)
	}
}

// parse reads the colour that follows parameter i, and returns the last parameter it used.
func (col *colour) parse(c *csi, i int) int {
	args := c.params[i+1 : c.count]
	switch {
	case len(args) >= 4 && args[0] == 2:
		if c.isSub(i+1) && c.isSub(i+5) { // 38:2:space:r:g:b
			args = args[1:]
		}
		*col = rgbColour | colour(args[1]&255)<<16 | colour(args[2]&255)<<8 | colour(args[3]&255)
		return i + 4
	case len(args) >= 2 && args[0] == 5:
		*col = indexedColour | colour(args[1]&255)
		return i + 2
	case c.isSub(i + 1):
		return i
	}
	return c.count
}

// appendSGR appends the sequence that selects st from any other style.
func (st style) appendSGR(dst []byte) []byte {
	dst = append(dst, "\x1b[0"...)
	if st.flags&attributeMask != 0 {
		for bit, code := range flagCodes {
			if st.flags&(1<<bit) != 0 {
				dst = appendParam(dst, code)
			}
		}
		switch kind := st.flags & underlineMask >> underlineShift; {
		case kind == 1:
			dst = append(dst, ";4"...)
		case kind > 1:
			dst = append(dst, ';', '4', ':', '0'+byte(kind))
		}
	}
	dst = st.fg.appendParams(dst, 30)
	dst = st.bg.appendParams(dst, 40)
	dst = st.ul.appendParams(dst, 50)
	return append(dst, 'm')
}

func (col colour) appendParams(dst []byte, base int) []byte {
	low := int(col & 255)
	switch col & colourKind {
	case basicColour:
		return appendParam(dst, base+low%8+low/8*60)
	case indexedColour:
		return appendParam(append(appendParam(dst, base+8), ";5"...), low)
	case rgbColour:
		dst = append(appendParam(dst, base+8), ";2"...)
		return appendParam(appendParam(appendParam(dst, int(col>>16&255)), int(col>>8&255)), low)
	}
	return dst
}

// appendParam appends ";n" for n below 1,000, at a third of strconv's cost.
func appendParam(dst []byte, n int) []byte {
	switch {
	case n < 10:
		return append(dst, ';', '0'+byte(n))
	case n < 100:
		return append(dst, ';', '0'+byte(n/10), '0'+byte(n%10))
	}
	return append(dst, ';', '0'+byte(n/100), '0'+byte(n/10%10), '0'+byte(n%10))
}

// appendCSI appends CSI, prefix, n and suffix.
func appendCSI(dst []byte, prefix string, n int, suffix string) []byte {
	dst = append(append(dst, "\x1b["...), prefix...)
	return append(strconv.AppendInt(dst, int64(n), 10), suffix...)
}

// appendOSC appends an OSC. It ends in BEL, which more terminals know than ST.
func appendOSC(dst []byte, head, text string) []byte {
	return append(append(append(append(dst, "\x1b]"...), head...), text...), bel)
}

// applyCommon applies a reset or a lone RGB colour, the bulk of all SGR, without
// the general parser. p follows CSI. It returns the sequence's length, or 0 for any other.
func (st *style) applyCommon(p []byte) int {
	if len(p) < len("38;2;255;255;255m") {
		return 0
	}
	head := binary.LittleEndian.Uint64(p)
	if uint16(head) == '0'|'m'<<8 {
		*st = style{flags: st.flags &^ attributeMask}
		return 2
	}
	if uint32(head>>8) != '8'|';'<<8|'2'<<16|';'<<24 || p[0] != '3' && p[0] != '4' {
		return 0
	}
	red, i := shortNumber(p, 5, ';')
	green, i := shortNumber(p, i, ';')
	blue, i := shortNumber(p, i, 'm')
	if i == 0 {
		return 0
	}
	if col := rgbColour | red<<16 | green<<8 | blue; p[0] == '3' {
		st.fg = col
	} else {
		st.bg = col
	}
	return i
}

// shortNumber reads up to three digits and then end at p[i:], and returns their low
// byte and the next index. That is 0 if they are not there, or if i is 0. No
// branch depends on the number of digits, which a processor cannot predict.
func shortNumber(p []byte, i int, end byte) (colour, int) {
	v := binary.LittleEndian.Uint32(p[i:]) ^ 0x30303030
	width := bits.TrailingZeros32((v|(v+0x76767676))&0x80808080) &^ 7 // of the digits, in bits
	if i == 0 || width == 32 || byte(v>>(width&31)) != end^0x30 {
		return 0, 0
	}
	v = uint32(uint64(v) << ((32 - width) & 63))
	return colour(v>>8&15*100+v>>16&15*10+v>>24) & 255, i + width/8 + 1
}
