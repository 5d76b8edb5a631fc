package keys

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Kind says what a Token is.
type Kind int

// The kinds of token.
const (
	Input  Kind = iota // the agent's, exactly as they came
	Bound              // one of roost's own keys
	Answer             // a terminal's answer to a query. The host answers the agent's, so it is roost's
)

// A Token is a piece of a terminal's input. Its Data holds until the next call to the Matcher.
type Token struct {
	Kind   Kind
	Data   []byte
	Action string
}

const (
	pasteStart  = "\x1b[200~"
	pasteEnd    = "\x1b[201~"
	maxSequence = 64

	escapeWait   = 8 * time.Millisecond // a lone Esc must not feel late
	sequenceWait = 500 * time.Millisecond
)

// A Matcher splits a terminal's input into tokens. It decodes keys only to recognise
// them: the bytes that it passes on are the ones that it was given.
type Matcher struct {
	literal  string            // the action that passes the next key through
	legacy   map[string]string // actions by a key's bytes
	bindings map[Key]string

	buffer  []byte
	sent    int // how much of the unfinished sequence in buffer was flushed
	pasting bool
	paste   PasteWatch
	quoting bool
}

// NewMatcher returns a matcher for the keys that bindings names, by action.
func NewMatcher(bindings map[string][]string, literal string) (*Matcher, error) {
	m := &Matcher{literal: literal, legacy: map[string]string{}, bindings: map[Key]string{}}
	for action, names := range bindings {
		for _, name := range names {
			k, err := Parse(name)
			if err != nil {
				return nil, fmt.Errorf("keys.%s: %w", action, err)
			}
			m.bindings[k] = action
			m.legacy[k.Bytes(false)], m.legacy[k.Bytes(true)] = action, action
		}
	}
	return m, nil
}

// Feed adds input, which must not change until Next has reported false.
func (m *Matcher) Feed(p []byte) {
	if m.paste.Abandoned(m.pasting, p, time.Now()) {
		m.pasting = false
	}
	if len(m.buffer) == 0 {
		m.buffer = p
	} else {
		m.buffer = append(m.buffer, p...)
	}
}

// Next returns the next token, or false if what is left is unfinished.
func (m *Matcher) Next() (Token, bool) {
	for len(m.buffer) > 0 {
		n, token := m.scan()
		if n == 0 {
			m.buffer = bytes.Clone(m.buffer)
			break
		}
		data, sent := m.buffer[:n], min(m.sent, n)
		m.buffer, m.sent = m.buffer[n:], m.sent-sent
		if token.Data = data[sent:]; sent > 0 {
			token.Kind = Input // the agent has its start, and must have the rest
		}
		if len(token.Data) > 0 {
			return token, true
		}
	}
	return Token{}, false
}

// Wait returns how long to wait for the rest of an unfinished sequence before Flush; 0 with none.
func (m *Matcher) Wait() time.Duration {
	switch {
	case len(m.buffer) == m.sent:
		return 0
	case len(m.buffer) <= 2 || m.sent > 0 || m.pasting: // Esc, or Alt with [, ] or O
		return escapeWait
	}
	return sequenceWait
}

// Flush gives up the unfinished sequence to the agent. It is still followed, as it may begin or end a paste.
func (m *Matcher) Flush() []byte {
	data := m.buffer[m.sent:]
	m.sent = len(m.buffer)
	return data
}

