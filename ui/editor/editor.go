// Package editor is a multi-line text box with readline's keys.
//
// It keeps text exactly as given, tabs included, and lays out only the lines near the cursor, so a
// 1 MiB paste is whole and stays quick. The bubbles textarea rewrites tabs and drops lines past 10,000.
package editor

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// A Box holds text and a cursor. The zero value is empty.
type Box struct {
	text string
	at   int // the cursor, as an offset in text
}

// Text returns what the box holds.
func (b *Box) Text() string { return b.text }

// Empty reports whether the box holds nothing.
func (b *Box) Empty() bool { return b.text == "" }

// Set replaces the text, and puts the cursor at its end.
func (b *Box) Set(text string) {
	*b = Box{}
	b.Insert(text)
}

// Take empties the box and returns what it held.
func (b *Box) Take() string {
	text := b.text
	*b = Box{}
	return text
}

// Insert adds text at the cursor. Line ends become "\n", and controls other than tab go.
func (b *Box) Insert(text string) {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	b.text = b.text[:b.at] + text + b.text[b.at:]
	b.at += len(text)
}

// Press applies an editing key, or types the key's text.
func (b *Box) Press(key tea.KeyPressMsg) {
	switch key.Keystroke() {
	case "left", "ctrl+b":
		b.at = b.before()
	case "right":
		b.at = b.after()
	case "alt+left", "ctrl+left", "alt+b":
		b.at = b.wordBefore()
	case "alt+right", "ctrl+right", "alt+f":
		b.at = b.wordAfter()
	case "home", "ctrl+a":
		b.at = b.lineStart(b.at)
	case "end", "ctrl+e":
		b.at = b.lineEnd(b.at)
	case "backspace", "shift+backspace", "ctrl+h":
		b.remove(b.before(), b.at)
	case "delete", "ctrl+d":
		b.remove(b.at, b.after())
	case "alt+backspace", "ctrl+backspace", "ctrl+w":
		b.remove(b.wordBefore(), b.at)
	case "alt+d":
		b.remove(b.at, b.wordAfter())
	case "ctrl+u":
		b.remove(min(b.lineStart(b.at), b.before()), b.at)
	case "ctrl+k":
		b.remove(b.at, max(b.lineEnd(b.at), b.after()))
	default:
		b.Insert(key.Text)
	}
}

func (b *Box) remove(from, to int) {
	b.text, b.at = b.text[:from]+b.text[to:], from
}

func (b *Box) lineStart(at int) int { return strings.LastIndexByte(b.text[:at], '\n') + 1 }

func (b *Box) lineEnd(at int) int {
	if i := strings.IndexByte(b.text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(b.text)
}

func (b *Box) after() int {
	cluster, _ := first(b.text[b.at:])
	return b.at + len(cluster)
}

func (b *Box) before() int {
	if b.at == 0 {
		return 0
	}
	// Graphemes can only be told apart going forwards.
	for at := b.lineStart(b.at - 1); ; {
		cluster, _ := first(b.text[at:])
		if at+len(cluster) >= b.at {
			return at
		}
		at += len(cluster)
	}
}

func inWord(r rune) bool { return !unicode.IsSpace(r) }

func (b *Box) wordBefore() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(b.text[:b.at], unicode.IsSpace), inWord))
}

func (b *Box) wordAfter() int {
	return len(b.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(b.text[b.at:], unicode.IsSpace), inWord))
}

const tabWidth = 4

// first returns the first grapheme of text, and its width.
func first(text string) (string, int) {
	switch {
	case text == "":
		return "", 0
	case text[0] == '\t':
		return "\t", tabWidth
	case text[0] < 0x80 && (len(text) == 1 || text[1] < 0x80):
		return text[:1], 1
	}
	return ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
}
