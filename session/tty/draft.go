package tty

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"roost/screen"
)

// maxDraft is how many of a draft's last bytes are enough to know it by.
const maxDraft = 256

// A draft follows what a person has typed and not sent, for a profile that does not
// say where its input box is. It counts only while the screen shows it before the cursor.
type draft struct {
	text []byte
	last string // the last reply, which an interrupt may put back

	shown  bool
	looked time.Time // the change of the screen that shown is about
}

func (d *draft) typed(p []byte) {
	text := p[max(len(p)-maxDraft, 0):]
	if bytes.IndexByte(text, 0x1b) >= 0 {
		text = []byte(ansi.Strip(string(text)))
	}
	for _, c := range text {
		switch {
		case c == '\r' || c == '\n':
			d.text, d.last = d.text[:0], string(d.text)
		case c == 0x7f || c == '\b':
			_, size := utf8.DecodeLastRune(d.text)
			d.text = d.text[:len(d.text)-size]
		case c == 0x15: // Ctrl+U
			d.text = d.text[:0]
		case c >= ' ':
			d.text = append(d.text, c)
		}
	}
	if len(d.text) > 2*maxDraft {
		d.text = bytes.Clone(d.text[len(d.text)-maxDraft:])
	}
	if interrupt := len(p) == 1 && (p[0] == 0x1b || p[0] == 0x03); interrupt && len(d.text) == 0 {
		d.text = append(d.text, d.last...)
	}
}

func (d *draft) submitted(text string) {
	d.text, d.last = d.text[:0], text[max(len(text)-maxDraft, 0):]
}

// shows looks again only when the screen's text has changed: it is asked on the way of every key.
func (d *draft) shows(s *screen.Screen, changed time.Time) bool {
	if len(d.text) == 0 {
		d.shown = false
	} else if !changed.Equal(d.looked) {
		d.shown, d.looked = d.beforeCursor(s), changed
	}
	return d.shown
}

func (d *draft) beforeCursor(s *screen.Screen) bool {
	x, y, _ := s.Cursor()
	var line strings.Builder
	for i := range x {
		line.WriteString(s.Cell(i, y).Text)
	}
	before, end := squeeze(line.String()), ending(string(d.text))
	continued := y > 0 && s.Wrapped(y-1) && strings.HasSuffix(end, before)
	return end != "" && (strings.HasSuffix(before, end) || continued)
}

// squeeze drops the spaces, line breaks and frames that wrapping puts into text.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r == 0xa0 || 0x2500 <= r && r <= 0x259f || r == utf8.RuneError {
			return -1
		}
		return r
	}, text)
}

// ending returns the last few characters of text, squeezed.
func ending(text string) string {
	runes := []rune(squeeze(text[max(len(text)-maxDraft, 0):]))
	return string(runes[max(len(runes)-16, 0):])
}
