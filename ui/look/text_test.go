package look

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWrapFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "test", " ", "-", " -c", "--", "世", "🌏", "é"}), 1, 30)
		text, width := strings.Join(pieces.Draw(t, "text"), ""), rapid.IntRange(2, 20).Draw(t, "width")
		lines := Wrap(text, width, 1000)
		for _, line := range lines {
			if Width(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		if got := strings.Join(lines, ""); strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("%q became %q", text, lines)
		}
	})
}
