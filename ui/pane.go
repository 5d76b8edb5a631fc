package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"roost/ui/look"
)

// A pane is the room that a session's screen is shown in, which is seldom the screen's own size.
type pane struct {
	width, height int
	scrolled      bool // every line shows, blank or not
	atTop         bool // the start is kept, and not the end, where agents ask and answer
}

// fit returns the lines to draw, and how many of the screen's they stand for.
func (p pane) fit(screen []string) (lines []string, used int) {
	afterBlank := true
	for _, line := range slices.Backward(screen) {
		if len(lines) >= p.height && !p.atTop {
			break
		}
		used++
		blank := strings.TrimSpace(ansi.Strip(line)) == ""
		if !blank || !afterBlank || p.scrolled {
			lines = append(narrowed(line, p.width-1), lines...)
		}
		afterBlank = blank
	}
	if !p.atTop {
		lines = lines[max(0, len(lines)-p.height):]
	}
	return look.Indent(" ", "", lines), used
}

// narrowed makes a styled line fit: padding and rules shrink, and text that is still too wide wraps.
func narrowed(line string, width int) []string {
	over := look.Width(line) - width
	for over > 0 {
		from, size, count := longestRun(line)
		drop := min(over, count-2)
		if drop <= 0 {
			return wrapStyled(line, width)
		}
		line, over = line[:from]+line[from+drop*size:], over-drop
	}
	return []string{line}
}

// longestRun finds the most spaces, or repeats of one line-drawing character, in a row.
func longestRun(line string) (from, size, count int) {
	var last rune
	start, n := 0, 0
	for i, r := range line {
		if r != last {
			last, start, n = r, i, 0
		}
		if n++; n > count && (r == ' ' || '─' <= r && r <= '▟') {
			from, size, count = start, len(string(r)), n
		}
	}
	return from, size, count
}

// wrapStyled breaks a line at spaces, keeping its styles and its indent.
func wrapStyled(line string, width int) (lines []string) {
	rest := strings.TrimRight(ansi.Strip(line), " ")
	indent, at := "", 0
	hang := look.Spaces(min(len(rest)-len(strings.TrimLeft(rest, " ")), width/2))
	for {
		piece := ansi.Truncate(rest, width-len(indent), "")
		if space := strings.LastIndexByte(piece, ' '); len(piece) < len(rest) && space > len(piece)/2 {
			piece = piece[:space+1]
		}
		end := at + look.Width(piece)
		lines = append(lines, indent+ansi.Cut(line, at, end))
		if rest, at, indent = rest[len(piece):], end, hang; rest == "" || piece == "" {
			return lines
		}
	}
}
