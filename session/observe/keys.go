package observe

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"strings"

	"roost/session/keys"
)

type keyKind int

const (
	noKey keyKind = iota // the terminal's own answers and reports
	otherKey
	enterKey
	interruptKey
)

const (
	esc         = "\x1b"
	ctrlC       = "\x03"
	pasteStart  = "\x1b[200~"
	pasteEnd    = "\x1b[201~"
	maxSequence = 4096
)

// A keyReader sorts what a terminal sends into kinds of key.
type keyReader struct {
	interrupt       []string
	lineFeedSubmits bool // as at a shell; in an input box it starts a new line

	pasting bool
	partial []byte // a sequence that the last read ended within
}

func (k *keyReader) read(input []byte) iter.Seq[keyKind] {
	return func(yield func(keyKind) bool) {
		data := input
		if len(k.partial) > 0 {
			k.partial = append(k.partial, input...)
			data, k.partial = k.partial, k.partial[:0]
		}
		for len(data) > 0 {
			kind, n := k.next(data)
			if n == 0 {
				if len(data) < maxSequence {
					k.partial = append(k.partial, data...)
				}
				return
			}
			if data = data[n:]; kind != noKey && !yield(kind) {
				return
			}
		}
	}
}

// next returns the first key in data and its length, or 0 if it is unfinished.
func (k *keyReader) next(data []byte) (keyKind, int) {
	if k.pasting {
		if i := bytes.Index(data, []byte(pasteEnd)); i >= 0 {
			k.pasting = false
			return otherKey, i + len(pasteEnd)
		}
		return otherKey, max(0, len(data)-len(pasteEnd)+1)
	}
	for _, key := range k.interrupt {
		if len(key) > 1 && bytes.HasPrefix(data, []byte(key)) {
			return interruptKey, len(key)
		}
	}
	if data[0] != esc[0] || len(data) == 1 || data[1] == esc[0] {
		return k.plain(string(data[:1])), 1
	}
	switch {
	case data[1] == '[':
		return k.csi(data)
	case bytes.HasPrefix(data, []byte("\x1bOM")): // the keypad's Enter
		return enterKey, 3
	case len(data) > 2 && strings.IndexByte("]P_", data[1]) >= 0:
		// An answer in a control string. Alone, the same two bytes are an Alt key.
		end := bytes.IndexAny(data[2:], "\a\x1b") + 2
		if end >= 2 && data[end] == '\a' {
			return noKey, end + 1
		}
		if end < 2 || end+1 == len(data) {
			return noKey, 0
		}
		return noKey, end + 2
	}
	return otherKey, 2
}

// plain sorts a key by its legacy encoding.
func (k *keyReader) plain(key string) keyKind {
	switch {
	case key == ctrlC || slices.Contains(k.interrupt, key):
		return interruptKey
	case key == "\r" || key == "\n" && k.lineFeedSubmits:
		return enterKey
	}
	return otherKey
}

func (k *keyReader) csi(data []byte) (keyKind, int) {
	end := 2
	for end < len(data) && ' ' <= data[end] && data[end] <= '?' {
		end++
	}
	if end == len(data) {
		return noKey, 0
	}
	params, final, n := string(data[2:end]), data[end], end+1
	const motion = 32
	switch key, down, coded := keys.Decode(data[:n]); {
	case string(data[:n]) == pasteStart:
		k.pasting = true
	case final == 'M' && params == "": // a legacy mouse report
		if len(data) < n+3 {
			return noKey, 0
		}
		if (data[n]-' ')&motion != 0 {
			return noKey, n + 3
		}
		n += 3
	case strings.HasPrefix(params, "<"):
		first, _, _ := strings.Cut(params[1:], ";")
		if button, _ := strconv.Atoi(first); button&motion != 0 {
			return noKey, n
		}
	case strings.ContainsAny(params, "?>=$") || strings.IndexByte("IORcnt", final) >= 0 || coded && !down:
		return noKey, n
	case coded:
		return k.plain(key.Bytes(false)), n
	}
	return otherKey, n
}
