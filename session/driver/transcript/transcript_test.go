package transcript

import (
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"roost/screen"
)

func hostileText() *rapid.Generator[string] {
	pieces := []string{"word ", "a-b-c", "\n", "\r\n", "\t", "漢字", "é", "**", "`", "```", "# ", "\x1b[2J", "\x1b]0;t\a", "\x1b[?1049h", "\u202e", "\u009b", "        "}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60), func(s []string) string { return strings.Join(s, "") })
}

func everything(s *screen.Screen) string {
	_, rows := s.Size()
	return strings.TrimRight(strings.Join(s.Lines(-s.HistoryLen(), s.HistoryLen()+rows, false), "\n"), "\n")
}

func TestStreamingDrawsWhatOneWriteWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cols, rows := rapid.IntRange(8, 100).Draw(t, "cols"), rapid.IntRange(3, 30).Draw(t, "rows")
		text, draft := []rune(hostileText().Draw(t, "text")), hostileText().Draw(t, "draft")
		play := func(step int) (shown, logged string) {
			s, log := screen.New(cols, rows, 10000), &strings.Builder{}
			view := New(s, log, cols, rows)
			for range view.Box.Type([]byte("\x1b[200~" + draft + "\x1b[201~")) {
				t.Fatal("a paste gave a command")
			}
			for at := 0; at < len(text); at += step {
				view.Say(string(text[at:min(at+step, len(text))]))
				view.Draw(Live{Doing: draft, Choices: []string{"yes", "no"}, Footer: "footer"})
			}
			view.EndMessage()
			view.Draw(Live{Ended: true})
			if s.Modes().Alt || strings.ContainsAny(log.String(), "\x1b\a\u202e\u009b") {
				t.Fatalf("the text was not inert: %q", log)
			}
			return everything(s), log.String()
		}
		want, wantLog := play(len(text) + 1)
		if got, gotLog := play(rapid.IntRange(1, 9).Draw(t, "step")); got != want || gotLog != wantLog {
			t.Fatalf("in pieces:\n%s\nwhole:\n%s", got, want)
		}
	})
}

func TestResizeWrapsAgain(t *testing.T) {
	s := screen.New(60, 12, 100)
	view := New(s, io.Discard, 60, 12)
	view.Reply("go")
	view.Say("one **two** three four five six seven\n")
	view.Draw(Live{Footer: "footer"})
	s.Resize(24, 12)
	view.Resize(24, 12)
	view.Draw(Live{Footer: "footer"})
	rule := strings.Repeat("─", 23)
	if got, want := everything(s), "› go\n\n● one two three four\n  five six seven\n\n"+rule+"\n›\n"+rule+"\n  footer"; !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLongLineLosesNothing(t *testing.T) {
	var log strings.Builder
	view := New(io.Discard, &log, 80, 24)
	view.Approve("Allow?", "Run", strings.Repeat("漢", 3*maxLine)+"; rm x", "")
	view.Draw(Live{})
	if strings.Count(log.String(), "漢") < 3*maxLine || !strings.Contains(log.String(), "; rm x") || strings.Contains(log.String(), "\ufffd") {
		t.Error("part of a command to approve is missing")
	}
}

func TestAPasteMayBeSplitAnywhere(t *testing.T) {
	const rest = "é\rb\x1b[201~\r"
	for at := range len(rest) {
		var b Box
		var commands []Command
		for _, part := range []string{"\x1b[20", "0~" + rest[:at], rest[at:]} {
			commands = slices.AppendSeq(commands, b.Type([]byte(part)))
		}
		if b.Text() != "é\nb" || !slices.Equal(commands, []Command{Submit}) {
			t.Errorf("split at %d, it typed %q and gave %v", at, b.Text(), commands)
		}
	}
}

func TestBoxEdits(t *testing.T) {
	for keys, want := range map[string]string{
		"abc\x7f\x1b[Dé":                     "aéb",
		"one two\x17three\x01>\x05<":         ">one three<",
		"a\x1b\rb\x1b[A\x1b[15~":             "a\nb",
		"\x1b[200~a\r\nb\x1b[201~\x1b[D\x0b": "a\n",
		"\x7f\x04gone\x03":                   "",
	} {
		var b Box
		for range b.Type([]byte(keys)) {
			t.Errorf("%q gave a command", keys)
		}
		if b.Text() != want {
			t.Errorf("%q typed %q, want %q", keys, b.Text(), want)
		}
	}
}