// scan returns the length of the buffer's first token, or 0 if it is unfinished.
func (m *Matcher) scan() (int, Token) {
	b := m.buffer
	if m.pasting {
		if i := bytes.Index(b, []byte(pasteEnd)); i >= 0 {
			m.pasting = false
			return i + len(pasteEnd), Token{}
		}
		if i := bytes.LastIndexByte(b, esc); i >= 0 && bytes.HasPrefix([]byte(pasteEnd), b[i:]) {
			return i, Token{}
		}
		return len(b), Token{}
	}
	n := sequenceLength(b)
	if n == 0 {
		return 0, Token{}
	}
	if n == 2 && b[0] == esc && (m.sent > 0 || b[1] < ' ' && m.legacy[string(b[:2])] == "") {
		n = 1 // Esc, and then another key
	}
	sequence := b[:n]
	if isAnswer(sequence) {
		return n, Token{Kind: Answer}
	}
	m.pasting = string(sequence) == pasteStart
	action, press := m.legacy[string(sequence)], true
	if k, down, ok := Decode(sequence); ok {
		action, press = m.bindings[k], down
	}
	switch {
	case m.sent > 0:
	case m.quoting:
		m.quoting = !press
	case action == "":
		for b[0] != esc && n < len(b) && b[n] != esc && m.legacy[string(b[n:n+1])] == "" {
			n++
		}
	case !press:
		return n, Token{Kind: Bound}
	case action == m.literal:
		m.quoting = true
		return n, Token{Kind: Bound}
	default:
		return n, Token{Kind: Bound, Action: action}
	}
	return n, Token{}
}

// sequenceLength returns the length of the byte, Alt key, control sequence or colour
// answer that b starts with, or 0 if it is unfinished.
func sequenceLength(b []byte) int {
	switch {
	case b[0] != esc:
		return 1
	case len(b) == 1:
		return 0
	case b[1] == '[':
		for i := 2; i < len(b); i++ {
			if c := b[i]; '@' <= c && c <= '~' {
				return i + 1
			} else if c < ' ' || c > '~' || i == maxSequence {
				return i
			}
		}
		return 0
	case b[1] == 'O' && len(b) == 2:
		return 0
	case b[1] == 'O' && '@' <= b[2] && b[2] <= '~':
		return 3
	case b[1] == ']':
		return colourLength(b)
	}
	return 2
}

// colourLength measures an answer to OSC 4, 10 or 11. Anything else that starts so is Alt+].
func colourLength(b []byte) int {
	body := b[2:min(len(b), maxSequence)]
	begins := func(head string) bool { return bytes.HasPrefix([]byte(head), body[:min(len(body), len(head))]) }
	end := 2 + len(body) - len(bytes.TrimLeft(body, "0123456789abcdefABCDEFrg;:/#"))
	switch rest := b[end:]; {
	case !begins("4;") && !begins("10;") && !begins("11;"), end == maxSequence:
	case len(rest) == 0 || len(rest) == 1 && rest[0] == esc:
		return 0
	case rest[0] == '\a':
		return end + 1
	case rest[0] == esc && rest[1] == '\\':
		return end + 2
	}
	return 2
}

func isAnswer(s []byte) bool {
	if len(s) < 4 {
		return false
	}
	last := s[len(s)-1]
	return s[1] == ']' || s[2] == '?' && (last == 'c' || last == 'u' || last == 'y') || last == 't' && string(s[2:4]) == "6;"
}

// Decode reads a key in its xterm, kitty or modifyOtherKeys form. It is not down
// if it is a release, or a modifier by itself.
func Decode(s []byte) (k Key, down, ok bool) {
	if len(s) < 4 || s[1] != '[' || s[2] < '0' || s[2] > '9' {
		return Key{}, false, false
	}
	params := append(strings.Split(string(s[2:len(s)-1]), ";"), "", "")
	part := func(param, i int) int {
		n, _ := strconv.Atoi(append(strings.Split(params[param], ":"), "", "")[i])
		return n
	}
	k = Key{code: rune(part(0, 0)), final: s[len(s)-1], mods: max(part(1, 0)-1, 0) &^ locks}
	if k.final == '~' && k.code == 27 {
		k.code, k.final = rune(part(2, 0)), 'u'
	} else if base := part(0, 2); base != 0 && k.code > 0x7f {
		k.code = rune(base) // a non-Latin layout names the key that is in the same place
	}
	const release, keypadEnter, firstModifier, lastModifier = 3, 57414, 57441, 57454
	if k.code == keypadEnter {
		k.code = '\r'
	}
	return k, part(1, 1) != release && (k.code < firstModifier || k.code > lastModifier), true
}
