package transcript

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// The terminal's own sixteen colours, which suit its theme.
const (
	plain  = ""
	bold   = "\x1b[1m"
	dim    = "\x1b[2m"
	red    = "\x1b[31m"
	green  = "\x1b[32m"
	yellow = "\x1b[33m"
	cyan   = "\x1b[36m"
	reset  = "\x1b[m"
)

func paint(style, text string) string {
	if style == plain || text == "" {
		return text
	}
	return style + text + reset
}

// Clean makes text inert, and keeps its lines and indentation. A control or direction override
// becomes a visible mark: removing a sequence could hide part of a command that is to be approved.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		const joiner, nonJoiner = '\u200d', '\u200c' // emoji and Persian need them
		if r != '\n' && r != joiner && r != nonJoiner && unicode.In(r, unicode.Cc, unicode.Cf) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text))
}

// A line is one line of the transcript, before it is wrapped.
type line struct {
	mark  string // begins its first row; later rows are indented as far
	style string
	text  string // clean, but for styles of our own
}

func (l line) String() string { return strings.TrimRight(ansi.Strip(l.mark+l.text), " ") }

// rows wraps the line. The last column stays empty, since terminals differ on where it leaves the cursor.
func (l line) rows(cols int) []string {
	indent := ansi.StringWidth(l.mark)
	width := max(cols-1-indent, 2)
	// Wrap may leave a row too long where it breaks at a hyphen.
	rows := strings.Split(ansi.Hardwrap(ansi.Wrap(l.text, width, ""), width, true), "\n")
	for i, row := range rows {
		mark := l.mark
		if i > 0 {
			mark = strings.Repeat(" ", indent)
		}
		rows[i] = ansi.Truncate(mark+l.style+row, max(cols-1, 1), "") + reset
	}
	return rows
}

// markdown styles a line of a message, given whether a code fence is open.
func markdown(text string, fenced bool) line {
	title := strings.TrimLeft(text, "#")
	switch {
	case isFence(text):
		return line{style: dim, text: text}
	case fenced:
		return line{style: cyan, text: text}
	case title != text && strings.HasPrefix(title, " "):
		return line{style: bold, text: title[1:]}
	}
	return line{text: spans(text)}
}

func isFence(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "```") }

// spans styles `code` and **bold**. A mark that is never closed stays as it is.
func spans(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexAny(text, "`*")
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at])
		text = text[at:]
		mark, style := "**", bold
		if text[0] == '`' {
			mark, style = "`", cyan
		}
		rest, opened := strings.CutPrefix(text, mark)
		if inside, after, closed := strings.Cut(rest, mark); opened && closed && inside != "" && inside[0] != ' ' {
			out.WriteString(paint(style, inside))
			text = after
		} else {
			out.WriteByte(text[0])
			text = text[1:]
		}
	}
}

func diffStyle(text string) string {
	switch {
	case strings.HasPrefix(text, "+"):
		return green
	case strings.HasPrefix(text, "-"):
		return red
	}
	return dim
}
