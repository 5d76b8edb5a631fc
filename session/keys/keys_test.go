package keys

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNamesGiveATerminalsBytes(t *testing.T) {
	for name, want := range map[string]string{
		"Enter": "\r", "C-c": "\x03", "ctrl+C": "\x03", "M-x": "\x1bx", "Down": "\x1b[B", "alt+left": "\x1b[1;3D", "S-Tab": "\x1b[Z",
		"BTab": "\x1b[Z", "F1": "\x1bOP", "F5": "\x1b[15~", "ctrl+]": "\x1d", "C-Space": "\x00", "shift+enter": "\x1b[13;2u",
		"é": "é", "-": "-", "M--": "\x1b-", "C-PageUp": "\x1b[5;5~", "Y": "Y",
	} {
		if k, err := Parse(name); err != nil || k.Bytes(false) != want {
			t.Errorf("%s: %q, %v; want %q", name, k.Bytes(false), err, want)
		}
	}
	for _, name := range []string{"", "hello", "ctrl+", "hyper+x", "\x1b"} {
		if _, err := Parse(name); err == nil {
			t.Errorf("%q names a key", name)
		}
	}
}

// feed gives a matcher the pieces, flushing after those that are late, and returns
// what the agent reads with roost's actions written in.
func feed(pieces []string, late func() bool) string {
	m, _ := NewMatcher(map[string][]string{"detach": {"alt+left", "ctrl+]"}, "literal": {"ctrl+alt+v"}}, "literal")
	var out strings.Builder
	for _, piece := range pieces {
		m.Feed([]byte(piece))
		for token, ok := m.Next(); ok; token, ok = m.Next() {
			if token.Kind == Input {
				out.Write(token.Data)
			} else if token.Action != "" {
				out.WriteString("<" + token.Action + ">")
			}
		}
		if late() {
			out.Write(m.Flush())
		}
	}
	return out.String() + string(m.Flush())
}

func split(t *rapid.T, text string) (pieces []string) {
	for text != "" {
		n := rapid.IntRange(1, min(len(text), 9)).Draw(t, "length")
		pieces, text = append(pieces, text[:n]), text[n:]
	}
	return pieces
}

var agentKeys = []string{
	"a", "é", "•", "\r", "\n", "\x03", "\x1a", "\x1b\x7f", "\x1b\x1b[D", "\x1bb", "\x1b[13;2u", "\x1b[27;2;13~", "\x1b[1;5D", "\x1bOA",
	"\x1b[<0;1;1M", "\x1b[I", "\x1b[?997;1n", "\x1b]x", "\x1b[200~\x1d\x1b[1;3D\x1b[?1c\x1b\x1b[201~",
}

func TestTheAgentsKeysPassWhateverTheirTiming(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typed := strings.Join(rapid.SliceOf(rapid.SampledFrom(agentKeys)).Draw(t, "keys"), "")
		pieces := append(split(t, typed), "\x1d")
		if got := feed(pieces, func() bool { return rapid.Bool().Draw(t, "late") }); got != typed+"<detach>" {
			t.Fatalf("got %q", got)
		}
	})
}

func TestOurKeysAndAnswersAreTakenOutHoweverSplit(t *testing.T) {
	ours := map[string]string{
		"\x1d": "<detach>", "\x1b[1;3D": "<detach>", "\x1b[93;5u": "<detach>", "\x1b[27;5;93~": "<detach>", "\x1b[93;133:2u": "<detach>",
		"\x1b[93;5:3u": "", "\x1b]11;rgb:ffff/ffff/ffff\x1b\\": "", "\x1b]10;rgb:00/00/00\a": "", "\x1b]4;12;rgb:00/00/ff\a": "", "\x1b[?62;22c": "", "\x1b[?0u": "",
		"\x1b\x16\x1d": "\x1d", "\x1b[118;7u\x1b[118;7:3u\x1b[93;5u": "\x1b[118;7:3u\x1b[93;5u",
	}
	for key, want := range ours {
		rapid.Check(t, func(t *rapid.T) {
			before, after := rapid.SampledFrom(agentKeys).Draw(t, "before"), rapid.SampledFrom(agentKeys).Draw(t, "after")
			if got := feed(split(t, before+key+after), func() bool { return false }); got != before+want+after {
				t.Fatalf("%q: got %q", key, got)
			}
		})
	}
}

func FuzzMatcher(f *testing.F) {
	for _, key := range agentKeys {
		f.Add(key, key, true)
	}
	f.Fuzz(func(t *testing.T, a, b string, late bool) {
		got := strings.ReplaceAll(feed([]string{a, b}, func() bool { return late }), "<detach>", "")
		// Nothing is invented or reordered, and only a control byte can start what is taken out.
		rest := strings.ReplaceAll(a+b, "<detach>", "")
		if !strings.ContainsAny(rest, "\x1b\x1d") && got != rest {
			t.Fatalf("got %q", got)
		}
		rest = a + b
		for i := range len(got) {
			at := strings.IndexByte(rest, got[i])
			if at < 0 {
				t.Fatalf("got %q", got)
			}
			rest = rest[at+1:]
		}
	})
}
