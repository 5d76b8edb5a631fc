package screen

import (
	"bytes"
	"unicode/utf8"
)

// The parser follows Paul Williams's state machine for DEC terminals
// (https://vt100.net/emu/dec_ansi_parser), with these departures:
//   - Input is UTF-8, and C1 controls are ignored.
//   - A sequence is collected whole and then parsed, so that it can be relayed,
//     dropped or handed over unfinished. One state thus stands for all of CSI's,
//     and one for OSC, DCS, SOS, PM and APC.
//   - A colon separates sub-parameters, and BEL ends an OSC.
type state uint8

const (
	ground state = iota
	character
	escape
	csiEntry
	controlString
	stringEscape
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f

	terminator  = "\x1b\\"
	maxSequence = 256
	maxString   = 64 << 10
	maxParams   = 32
)

type parser struct {
	state state
	seq   []byte // the unfinished sequence; one byte over its limit marks it as too long
	csi   csi
}

// relay is the output for an attached terminal.
type relay struct {
	on        bool
	out       []byte
	streaming bool // the terminal is inside a string too long to hold back
}

func (r *relay) send(p []byte) {
	if r.on {
		r.out = append(r.out, p...)
	}
}

// Write feeds the screen a program's output. It never fails.
func (s *Screen) Write(p []byte) (int, error) {
	if len(p) > 0 {
		s.relay.streaming = false // a string that has lost a part is not worth ending
	}
	s.feed(p)
	return len(p), nil
}

// Relay is Write that also appends to dst what an attached terminal should get:
// whole sequences only, less queries and whatever would harm the user's own state.
func (s *Screen) Relay(dst, p []byte) []byte {
	s.relay.on, s.relay.out = true, dst
	s.feed(p)
	dst, s.relay.on, s.relay.out = s.relay.out, false, nil
	return dst
}

// Pending returns the unfinished sequence. Paint, Pending and the remaining
// bytes give the same screen.
func (s *Screen) Pending() []byte {
	if s.parser.state == ground {
		return nil
	}
	pending := bytes.Clone(s.parser.seq)
	if s.parser.state == stringEscape {
		pending = append(pending, esc)
	}
	return pending
}

// feed is the same as step for each byte, with shortcuts for text, line ends,
// whole CSI sequences and the bodies of strings.
func (s *Screen) feed(p []byte) {
	sent := 0 // p[sent:i] is yet to be relayed, as it is
	for i := 0; i < len(p); {
		b := p[i]
		switch {
		case s.parser.state == controlString && b >= ' ':
			n := 1
			for i+n < len(p) && p[i+n] >= ' ' {
				n++
			}
			s.collectString(p[i : i+n])
			i, sent = i+n, i+n
			continue
		case s.parser.state != ground:
		case b >= ' ':
			if n := s.printRun(p[i:]); n > 0 {
				i += n
				continue
			}
		case b == '\r':
			s.cursor.x = 0
			i++
			continue
		case b == '\n':
			s.lineFeed()
			i++
			continue
		case b == esc && i+2 < len(p) && p[i+1] == '[':
			if n := s.cursor.pen.applyCommon(p[i+2:]); n > 0 {
				i += 2 + n
				continue
			}
			c := &s.parser.csi
			n := c.parse(p[i+2:])
			if n == 0 {
				break
			}
			start := i
			if i += 2 + n; c.command == 'm' {
				s.cursor.pen.apply(c)
			} else if !s.draw(c) {
				s.relay.send(p[sent:start])
				if sent = start; !s.configure(c) {
					sent = i
				}
			}
			continue
		}
		s.relay.send(p[sent:i])
		s.step(b)
		i, sent = i+1, i+1
	}
	s.relay.send(p[sent:])
}

// step takes one byte. It defines the parser's behaviour.
func (s *Screen) step(b byte) {
	p := &s.parser
	switch {
	case p.state == character:
		s.stepCharacter(b)
	case p.state == controlString:
		s.stepString(b)
	case p.state == stringEscape:
		if s.endString(terminator); b != '\\' {
			s.step(esc)
			s.step(b)
		}
	case b == esc:
		p.state, p.seq = escape, append(p.seq[:0], b)
	case b == can || b == sub:
		p.state = ground
	case b < ' ':
		if s.execute(b) {
			s.relay.send([]byte{b})
		}
	case b == del:
	case b >= utf8.RuneSelf:
		p.state, p.seq = character, p.seq[:0]
		s.stepCharacter(b)
	case p.state == ground:
		s.endCharacter(rune(b))
	default:
		s.stepSequence(b)
	}
}

func (s *Screen) stepCharacter(b byte) {
	p := &s.parser
	if p.seq = append(p.seq, b); !utf8.FullRune(p.seq) {
		return
	}
	r, size := utf8.DecodeRune(p.seq)
	if s.endCharacter(r); size < len(p.seq) {
		s.step(b) // it cut the character short, and may start another
	}
}

