package profile

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
	"github.com/dlclark/regexp2/v2/syntax"
)

const (
	maxPatternLength = 2000

	// regexp2 keeps time with a goroutine that ticks for as long as matches
	// keep coming. A slow tick spares a host most of those wake-ups, at the
	// price of a runaway match lasting up to two ticks longer than its limit.
	matchLimit = 250 * time.Millisecond
	clockTick  = 500 * time.Millisecond

	// Slow matches that add up to slowBudget with no quick one between rest
	// their pattern for restFactor times as long as they took. This is all
	// processor time, so that a busy machine costs no pattern.
	slowMatch  = 30 * time.Millisecond
	slowBudget = 500 * time.Millisecond
	restFactor = 200
)

var slowClock = sync.OnceFunc(func() { regexp2.SetTimeoutCheckPeriod(clockTick) })

// A Pattern is a JavaScript regular expression with the flags i and m.
// A nil Pattern matches nothing. It is not safe for concurrent use.
type Pattern struct {
	re *regexp2.Regexp

	// Shortcuts, which never change a result.
	words [][]byte // if set, the pattern is just these alternatives
	needs need

	slow      time.Duration
	slowCount int
	restUntil time.Time
}

// CompilePattern compiles source.
func CompilePattern(source string) (*Pattern, error) {
	if utf8.RuneCountInString(source) > maxPatternLength {
		return nil, fmt.Errorf("the pattern is longer than %d characters", maxPatternLength)
	}
	// Parsed with case kept, since ignoring it turns every letter into a set.
	tree, err := syntax.Parse(source, syntax.ParseOptions{RegexOptions: syntax.ECMAScript | syntax.Multiline})
	if err != nil {
		return nil, err
	}
	re, err := regexp2.Compile(spareFolding(source), regexp2.ECMAScript|regexp2.IgnoreCase|regexp2.Multiline)
	if err != nil {
		return nil, err
	}
	slowClock()
	re.MatchTimeout = matchLimit
	p := &Pattern{re: re, needs: needOf(tree.Root)}
	if !strings.ContainsAny(source, `\^$.*+?()[]{}`) && !strings.ContainsFunc(source, foldsBeyondASCII) {
		p.words = bytes.Split(appendLower(nil, []byte(source)), []byte("|"))
	}
	return p, nil
}

// spareFolding turns case off around ".", \S, \W and \D, which hold both cases
// already. regexp2 would fold their million members, at over 10 ms for each.
func spareFolding(source string) string {
	var b strings.Builder
	inClass := false
	for source != "" {
		n := 1
		if source[0] == '\\' {
			n = min(2, len(source))
		}
		token := source[:n]
		source = source[n:]
		switch token {
		case "[", "]":
			inClass = token == "["
		case ".", `\S`, `\W`, `\D`:
			if !inClass {
				token = "(?-i:" + token + ")"
			}
		}
		b.WriteString(token)
	}
	return b.String()
}

// Text is what patterns search. It keeps the forms that they need, so that
// several patterns share the work and a reused Text makes no garbage.
type Text struct {
	raw, lower []byte
	runes      []rune
}

// Set makes t stand for b, which must not change while t is in use.
func (t *Text) Set(b []byte) {
	t.raw, t.lower, t.runes = b, t.lower[:0], t.runes[:0]
}

// Bytes returns what t stands for.
func (t *Text) Bytes() []byte { return t.raw }

func (t *Text) lowered() []byte {
	if len(t.lower) == 0 {
		t.lower = appendLower(t.lower, t.raw)
	}
	return t.lower
}

func (t *Text) decoded() []rune {
	if len(t.runes) == 0 {
		for _, r := range string(t.raw) {
			t.runes = append(t.runes, r)
		}
	}
	return t.runes
}

// A Span is a range of bytes in a Text.
type Span struct{ Start, End int }

// A Match is where a pattern matched. It holds until its Text is set anew.
type Match struct {
	Span
	groups *regexp2.Match
	runes  []rune
}

// Group returns the span of a named group, if it took part in the match.
func (m Match) Group(name string) (Span, bool) {
	if m.groups == nil {
		return Span{}, false
	}
	g := m.groups.GroupByName(name)
	if g == nil || len(g.Captures) == 0 {
		return Span{}, false
	}
	return spanOf(&g.Capture, m.runes), true
}

// Find returns the first match in t, which must be valid UTF-8.
func (p *Pattern) Find(t *Text) (Match, bool) {
	switch {
	case p == nil:
		return Match{}, false
	case p.words != nil:
		return p.findWord(t.lowered())
	case !p.needs.metBy(t.lowered()):
		return Match{}, false
	}
	return p.search(t)
}

func (p *Pattern) findWord(lower []byte) (m Match, found bool) {
	for _, word := range p.words {
		if i := bytes.Index(lower, word); i >= 0 && (!found || i < m.Start) {
			m.Span, found = Span{i, i + len(word)}, true
		}
	}
	return m, found
}

// search is the plain path.
func (p *Pattern) search(t *Text) (Match, bool) {
	if p.Resting() {
		return Match{}, false
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := threadTime()
	m, err := p.re.FindRunesMatch(t.decoded())
	// regexp2's limit is on the clock, and also runs out while the machine does other work.
	for err != nil && threadTime()-start < matchLimit {
		m, err = p.re.FindRunesMatch(t.decoded())
	}
	p.charge(threadTime()-start, err != nil)
	if m == nil {
		return Match{}, false
	}
	return Match{spanOf(&m.Capture, t.runes), m, t.runes}, true
}

// spanOf is c.ByteRange without that method's table of every offset.
func spanOf(c *regexp2.Capture, runes []rune) Span {
	start := encodedLength(runes[:c.RuneIndex])
	return Span{start, start + encodedLength(c.Runes())}
}

func encodedLength(runes []rune) (n int) {
	for _, r := range runes {
		n += utf8.RuneLen(r)
	}
	return n
}

// charge rests a pattern that is too slow. One slow match that did end proves
// nothing: the screen may have been odd.
func (p *Pattern) charge(took time.Duration, gaveUp bool) {
	if took < slowMatch {
		p.slow, p.slowCount = 0, 0
		return
	}
	p.slow += took
	p.slowCount++
	if gaveUp || p.slow >= slowBudget && p.slowCount > 2 {
		p.restUntil = time.Now().Add(restFactor * p.slow)
		p.slow, p.slowCount = 0, 0
	}
}

// Resting reports whether the pattern ran so slowly that it matches nothing for now.
func (p *Pattern) Resting() bool {
	return p != nil && !p.restUntil.IsZero() && time.Now().Before(p.restUntil)
}
