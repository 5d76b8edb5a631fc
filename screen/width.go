package screen

import (
	"bytes"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// class is what printing needs to know of a rune: its width in the low bits, and flags.
type class uint8

const (
	classWidth      class = 3
	classPictograph class = 1 << 2 // joins another after a ZWJ
	classSkinTone   class = 1 << 3
	classFlagHalf   class = 1 << 4
	classEmojiMark  class = 1 << 5 // ZWJ and VS16, which change more than their own cell's text
	classIgnored    class = 1 << 6
	classKnown      class = 1 << 7

	zwj        = "\u200d"
	vs16       = '\ufe0f'
	maxCluster = 40 // bytes in a cell; the longest emoji has 35
)

// classes remembers classify's results, four to a word. It costs nothing at
// start, and only the pages for scripts in use are ever touched.
var classes [(unicode.MaxRune + 1) / 4]atomic.Uint32

func cachedClass(r rune) class { return class(classes[r>>2].Load() >> (r & 3 * 8)) }

func classOf(r rune) class {
	if c := cachedClass(r); c != 0 {
		return c
	}
	c := classify(r) | classKnown
	classes[r>>2].Or(uint32(c) << (r & 3 * 8))
	return c
}

func classify(r rune) class {
	width := class(displaywidth.Rune(r))
	switch {
	case isUnsafe(r):
		return classIgnored
	case r == '\u200d' || r == vs16:
		return classEmojiMark
	case r == '\u00ad': // terminals show the soft hyphen
		return 1
	case r >= 0x1160 && r <= 0x11ff: // the vowel and tail of a decomposed Hangul syllable
		return 0
	case r >= 0x1f3fb && r <= 0x1f3ff:
		return 2 | classSkinTone
	case r >= 0x1f1e6 && r <= 0x1f1ff:
		return 2 | classFlagHalf
	case width > 0 && !unicode.IsMark(r) && !unicode.IsLetter(r) && displaywidth.String("👩"+zwj+string(r)) == 2:
		return width | classPictograph
	}
	return width
}

// isUnsafe reports a control or direction override, which could disguise text shown elsewhere.
func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

func (c class) width() int { return int(c & classWidth) }

// mayJoin is a cheap test that is true whenever joins is, given any text that ends in the cell.
func (c class) mayJoin(text []byte) bool {
	return c.width() == 0 || c&(classSkinTone|classFlagHalf) != 0 ||
		c&classPictograph != 0 && bytes.HasSuffix(text, []byte(zwj))
}

// joins reports whether a rune of this class belongs in the cell that holds cluster.
func (c class) joins(cluster []byte) bool {
	if c.width() == 0 {
		return true
	}
	if !c.mayJoin(cluster) || len(cluster)+utf8.UTFMax > maxCluster {
		return false
	}
	base, size := utf8.DecodeRune(cluster)
	if c&classFlagHalf != 0 {
		return size == len(cluster) && classOf(base)&classFlagHalf != 0
	}
	return classOf(base)&classPictograph != 0
}

// nextCell returns the first cell of text: its first rune, length in bytes and width.
func nextCell(text []byte) (base rune, n, width int) {
	base, first := utf8.DecodeRune(text)
	n, width = first, classOf(base).width()
	for n < len(text) && text[n] >= utf8.RuneSelf {
		r, size := utf8.DecodeRune(text[n:])
		if !classOf(r).joins(text[:n]) {
			break
		}
		if r == vs16 && n == first {
			width = 2
		}
		n += size
	}
	return base, n, width
}

// fit returns the length and width of the whole cells of text that fit in room columns.
func fit(text []byte, room int) (n, width int) {
	for n < len(text) {
		// The last of a run of ASCII may carry a mark.
		if run := asciiRun(text[n:], room-width) - 1; run > 0 {
			n, width = n+run, width+run
		}
		_, size, w := nextCell(text[n:])
		if width+w > room {
			break
		}
		n, width = n+size, width+w
	}
	return n, width
}
