package ui

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"roost/session/store"
	"roost/ui/look"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

type goldenView struct {
	name, settings string
	rows           []store.Row
	keys           string
	then           func(*model)
}

func goldenViews() []goldenView {
	return append([]goldenView{
		{name: "empty"},
		{name: "busy", rows: busyRows()},
		{name: "task", rows: busyRows(), keys: "make the limiter fair across tenants, and keep the present limits\nthen add a test"},
		{name: "commands", rows: busyRows(), keys: "/"},
		{name: "picker", rows: busyRows(), keys: "/profile\r" + down},
		{name: "reply", rows: busyRows(), keys: " 2", then: func(m *model) {
			m.panel.(*replyPanel).waiting = []store.Reply{{Seq: 1, Text: "also check the refresh path"}, {Seq: 2, Text: "then commit", AfterTurn: true}}
		}},
		{name: "filter", rows: busyRows(), keys: "s:work s:needs\t\x0f" + down + "\x0f"},
		{name: "folded", rows: busyRows(), keys: "\x13\x1b[F" + left + left},
		{name: "help", rows: busyRows(), keys: "?"},
		{name: "usage", rows: meteredRows(), keys: "/usage\r"},
		{name: "metered", rows: meteredRows()},
		{name: "board", rows: busyRows(), keys: "/tasks api\r", then: func(m *model) { m.pages.top().(*boardPage).board = sampleBoard() }},
		{name: "match", rows: busyRows(), then: func(m *model) {
			lines := []string{" $ go test ./auth", " --- FAIL: TestExpiry (0.05s)", " FAIL"}
			m.pages.open(&textPage{title: "History of fix flaky auth test", lines: func(int) []string { return lines }, marked: 2})
		}},
		{name: "trouble", settings: `"histroyLines": 5, "keys": {"halt": "f2"}`, rows: busyRows(), keys: "fix it", then: func(m *model) {
			m.status.report(errors.New("claude is not installed\nhint: install it, or choose another with /profile"))
		}},
	}, reviewViews()...)
}

func TestEveryViewFitsAtAnySize(t *testing.T) {
	for _, view := range goldenViews() {
		t.Run(view.name, func(t *testing.T) {
			m := testModel(t, view.settings, 80, 24, view.rows)
			if m.typeKeys(view.keys); view.then != nil {
				view.then(m)
			}
			rapid.Check(t, func(t *rapid.T) {
				m.width, m.height = rapid.IntRange(8, 220).Draw(t, "width"), rapid.IntRange(1, 60).Draw(t, "height")
				m.showScreen()
				checkFits(t, m)
			})
		})
	}
}

// TestViews holds each view, at three sizes, to a readable file and to one with both themes' colours.
// See the colours with: cat ui/testdata/NAME.ansi
func TestViews(t *testing.T) {
	for _, view := range goldenViews() {
		t.Run(view.name, func(t *testing.T) {
			var plain, coloured strings.Builder
			for _, size := range [][2]int{{80, 24}, {200, 50}, {40, 20}} {
				m := testModel(t, view.settings, size[0], size[1], view.rows)
				if m.typeKeys(view.keys); view.then != nil {
					view.then(m)
				}
				for i, theme := range []look.Theme{look.Dark(), look.Light()} {
					m.theme = theme
					m.showScreen()
					checkFits(t, m)
					fmt.Fprintf(&coloured, "== %dx%d %s\n%s\n", size[0], size[1], []string{"dark", "light"}[i], m.frame.content)
				}
				fmt.Fprintf(&plain, "== %dx%d\n", size[0], size[1])
				for line := range strings.SplitSeq(m.plainText(), "\n") {
					plain.WriteString(strings.TrimRight(line, " ") + "\n")
				}
			}
			checkGolden(t, "testdata/"+view.name+".txt", plain.String())
			checkGolden(t, "testdata/"+view.name+".ansi", coloured.String())
		})
	}
}

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != got {
		t.Errorf("%s differs (%v); if that is meant, run: go test ./ui -update\n%s", path, err, got)
	}
}

type failer interface {
	Fatalf(format string, args ...any)
}

// checkFits fails unless the frame fills the terminal's height, and no line or cursor leaves it.
func checkFits(t failer, m *model) {
	lines := strings.Split(m.frame.content, "\n")
	if len(lines) != m.height {
		t.Fatalf("%d lines on a terminal of %d:\n%s", len(lines), m.height, m.plainText())
	}
	for _, line := range lines {
		if look.Width(line) > m.width {
			t.Fatalf("a line is wider than %d: %q", m.width, line)
		}
	}
	if c := m.frame.cursor; c != nil && (c.X >= m.width || c.Y >= m.height) {
		t.Fatalf("the cursor is at %d,%d on a terminal of %dx%d", c.X, c.Y, m.width, m.height)
	}
}
