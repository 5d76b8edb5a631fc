package ui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"roost/ui/look"
)

func TestPaneShrinksFramesAndWrapsText(t *testing.T) {
	lines, _ := pane{width: 21, height: 6}.fit([]string{
		"lost", "╭" + strings.Repeat("─", 60) + "╮", "│ > hello" + look.Spaces(52) + "│", "", "", "",
		"  \x1b[31mthe quick brown fox jumps over\x1b[m it", "left" + look.Spaces(50) + "right", "",
	})
	const want = " ╭──────────────────╮\n │ > hello          │\n \n   the quick brown \n   fox jumps over it\n left           right"
	if got := ansi.Strip(strings.Join(lines, "\n")); got != want || !strings.Contains(lines[4], "\x1b[31mfox") {
		t.Errorf("the pane shows:\n%s", strings.Join(lines, "\n"))
	}
}

func TestNarrowingLosesNoText(t *testing.T) {
	parts := []string{"word", " ", "      ", "世界", "e\u0301", "\x1b[1;32mgreen one\x1b[m", "averyveryverylongword"}
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 30).Draw(t, "line"), "")
		width := rapid.IntRange(6, 60).Draw(t, "width")
		lines := narrowed(line, width)
		for _, piece := range lines {
			if look.Width(piece) > width {
				t.Fatalf("%q is too wide", piece)
			}
		}
		text := func(s string) string { return strings.ReplaceAll(ansi.Strip(s), " ", "") }
		if text(strings.Join(lines, "")) != text(line) {
			t.Fatalf("%q became %q", line, lines)
		}
	})
}