func (s *Screen) endCharacter(r rune) {
	s.parser.state = ground
	s.print(r)
	if isC1 := r >= 0x80 && r < 0xa0; s.relay.on && !isC1 {
		s.relay.out = utf8.AppendRune(s.relay.out, r)
	}
}

func (s *Screen) stepSequence(b byte) {
	p := &s.parser
	if len(p.seq) <= maxSequence {
		p.seq = append(p.seq, b)
	}
	pass := false
	switch first := len(p.seq) == 2; {
	case first && b == '[':
		p.state = csiEntry
		return
	case first && (b == ']' || b == 'P' || b == '_' || b == '^' || b == 'X'):
		p.state = controlString
		return
	case b < '0' || p.state == csiEntry && b < '@':
		return
	case len(p.seq) > maxSequence:
	case p.state == escape:
		pass = s.escapeDispatch(p.seq[1:])
	case p.csi.parse(p.seq[2:]) > 0:
		pass = s.draw(&p.csi) || s.configure(&p.csi)
	}
	if p.state = ground; pass {
		s.relay.send(p.seq)
	}
}

func (s *Screen) stepString(b byte) {
	switch {
	case b >= ' ':
		s.collectString([]byte{b})
	case b == esc:
		s.parser.state = stringEscape
	case b == bel && s.parser.seq[1] == ']':
		s.endString("\a")
	case b == can || b == sub:
		if s.relay.streaming {
			s.relay.send([]byte{can})
		}
		s.leaveString()
	}
}

// collectString holds a string's body back until it ends or outgrows maxString.
// From there on it has no effect here, and is either streamed or dropped.
func (s *Screen) collectString(body []byte) {
	p := &s.parser
	if len(p.seq) <= maxString {
		n := min(len(body), maxString+1-len(p.seq))
		p.seq, body = append(p.seq, body[:n]...), body[n:]
		if len(p.seq) > maxString && s.relay.on && carriesData(p.seq[1], p.seq[2:]) {
			s.relay.streaming = true
			s.relay.send(p.seq)
		}
	}
	if s.relay.streaming {
		s.relay.send(body)
	}
}

func (s *Screen) endString(end string) {
	seq := s.parser.seq
	if s.relay.streaming {
		s.relay.send([]byte(end))
	} else if len(seq) <= maxString && s.stringDispatch(seq[1], seq[2:], end) {
		s.relay.send(seq)
		s.relay.send([]byte(end))
	}
	s.leaveString()
}

func (s *Screen) leaveString() {
	s.parser.state, s.relay.streaming = ground, false
	if cap(s.parser.seq) > 4<<10 {
		s.parser.seq = nil
	}
}

// csi is a parsed control sequence.
type csi struct {
	command uint32 // the final byte, with the private marker and intermediate above it
	count   int    // at least 1: an absent parameter is 0
	subs    uint64 // bit i: parameter i follows a colon
	params  [maxParams]uint16
}

// A command is its final byte plus any of these.
const (
	question = '?' << 16
	greater  = '>' << 16
	less     = '<' << 16
	equals   = '=' << 16

	space      = ' ' << 8
	bang       = '!' << 8
	quote      = '"' << 8
	hash       = '#' << 8
	dollar     = '$' << 8
	ampersand  = '&' << 8
	apostrophe = '\'' << 8
	star       = '*' << 8
)

// parse reads what follows CSI, and returns its length: 0 unless it is whole and well formed.
func (c *csi) parse(p []byte) int {
	p = p[:min(len(p), maxSequence-2)]
	var command, value uint32
	i, count := 0, 0
	if b := p[0]; b >= '<' && b <= '?' {
		command, i = uint32(b)<<16, 1
	}
	c.subs = 0
	for ; i < len(p); i++ {
		b := p[i]
		if b-'0' <= 9 {
			value = min(value*10+uint32(b-'0'), 0xffff)
			continue
		}
		if count < maxParams {
			c.params[count] = uint16(value)
			count++
		}
		if value = 0; b == ';' {
			continue
		}
		if b == ':' {
			c.subs |= 1 << (count & 63) & (1<<maxParams - 1)
			continue
		}
		if b >= ' ' && b < '0' && i+1 < len(p) {
			command |= uint32(b) << 8
			i++
			b = p[i]
		}
		if b < '@' || b >= del {
			break
		}
		c.command, c.count = command|uint32(b), count
		return i + 1
	}
	return 0
}

func (c *csi) isSub(i int) bool { return c.subs>>(i&63)&1 != 0 }

// arg returns parameter i, or def if that is absent or 0.
func (c *csi) arg(i, def int) int {
	if i >= c.count || c.params[i] == 0 {
		return def
	}
	return int(c.params[i])
}
