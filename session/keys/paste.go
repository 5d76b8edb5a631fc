package keys

import (
	"bytes"
	"strings"
	"time"
)

const (
	pasteSilence = 2 * time.Second
	pasteGap     = 20 * time.Millisecond // between the pieces of a paste on a slow line; a held key repeats more slowly
	mostTyped    = 64                    // bytes in one read
)

// A PasteWatch tells when the end of a bracketed paste is lost, so that the keyboard is not lost with it.
// Silence alone does not: the rest of a paste that a link held up must not be taken for keys.
type PasteWatch struct{ read, flowed time.Time }

// Abandoned takes each read from the terminal, and reports whether it is typing that follows an open paste.
func (w *PasteWatch) Abandoned(open bool, p []byte, now time.Time) bool {
	if len(p) == 0 {
		return false
	}
	ends := bytes.Contains(p, []byte(pasteEnd[2:])) || strings.HasSuffix(pasteEnd, string(p))
	if !open || ends || len(p) > mostTyped || now.Sub(w.read) < pasteGap {
		w.flowed = now
	}
	w.read = now
	return now.Sub(w.flowed) > pasteSilence
}
