package signals

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Inert returns text as one safe line: no controls, escape sequences,
// direction overrides or invisible characters, and single spaces between
// words. Text of more than limit characters is cut and ends in an ellipsis.
func Inert(text string, limit int) string {
	if limit <= 0 {
		return ""
	}
	out := make([]rune, 0, 128)
	for text != "" && len(out) <= limit+1 {
		r, size := utf8.DecodeRuneInString(text)
		text = text[size:]
		switch {
		case r == '\x1b':
			text = afterSequence(text)
		case unicode.IsSpace(r):
			if len(out) > 0 && out[len(out)-1] != ' ' {
				out = append(out, ' ')
			}
		case visible(r):
			out = append(out, r)
		}
	}
	if len(out) > 0 && out[len(out)-1] == ' ' {
		out = out[:len(out)-1]
	}
	if len(out) > limit {
		out = append(out[:limit-1], '…')
	}
	return string(out)
}

func visible(r rune) bool {
	if r < utf8.RuneSelf {
		return r > ' ' && r != '\x7f'
	}
	return !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// afterSequence returns what follows an escape sequence, given what follows its ESC.
func afterSequence(text string) string {
	if text == "" {
		return ""
	}
	last := '/' // of the bytes that may come before the final one
	switch text[0] {
	case ']', 'P', 'X', '^', '_':
		// The ESC of a closing ST begins a sequence of its own.
		if i := strings.IndexAny(text, "\a\x1b\u009c"); i >= 0 {
			return text[i:]
		}
		return ""
	case '[':
		text, last = text[1:], '?'
	}
	text = strings.TrimLeftFunc(text, func(r rune) bool { return ' ' <= r && r <= last })
	if text != "" && '0' <= text[0] && text[0] <= '~' {
		return text[1:]
	}
	return text
}
