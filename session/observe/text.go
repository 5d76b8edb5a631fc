package observe

import (
	"bytes"
	"strings"
	"unicode"

	"roost/profile"
)

var newline = []byte{'\n'}

// rowStart returns the offset of row y, or the text's end if it has no such row.
func rowStart(text []byte, y int) int {
	start := 0
	for range y {
		i := bytes.IndexByte(text[start:], '\n')
		if i < 0 {
			return len(text)
		}
		start += i + 1
	}
	return start
}

// lineAt returns the line that holds offset i.
func lineAt(text []byte, i int) []byte {
	line, _, _ := bytes.Cut(text[bytes.LastIndexByte(text[:i], '\n')+1:], newline)
	return line
}

func lastLine(text []byte) []byte { return lineAt(text, len(text)) }

// matchedLine returns the first line of m that has text. It is never empty.
func matchedLine(t *profile.Text, m profile.Match) string {
	start := m.Start + max(0, bytes.IndexFunc(t.Bytes()[m.Start:m.End], isText))
	if line := bytes.TrimFunc(lineAt(t.Bytes(), start), isFrame); len(line) > 0 {
		return string(line)
	}
	return "a line with no text"
}

// findLine returns the line that p matches, or "" if there is none.
func findLine(p *profile.Pattern, t *profile.Text) string {
	if m, ok := p.Find(t); ok {
		return matchedLine(t, m)
	}
	return ""
}

// findText returns p's group "text", else the line that p matches, else "".
func findText(p *profile.Pattern, t *profile.Text) string {
	m, ok := p.Find(t)
	if !ok {
		return ""
	}
	span, ok := m.Group("text")
	if !ok {
		return matchedLine(t, m)
	}
	var lines []string
	for line := range strings.Lines(string(t.Bytes()[span.Start:span.End])) {
		lines = append(lines, strings.TrimFunc(withoutPanel(line), isFrame))
	}
	return strings.TrimSpace(strings.Join(lines, " "))
}

// panelGap parts a line's own text from that of a side panel, such as opencode's.
const panelGap = "                                        "

func withoutPanel(line string) string {
	indent := len(line) - len(strings.TrimLeft(line, " "))
	own, _, _ := strings.Cut(line[indent:], panelGap)
	return line[:indent+len(own)]
}

// isFrame reports whether c is space, or of the box-drawing and block
// characters that frames, rules and scroll bars are made of.
func isFrame(c rune) bool { return '─' <= c && c <= '▟' || unicode.IsSpace(c) }

func isText(c rune) bool { return !isFrame(c) && unicode.IsGraphic(c) }

// isSpinner reports whether c is of the symbols that spinners and status marks are made of.
func isSpinner(c rune) bool {
	return '⠀' <= c && c <= '⣿' || '■' <= c && c <= '◿' || '✀' <= c && c <= '❋' || '🌑' <= c && c <= '🌘' ||
		strings.ContainsRune("·•∙⏳⌛⏺⬝\ufe0e\ufe0f", c)
}

// withoutSpinner drops the glyphs that would change a row's text at every frame.
func withoutSpinner(text string) string {
	text = strings.TrimFunc(text, func(c rune) bool { return isSpinner(c) || unicode.IsSpace(c) })
	if len(text) > 2 && strings.IndexByte(`|/-\*`, text[0]) >= 0 && text[1] == ' ' {
		return text[2:]
	}
	if len(text) > 6 && text[:2] == "[ " && text[3:6] == " ] " { // a blinking mark
		return text[6:]
	}
	return text
}
