package look

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"roost/signals"
)

// Inert returns text as one line that is safe to draw.
func Inert(text string) string { return signals.Inert(text, 1000) }

// Width returns the columns that styled text takes.
func Width(text string) int { return ansi.StringWidth(text) }

// Cut shortens styled text to width columns, ending it with an ellipsis.
func Cut(text string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(text, width, "…")
}

// CutLeft is Cut for text whose end matters most, such as a path.
func CutLeft(text string, width int) string {
	over := Width(text) - width
	if over <= 0 {
		return text
	}
	return Cut(ansi.TruncateLeft(text, over+1, "…"), width)
}

// Fit cuts or pads text to exactly width columns.
func Fit(text string, width int) string {
	used := Width(text)
	if used > width {
		text = Cut(text, width)
		used = Width(text)
	}
	return text + Spaces(width-used)
}

// Spread puts left and right at the two ends of width columns, cutting left if they meet.
func Spread(left, right string, width int) string {
	right = Cut(right, width)
	return Fit(left, width-Width(right)) + right
}

// Right pads text on its left to width columns.
func Right(text string, width int) string { return Spaces(width-Width(text)) + text }

// Spaces returns n spaces, or none if n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(0, n)) }

// Wrap breaks plain text into at most limit lines of width columns. If more is left, the last ends in an ellipsis.
func Wrap(text string, width, limit int) []string {
	if text == "" || limit <= 0 {
		return nil
	}
	// ansi.Wrap lets a line run over where a hyphen follows a space.
	width = max(width, 2)
	lines := strings.Split(ansi.Hardwrap(ansi.Wrap(text, width, ""), width, false), "\n")
	if len(lines) > limit {
		lines = lines[:limit]
		lines[limit-1] = Cut(lines[limit-1]+" …", width)
	}
	return lines
}

// Indent returns lines, each in the style and after the prefix.
func Indent(prefix string, style Style, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = prefix + style.On(line)
	}
	return out
}

// Block cuts or pads lines to exactly height of them.
func Block(lines []string, height int) []string {
	block := make([]string, max(0, height))
	copy(block, lines)
	return block
}

// Scroll returns the first of height lines to show out of total: top, moved just enough to show the line at.
func Scroll(top, at, height, total int) int {
	top = min(max(top, at-height+1), at)
	return max(0, min(top, total-height))
}
