package screen

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var (
	words = []string{
		"a", "word ", " ", "   ", "the quick brown fox", "é", "e\u0301", "\u0301", "\u0301\u0302", "日", "本語", "─│", "🚀", "❤\ufe0f",
		"\ufe0f", "данные", "\u202e", "\u009b", "\xff", "\xe6\x97", "\xed\xa0\x80", "\xc0\xaf", "\xe0\x80\x80", "\x7f", "lqk#",
	}
	// Put side by side by cursor movement, these read as one character when painted.
	joiners  = []string{"\u200d", "👩\u200d💻", "👍", "🏽", "🇫", "🇷🇴"}
	controls = []string{
		"\r", "\n", "\r\n", "\r\n", "\b", "\t", "\a", "\x0e", "\x0f", "\x18", "\x1b", "\x1b[", "\x1b7", "\x1b8", "\x1bD", "\x1bE", "\x1bM",
		"\x1bH", "\x1bc", "\x1b(0", "\x1b(B", "\x1b)0", "\x1b*A", "\x1bn", "\x1b=", "\x1b#8", "\x1b[!p", "\x1b[4h", "\x1b[4l", "\x1b[20h",
		"\x1b[m", "\x1b[0m", "\x1b[1;31m", "\x1b[44m", "\x1b[49m", "\x1b[38;2;1;22;233m", "\x1b[48;2;255;0;300m", "\x1b[38;2;1;2;3;4m",
		"\x1b[38:2::9:8:7;4:3m", "\x1b[58;5;200;7m", "\x1b[38;5;17m", "\x1b[38;5m", "\x1b[38;2;0001;2;3m", "\x1b[48;2;1:2;3m", "\x1b[38;2;999;99;9m", "\x1b[38;2;1;2m",
		"\x1b[38;2;;;m", "\x1b[39m", "\x1b[22;92m", "\x1b[3\n1m",
		"\x1b]8;;http://a\a", "\x1b]8;id=1;http://b\x1b\\", "\x1b]8;;\a", "\x1b]0;title\a", "\x1b]2;", "\x1b[22t", "\x1b[23t",
		"\x1b]11;?\a", "\x1b]11;#123456\a", "\x1b]111\a", "\x1b]4;1;red;2;?\a", "\x1b]9;4;1;5\a", "\x1b]9;4;0\a", "\x1b]7501;?\a",
		"\x1bP$qm\x1b\\", "\x1b_Ga=q\x1b\\", "\x1b[6n", "\x1b[c", "\x1b[?u", "\x1b[>5u", "\x1b[<u", "\x1b[<9u", "\x1b[=3;2u", "\x1b[>4;2m", "\x1b[3 q",
	}
)

func output(texts []string) *rapid.Generator[[]byte] {
	sequence := rapid.Custom(func(t *rapid.T) string {
		final := rapid.SampledFrom(strings.Split("ABCDEFGHHHIJKKLMPSTXZ@abdefgrsu", "")).Draw(t, "final")
		return fmt.Sprintf("\x1b[%d;%d%s", rapid.IntRange(0, 7).Draw(t, "a"), rapid.IntRange(0, 13).Draw(t, "b"), final)
	})
	mode := rapid.Custom(func(t *rapid.T) string {
		n := rapid.SampledFrom([]string{"1", "6", "7", "8", "25", "45", "47", "1000", "1002;3;1006", "1048", "1049", "2004", "2026"})
		return "\x1b[?" + n.Draw(t, "mode") + rapid.SampledFrom([]string{"h", "l"}).Draw(t, "how")
	})
	word := rapid.SampledFrom(texts)
	token := rapid.OneOf(word, sequence, rapid.SampledFrom(controls), word, mode, sequence, word)
	return rapid.Map(rapid.SliceOfN(token, 12, 60), func(tokens []string) []byte { return []byte(strings.Join(tokens, "")) })
}

func drawScreen(t *rapid.T) *Screen {
	return New(rapid.IntRange(2, 24).Draw(t, "cols"), rapid.IntRange(1, 6).Draw(t, "rows"), rapid.SampledFrom([]int{500, 3, 0}).Draw(t, "history"))
}

// relayPlainly takes no shortcut: one byte at a time, and every row as cells.
func relayPlainly(s *Screen, p []byte) []byte {
	s.relay.on, s.relay.out = true, nil
	for _, b := range p {
		for _, r := range s.grid.rows {
			r.unpack()
		}
		s.step(b)
	}
	s.relay.on = false
	return s.relay.out
}

// checkShape verifies what every row promises.
func checkShape(t rapid.TB, s *Screen) {
	rows := slices.AppendSeq(slices.Collect(s.linesFrom(&s.main, -s.HistoryLen())), s.linesFrom(&s.alt, 0))
	for y, l := range rows {
		width := 0
		for text := range l.spans() {
			_, w := fit(text, 2*maxSize)
			width += w
		}
		if width != l.width || width > s.cols || l.wrapped && width < s.cols-1 || !utf8.Valid(l.text) {
			t.Fatalf("row %d of %d columns measures %d: %+v", y, s.cols, width, l)
		}
	}
	if c := s.cursor; c.x < 0 || c.x > s.cols || c.y < 0 || c.y >= s.rows || s.Wrapped(s.rows-1) {
		t.Fatalf("the cursor is at %d,%d, or the last row wraps", c.x, c.y)
	}
}

func TestShortcutsMatchThePlainPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fast := drawScreen(t)
		plain := New(fast.cols, fast.rows, fast.history.limit)
		for range 3 {
			data := output(slices.Concat(words, joiners)).Draw(t, "data")
			observe := func(s *Screen, relayed []byte) string {
				return fmt.Sprintf("%s%q\n%q\n%q\n%v", dump(s), relayed, s.Pending(), s.TakeAnswers(), s.TakeEvents())
			}
			if d := diff(observe(plain, relayPlainly(plain, data)), observe(fast, fast.Relay(nil, data))); d != "" {
				t.Fatal(d)
			}
			checkShape(t, fast)
		}
	})
}

func TestPaintAtAnyCutGivesTheSameScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, data := drawScreen(t), output(words).Draw(t, "data")
		s.feed(output(words).Draw(t, "before"))
		if rapid.Bool().Draw(t, "resize") {
			s.Resize(drawScreen(t).Size())
		}
		cut := rapid.IntRange(0, len(data)).Draw(t, "cut")
		s.feed(data[:cut])
		loaded, viewer := painted(s), painted(s)
		loaded.feed(append(s.Pending(), data[cut:]...))
		viewer.feed(s.Relay(nil, data[cut:]))
		if d := diff(dump(s), dump(loaded)); d != "" {
			t.Fatal("loaded: ", d)
		}
		if d := diff(dumpScreen(s), dumpScreen(viewer)); d != "" {
			t.Fatal("relayed: ", d)
		}
		if viewer.Pending() != nil || viewer.TakeAnswers() != nil {
			t.Fatal("the viewer got a query or half a sequence")
		}
	})
}

func TestUndoRestoresTheUsersModes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScreen(t)
		user := New(s.cols, s.rows, 0)
		user.feed([]byte("\x1b[>1u\x1b]2;shell\a\x1b[22t"))
		modes := func() string {
			c := user.cursor
			c.x, c.y = 0, 0
			tabs := user.appendTabs(nil, user.isTab)
			return fmt.Sprint(user.modes, user.onAlt(), user.top, user.bottom, c, string(user.main.appendKitty(nil)), user.window.titles,
				user.window.settings, user.window.progress, string(tabs) == string(user.appendTabs(nil, New(2, 1, 0).isTab)))
		}
		want := modes()
		s.feed(output(words).Draw(t, "before"))
		user.feed(s.Paint(5))
		serial, undo := s.ModeSerial(), string(s.Undo())
		user.feed(s.Relay(nil, output(words).Draw(t, "data")))
		if (s.ModeSerial() == serial) != (string(s.Undo()) == undo) {
			t.Fatal("ModeSerial does not follow Undo")
		}
		user.feed(s.Undo())
		if d := diff(want, modes()); d != "" {
			t.Fatal(d)
		}
	})
}

func TestOverlayLeavesNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawScreen(t)
		s.feed(output(words).Draw(t, "data"))
		y := rapid.IntRange(0, s.rows-1).Draw(t, "y")
		if r := s.grid.rows[y]; r.wrapped && r.width < s.cols {
			t.Skip("the gap before a wrapped wide character becomes a blank")
		}
		viewer := painted(s)
		viewer.feed(s.Overlay(y, "\x1b[7m 名前 "))
		viewer.feed(s.Overlay(y, ""))
		if d := diff(dump(s), dump(viewer)); d != "" {
			t.Fatal(d)
		}
	})
}

func TestResizesKeepEveryLineAndLogItOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := New(10, 4, 1000)
		s.KeepScrolled(true)
		var want strings.Builder
		for range rapid.IntRange(1, 12).Draw(t, "lines") {
			s.feed([]byte("\x1b[32m>"))
			want.WriteString(">")
			for _, word := range rapid.SliceOfN(rapid.SampledFrom([]string{"a b", "日本", "e\u0301", "👩\u200d💻", "0123456789"}), 0, 6).Draw(t, "words") {
				s.feed([]byte(word + "\x1b[m"))
				want.WriteString(word)
				if rapid.Bool().Draw(t, "resize") {
					s.Resize(drawScreen(t).Size())
					checkShape(t, s)
				}
			}
			s.feed([]byte("\r\n"))
			want.WriteString("\n")
		}
		if d := diff(want.String(), string(s.AppendAll(nil, false))); d != "" {
			t.Fatal("screen: ", d)
		}
		s.Restart()
		if d := diff(want.String(), string(s.TakeScrolled(nil))); d != "" {
			t.Fatal("log: ", d)
		}
	})
}

func FuzzScreen(f *testing.F) {
	for i := range 20 {
		f.Add(output(slices.Concat(words, joiners, []string{"\x00\x05\x03", "\x00\x20\x01"})).Example(i))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s := New(10, 4, 20)
		s.KeepScrolled(true)
		// After each NUL, two bytes give a new size.
		for part := range strings.SplitSeq(string(data), "\x00") {
			if len(part) >= 2 {
				s.Resize(int(part[0]%40), int(part[1]%8))
				checkShape(t, s)
				part = part[2:]
			}
			s.Relay(nil, []byte(part))
			checkShape(t, s)
		}
		checkShape(t, painted(s))
		s.feed(slices.Concat(s.Overlay(0, string(data)), s.Undo(), s.Park()))
		s.Restart()
		checkShape(t, s)
	})
}
