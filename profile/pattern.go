package profile

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

const (
	maxPatternLength = 2000

	// regexp2 keeps time with a goroutine that ticks for as long as matches
	// keep coming. A slow tick spares a host most of those wake-ups, at the
	// price of a runaway match lasting up to two ticks longer than its limit.
	matchLimit = 250 * time.Millisecond
	clockTick  = 500 * time.Millisecond

	// Slow matches that add up to slowBudget with no quick one between rest
	// their pattern for restFactor times as long as they took.
	slowMatch  = 5 * time.Millisecond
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
	re, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.IgnoreCase|regexp2.Multiline)
	if err != nil {
		return nil, err
	}
	slowClock()
	re.MatchTimeout = matchLimit
	p := &Pattern{re: re, needs: needsOf(source)}
	if !strings.ContainsAny(source, `\^$.*+?()[]{}`) && !strings.ContainsFunc(source, foldsBeyondASCII) {
		p.words = bytes.Split(appendLower(nil, []byte(source)), []byte("|"))
	}
	return p, nil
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

// A Match is where a pattern matched.
type Match struct {
	Span
	groups *regexp2.Match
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
	start, length := g.ByteRange()
	return Span{start, start + length}, true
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
	start := time.Now()
	m, err := p.re.FindRunesMatch(t.decoded())
	p.charge(time.Since(start), err != nil)
	if m == nil {
		return Match{}, false
	}
	from := encodedLength(t.runes[:m.RuneIndex])
	return Match{Span{from, from + encodedLength(m.Runes())}, m}, true
}

func encodedLength(runes []rune) (n int) {
	for _, r := range runes {
		n += utf8.RuneLen(r)
	}
	return n
}

// charge rests a pattern that is too slow. One slow match that did end proves
// nothing: the machine may have been busy.
func (p *Pattern) charge(took time.Duration, gaveUp bool) {
	if took < slowMatch {
		p.slow, p.slowCount = 0, 0
		return
	}
	p.slow += took
	p.slowCount++
	if p.slow >= slowBudget && (gaveUp || p.slowCount > 2) {
		p.restUntil = time.Now().Add(restFactor * p.slow)
		p.slow, p.slowCount = 0, 0
	}
}

// Resting reports whether the pattern ran so slowly that it matches nothing for now.
func (p *Pattern) Resting() bool {
	return p != nil && !p.restUntil.IsZero() && time.Now().Before(p.restUntil)
}
