package signals

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestInert(t *testing.T) {
	for text, want := range map[string]string{
		"  two\r\n\twords\u00a0":          "two words",
		"\x1b[1;31mred\x1b[0m":            "red",
		"a\x1b]52;c;eA==\ab":              "ab",
		"a\x1b]0;title\x1b\\b\x1b(Bc":     "abc",
		"a\x1bPnever ended":               "a",
		"gpj.\u202eexe\u200b\U000e0041\a": "gpj.exe",
		"你好 🚀 <b>":                        "你好 🚀 <b>",
		"0123456789  ":                    "0123456789",
		"0123456789 a":                    "012345678…",
	} {
		if got := Inert(text, 10); got != want {
			t.Errorf("Inert(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestInertTextIsSafeAndStaysAsItIs(t *testing.T) {
	part := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\x1b", "[", "]", "\x9b", "\u009b", "\u2066", " ", "\n", "\xff"}))
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(0, 30).Draw(t, "limit")
		got := Inert(strings.Join(rapid.SliceOf(part).Draw(t, "parts"), ""), limit)
		unsafe := strings.ContainsFunc(got, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) })
		if unsafe || !utf8.ValidString(got) || utf8.RuneCountInString(got) > limit || Inert(got, limit) != got {
			t.Fatalf("got %q", got)
		}
	})
}
