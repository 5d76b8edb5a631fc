package profile

import (
	"bytes"
	"runtime"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func textOf(s string) *Text {
	t := new(Text)
	t.Set([]byte(s))
	return t
}

func mustPattern(t *testing.T, source string) *Pattern {
	t.Helper()
	p, err := CompilePattern(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPatternsAreJavaScripts(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{"esc to interrupt", "─ ESC to Interrupt", "ESC to Interrupt"},
		{"second|first", "first second", "first"},
		{"^b$", "a\nb\nc", "b"},
		{`(?<=é )x(?!y)`, "é xy é xz", "x"},
		{`❯\s\w`, "❯\u00a0a", "❯\u00a0a"},
		{`\u276f(.)\1`, "❯aa", "❯aa"},
		{"ÉTÉ", "un été", "été"},
		{`a.b`, "a\nb", ""},
		{`A.\S+[.\]]\.`, "ax Axy]. axy..", "Axy]."},
		{`\w(?![^])`, "a\nb", "b"},
	} {
		m, _ := mustPattern(t, c.pattern).Find(textOf(c.text))
		if got := c.text[m.Start:m.End]; got != c.want {
			t.Errorf("/%s/ in %q = %q, want %q", c.pattern, c.text, got, c.want)
		}
	}
}

func TestGroupIsInBytes(t *testing.T) {
	const text = "──\n❯ 你好"
	m, _ := mustPattern(t, `❯ (?<text>.*)|(?<other>x)`).Find(textOf(text))
	if span, ok := m.Group("text"); !ok || text[span.Start:span.End] != "你好" {
		t.Errorf("group text = %v, %v", span, ok)
	}
	if _, ok := m.Group("other"); ok {
		t.Error("a group that took no part was found")
	}
}

func TestShortcutsChangeNoResult(t *testing.T) {
	letters := []string{"a", "B", "ab", "Ba", "é", "É", "─", " ", "\n"}
	syntax := append([]string{"|", "|", "(", "(?:", "(?=", "(?!", "(?<=", "(?<!", ")", ")", "*", "+", "?", "{2}", "{0}", ".", "^", "$", "[aB]", "[^a─]", "[é─]", `[\s─]`, `\S`, `\b`, `\1`}, letters...)
	joined := func(parts []string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 10), func(s []string) string { return strings.Join(s, "") })
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			source, text := joined(syntax).Draw(t, "pattern"), joined(letters).Draw(t, "text")
			p, err := CompilePattern(source)
			if err != nil {
				continue
			}
			got, found := p.Find(textOf(text))
			if want, wanted := p.search(textOf(text)); found != wanted || got.Span != want.Span {
				t.Fatalf("/%s/ in %q: got %v %v, want %v %v", source, text, got.Span, found, want.Span, wanted)
			}
		}
	})
}

func TestAppendLowerChangesOnlyASCIICapitals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := rapid.SliceOfN(rapid.Byte(), 0, 64).Draw(t, "src")
		var want []byte
		for i := range src {
			want = appendLower(want, src[i:i+1])
		}
		if got := appendLower(nil, src); !bytes.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestRunawayPatternIsRested(t *testing.T) {
	p, text := mustPattern(t, `^(\w+\s?)+$`), textOf(strings.Repeat("a", 100)+"!")
	for try := 0; !p.Resting(); try++ {
		if _, found := p.Find(text); found || try > 2 {
			t.Fatalf("try %d: found %v, and still not resting", try, found)
		}
	}
	if _, found := p.Find(textOf("a")); found {
		t.Error("a resting pattern ran")
	}
}

func TestOnlyProcessorTimeCountsAgainstAPattern(t *testing.T) {
	p := mustPattern(t, `a+b`)
	for range 1000 {
		p.charge(10*time.Millisecond, false)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := threadTime()
	time.Sleep(2 * slowMatch)
	if took := threadTime() - start; took >= slowMatch || p.Resting() {
		t.Errorf("waiting cost %v; resting is %v", took, p.Resting())
	}
}

func TestCheckNamesTheKey(t *testing.T) {
	for key, r := range map[string]Reading{
		"working":  {Working: "("},
		"inputBox": {InputBox: "[b-a]"},
		"dialog":   {Dialog: strings.Repeat("a", maxPatternLength+1)},
		"ignore":   {Ignore: []string{"exit"}},
		"pick":     {Pick: "mouse"},
	} {
		if err := r.Check(); err == nil || !strings.HasPrefix(err.Error(), key+": ") {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
