package transcript

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// A Box is the reply that a person is typing.
type Box struct {
	text    []rune
	at      int
	pasting bool
	rest    string // the start of a character or sequence that the next keys finish
	lastKey string
}

// A Command is what a key asks for, other than an edit.
type Command int

// The commands.
const (
	Submit Command = iota
	Interrupt
)

// Empty reports whether nothing is typed.
func (b *Box) Empty() bool { return len(b.text) == 0 }

// Text returns what is typed.
func (b *Box) Text() string { return string(b.text) }

// Clear empties the box.
func (b *Box) Clear() { b.text, b.at = nil, 0 }

// Type edits the text with a terminal's input, and yields each command in it.
func (b *Box) Type(p []byte) iter.Seq[Command] {
	return func(yield func(Command) bool) {
		input := b.rest + string(p)
		for b.rest = ""; input != ""; {
			if b.unfinished(input) {
				b.rest = input
				return
			}
			key := input[:keyLength(input)]
			input = input[len(key):]
			if command, ok := b.press(key); ok && !yield(command) {
				return
			}
			b.lastKey = key
		}
	}
}

// unfinished reports whether input is only the start of a key. Outside a paste, Esc and Alt+[ are keys themselves.
func (b *Box) unfinished(input string) bool {
	const longest = 32
	params, sequence := strings.CutPrefix(input, "\x1b[")
	if sequence && len(params) < longest && strings.Trim(params, "0123456789;") == "" {
		return params != "" || b.pasting
	}
	return input == "\x1b" && b.pasting || !utf8.FullRuneInString(input)
}

func keyLength(input string) int {
	if len(input) < 2 || input[0] != ansi.ESC || input[1] == ansi.ESC {
		_, size := utf8.DecodeRuneInString(input)
		return size
	}
	if input[1] == '[' || input[1] == 'O' {
		if final := strings.IndexFunc(input[2:], func(r rune) bool { return '@' <= r && r <= '~' }); final >= 0 {
			return final + 3
		}
	}
	_, size := utf8.DecodeRuneInString(input[1:])
	return 1 + size
}

func (b *Box) press(key string) (Command, bool) {
	r, _ := utf8.DecodeRuneInString(key)
	switch {
	case key == ansi.BracketedPasteStart || key == ansi.BracketedPasteEnd:
		b.pasting = key == ansi.BracketedPasteStart
	case !unicode.IsControl(r) || key == "\t":
		b.insert(r)
	case b.pasting:
		if key == "\r" || key == "\n" && b.lastKey != "\r" {
			b.insert('\n')
		}
	case key == "\r":
		return Submit, true
	case key == "\x1b" || key == "\x03" && b.Empty():
		return Interrupt, true
	default:
		b.edit(key)
	}
	return 0, false
}

func (b *Box) edit(key string) {
	switch key {
	case "\n", "\x1b\r", "\x1b[13;2u", "\x1b[27;2;13~":
		b.insert('\n')
	case "\x7f", "\b":
		b.remove(b.at-1, b.at)
	case "\x1b[3~", "\x04":
		b.remove(b.at, b.at+1)
	case "\x17", "\x1b\x7f":
		b.remove(b.wordStart(), b.at)
	case "\x15":
		b.remove(0, b.at)
	case "\x0b":
		b.remove(b.at, len(b.text))
	case "\x03":
		b.Clear()
	case "\x1b[D", "\x1bOD", "\x02":
		b.at = max(b.at-1, 0)
	case "\x1b[C", "\x1bOC", "\x06":
		b.at = min(b.at+1, len(b.text))
	case "\x1bb", "\x1b[1;5D":
		b.at = b.wordStart()
	case "\x1b[H", "\x1bOH", "\x1b[1~", "\x01":
		b.at = 0
	case "\x1b[F", "\x1bOF", "\x1b[4~", "\x05":
		b.at = len(b.text)
	}
}

func (b *Box) insert(r rune) {
	b.text = slices.Insert(b.text, b.at, r)
	b.at++
}

func (b *Box) remove(from, to int) {
	b.at = max(from, 0)
	b.text = slices.Delete(b.text, b.at, min(to, len(b.text)))
}

func (b *Box) wordStart() int {
	before := strings.TrimRightFunc(string(b.text[:b.at]), unicode.IsSpace)
	return utf8.RuneCountInString(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) }))
}

// rows returns up to height rows of the text around the cursor, and where the cursor is in them.
func (b *Box) rows(width, height int) (rows []string, y, x int) {
	wrap := func(text []rune) []string {
		return strings.Split(ansi.Hardwrap(Clean(string(text)), width, true), "\n")
	}
	// No more of a long paste is wrapped than could show.
	from, to := max(b.at-width*height, 0), min(b.at+width*height, len(b.text))
	before := wrap(b.text[from:b.at])
	rows, y, x = wrap(b.text[from:to]), len(before)-1, ansi.StringWidth(before[len(before)-1])
	top := max(y+1-height, 0)
	return rows[top:min(top+height, len(rows))], y - top, x
}
