package editor

import (
	"strings"
	"testing"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestPasteIsKeptWhole(t *testing.T) {
	var b Box
	b.Insert(strings.Repeat("\tindented 世界\r\n", 20000) + "\x1b\x00end")
	if want := strings.Repeat("\tindented 世界\n", 20000) + "end"; b.Text() != want {
		t.Errorf("the box holds %d bytes, want %d", len(b.Text()), len(want))
	}
}

func TestEditingKeys(t *testing.T) {
	ctrl := func(r rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: r, Mod: tea.ModCtrl} }
	for want, keys := range map[string][]tea.KeyPressMsg{
		"one\ntwo é":       {{Code: tea.KeyBackspace}},
		"one\ntwo ":        {ctrl('w')},
		"one\n":            {ctrl('u')},
		"one":              {ctrl('u'), ctrl('u')},
		"one\nXtwo é👩‍👩‍👧": {ctrl('a'), {Code: 'x', Text: "X"}},
		"one\ntwo é👩‍👩‍👧":  {ctrl('k'), {Code: tea.KeyF5}},
	} {
		var b Box
		b.Set("one\ntwo é👩‍👩‍👧")
		for _, key := range keys {
			b.Press(key)
		}
		if b.Text() != want {
			t.Errorf("%v left %q, want %q", keys, b.Text(), want)
		}
	}
}

func TestViewHoldsTheTextAndTheCursor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var b Box
		width := rapid.IntRange(6, 30).Draw(t, "width")
		for range 40 {
			switch rapid.IntRange(0, 3).Draw(t, "kind") {
			case 0:
				b.Move(rapid.SampledFrom([]int{-1, 1}).Draw(t, "by"), width)
			case 1:
				b.Press(tea.KeyPressMsg{Code: rapid.SampledFrom([]rune{tea.KeyLeft, tea.KeyRight, tea.KeyBackspace, tea.KeyDelete, tea.KeyHome}).Draw(t, "key")})
			default:
				b.Insert(rapid.SampledFrom([]string{"a", "word ", " ", "\n", "\t", "世", "e\u0301", "averylongwordindeed"}).Draw(t, "text"))
			}
			lines, x, y := b.View(width, 1000)
			if want := strings.NewReplacer("\n", "", "\t", "    ").Replace(b.Text()); strings.Join(lines, "") != want || !utf8.ValidString(want) {
				t.Fatalf("%q is shown as %q", b.Text(), lines)
			}
			if x >= width || x > ansi.StringWidth(lines[y]) || ansi.StringWidth(lines[y]) >= width {
				t.Fatalf("the cursor is at %d,%d in %q", x, y, lines)
			}
			if few, _, at := b.View(width, 2); len(few) > 2 || few[at] != lines[y] {
				t.Fatalf("a short box shows %q, without %q", few, lines[y])
			}
		}
	})
}
