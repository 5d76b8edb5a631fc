// Package look holds the list's colours, and fits styled text to columns.
//
// It stands in for Lip Gloss, whose init runs `tmux info` in every process that links it.
package look

import "strings"

const reset = "\x1b[m"

// A Style is the parameters of an SGR sequence. The empty Style is plain text.
type Style string

// Bold is the same in every theme.
const Bold Style = "1"

// On returns text in the style.
func (s Style) On(text string) string {
	if s == "" || text == "" {
		return text
	}
	return s.start() + text + reset
}

// Behind returns a line whose parts keep their own styles on top of this one.
func (s Style) Behind(line string) string {
	if s == "" {
		return line
	}
	return s.On(strings.ReplaceAll(line, reset, reset+s.start()))
}

// Bold returns the style in bold.
func (s Style) Bold() Style {
	if s == "" {
		return Bold
	}
	return Bold + ";" + s
}

func (s Style) start() string { return "\x1b[" + string(s) + "m" }

// A Theme names colours by their use. Ordinary text keeps the terminal's own colour.
// Nothing is told by colour alone, so that every view reads under NO_COLOR.
type Theme struct {
	Accent   Style // the selection, the prompt and keys
	Muted    Style // text of second rank
	Line     Style // rules
	Selected Style // a background
	Asking   Style
	Working  Style
	Good     Style
	Bad      Style

	Added, Removed Tint
}

// A Tint marks a changed line, and more strongly the words that changed.
type Tint struct{ Line, Word Style }

// Dark suits a dark terminal with 256 colours.
func Dark() Theme {
	return Theme{
		Accent: "38;5;141", Muted: "38;5;246", Line: "38;5;239", Selected: "48;5;236",
		Asking: "38;5;215", Working: "38;5;75", Good: "38;5;114", Bad: "38;5;203",
		Added: Tint{"48;2;22;52;34", "48;2;30;96;52"}, Removed: Tint{"48;2;66;28;34", "48;2;124;42;50"},
	}
}

// Light suits a light terminal with 256 colours.
func Light() Theme {
	return Theme{
		Accent: "38;5;92", Muted: "38;5;242", Line: "38;5;251", Selected: "48;5;254",
		Asking: "38;5;130", Working: "38;5;26", Good: "38;5;28", Bad: "38;5;160",
		Added: Tint{"48;2;222;250;228", "48;2;166;236;184"}, Removed: Tint{"48;2;255;232;230", "48;2;255;192;190"},
	}
}

// Basic uses the terminal's own palette, for when its background is unknown or its colours are few.
func Basic() Theme {
	return Theme{
		Accent: "35", Muted: "2", Line: "2", Asking: "33", Working: "36", Good: "32", Bad: "31",
		Added: Tint{"32", Bold}, Removed: Tint{"31", Bold},
	}
}

// Rule returns a line across width columns, with a title near each end. The right one is dropped first.
func (t Theme) Rule(width int, left, right string) string {
	if left != "" {
		left = t.Line.On("─") + " " + Cut(left, width-4) + " "
	}
	if right != "" {
		right = " " + right + " " + t.Line.On("─")
	}
	if Width(left)+Width(right) >= width {
		right = ""
	}
	return Cut(left+t.Line.On(strings.Repeat("─", max(0, width-Width(left)-Width(right))))+right, width)
}

// Dotted joins the parts that are not empty with middle dots.
func (t Theme) Dotted(parts ...string) string {
	var line string
	for _, part := range parts {
		if line != "" && part != "" {
			line += t.Muted.On(" · ")
		}
		line += part
	}
	return line
}

// Selectable returns a line of exactly that width, whose first column tells whether it is selected.
func (t Theme) Selectable(selected bool, line string, width int) string {
	line = t.Cursor(selected) + Fit(line, width-1)
	if selected {
		return t.Selected.Behind(line)
	}
	return line
}

// Cursor returns the column that marks the selected line.
func (t Theme) Cursor(selected bool) string {
	if selected {
		return t.Accent.On("▌")
	}
	return " "
}
