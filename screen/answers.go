package screen

import (
	"bytes"
	"cmp"
	"fmt"
)

const (
	primaryAttributes = "\x1b[?62;22c" // a VT220 with colour
	maxAnswers        = 64 << 10
)

// answers holds what the program is owed, in order.
type answers struct {
	terminal Terminal
	text     []byte
	late     []lateAnswer
}

// lateAnswer is rendered when taken, since the real terminal may be seen by then.
type lateAnswer struct {
	at     int // its place in text
	render func(Terminal) string
}

func (a *answers) full() bool { return len(a.text)+32*len(a.late) >= maxAnswers }

func (a *answers) add(text string) {
	if !a.full() {
		a.text = append(a.text, text...)
	}
}

func (a *answers) addf(format string, args ...any) { a.add(fmt.Sprintf(format, args...)) }

func (a *answers) addLate(render func(Terminal) string) {
	if !a.full() {
		a.late = append(a.late, lateAnswer{len(a.text), render})
	}
}

func (a *answers) clear() { a.text, a.late = nil, nil }

// SetTerminal says what to answer about the user's terminal.
func (s *Screen) SetTerminal(t Terminal) { s.answers.terminal = t }

// AnswersNeedTerminal reports whether a waiting answer depends on the Terminal.
func (s *Screen) AnswersNeedTerminal() bool { return len(s.answers.late) > 0 }

// TakeAnswers returns the answers to the program's queries, in order, or nil.
// Once 64 KiB wait, further queries get none.
func (s *Screen) TakeAnswers() []byte {
	a := &s.answers
	var out []byte
	done := 0
	for _, late := range a.late {
		out = append(append(out, a.text[done:late.at]...), late.render(a.terminal)...)
		done = late.at
	}
	out = append(out, a.text[done:]...)
	a.clear()
	return out
}

// query answers a CSI query if it can, and reports whether c is one.
func (s *Screen) query(c *csi) bool {
	a, n := &s.answers, c.arg(0, 0)
	switch c.command {
	case 'c':
		a.addIf(n == 0, primaryAttributes)
	case greater | 'c':
		a.addIf(n == 0, "\x1b[>1;10;0c")
	case equals | 'c':
		a.addIf(n == 0, "\x1bP!|00000000"+terminator)
	case greater | 'q':
		a.addIf(n == 0, "\x1bP>|roost"+terminator)
	case 'n', question | 'n':
		s.statusReport(c.command != 'n', n)
	case dollar | 'p':
		a.addf("\x1b[%d;%d$y", n, s.ansiModeState(c.params[0]))
	case question | dollar | 'p':
		a.addf("\x1b[?%d;%d$y", n, s.privateModeState(c.params[0]))
	case question | 'm':
		a.addIf(n == 4, fmt.Sprintf("\x1b[>4;%dm", s.modes.otherKeys))
	case question | 'u':
		flags := s.grid.kittyFlags()
		a.addLate(func(t Terminal) string {
			if !t.Kitty {
				return ""
			}
			return fmt.Sprintf("\x1b[?%du", flags)
		})
	case 'x', question | 'S', question | 'g', star | 'y', dollar | 'w', dollar | 'u', quote | 'v',
		ampersand | 'u', apostrophe | '|', hash | '|', hash | 'R', greater | space | 'q':
	default:
		return false
	}
	return true
}

// addIf leaves out the answer to what is itself an answer, echoed back.
func (a *answers) addIf(asked bool, text string) {
	if asked {
		a.add(text)
	}
}

func (s *Screen) statusReport(private bool, n int) {
	x, y := s.column()+1, s.cursor.y-s.originRow()+1
	switch a := &s.answers; {
	case n == 5 && !private:
		a.add("\x1b[0n")
	case n == 6 && !private:
		a.addf("\x1b[%d;%dR", y, x)
	case n == 6:
		a.addf("\x1b[?%d;%dR", y, x)
	case n == 996 && private:
		a.addLate(Terminal.colourScheme)
	}
}

// answerPixels reports the size of an area given in cells.
func (s *Screen) answerPixels(code, cols, rows int) {
	s.answers.addLate(func(t Terminal) string {
		return fmt.Sprintf("\x1b[%d;%d;%dt", code, rows*cmp.Or(t.CellHeight, 16), cols*cmp.Or(t.CellWidth, 8))
	})
}

// answerSetting answers DECRQSS, by which Neovim finds true colour and curly underlines.
func (s *Screen) answerSetting(name string) {
	reply := "0$r"
	switch name {
	case "m":
		reply = "1$r" + string(bytes.TrimPrefix(s.cursor.pen.appendSGR(nil), []byte("\x1b[")))
	case "r":
		reply = fmt.Sprintf("1$r%d;%dr", s.top+1, s.bottom)
	case " q":
		reply = fmt.Sprintf("1$r%d q", s.modes.cursorShape)
	}
	s.answers.add("\x1bP" + reply + terminator)
}
