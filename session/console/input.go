package console

import (
	"errors"
	"fmt"
	"os"
	"time"

	"roost/screen"
	"roost/session/keys"
	"roost/session/outlet"
	"roost/session/wire"
)

// Listen passes the terminal's input to the program until one of roost's own keys,
// or until the terminal fails or Interrupt is called, which leave the action empty.
// typed is input to take first.
func (v *Viewer) Listen(m *keys.Matcher, typed []byte, interrupted func() bool) wire.Left {
	left := ReadKeys(v.file, m, typed, interrupted, v.keys, v.learn)
	left.Probing = v.probing
	return left
}

// ReadKeys is Listen for any terminal: it gives the program's input to press, and the terminal's answers to learn.
// A read deadline in the past makes it ask whether it is interrupted.
func ReadKeys(file *os.File, m *keys.Matcher, typed []byte, interrupted func() bool, press, learn func([]byte)) wire.Left {
	in, err := outlet.NewInlet(file)
	buffer := make([]byte, 4096)
	var input []byte
	for data, waiting := typed, false; err == nil; {
		m.Feed(data)
		input = input[:0]
		for token, ok := m.Next(); ok; token, ok = m.Next() {
			switch {
			case token.Kind == keys.Input:
				input = append(input, token.Data...)
			case token.Kind == keys.Answer:
				learn(token.Data)
			case token.Action != "":
				press(input)
				return wire.Left{Action: token.Action, Typed: m.Flush()}
			}
		}
		press(input)
		if wait := m.Wait(); wait > 0 {
			_, waiting = file.SetReadDeadline(time.Now().Add(wait)), true
		} else if waiting {
			_, waiting = file.SetReadDeadline(time.Time{}), false
		}
		if interrupted() {
			break
		}
		var n int
		n, err = in.Read(buffer)
		if data = buffer[:n]; errors.Is(err, os.ErrDeadlineExceeded) {
			press(m.Flush())
			err, waiting = nil, true
		}
	}
	return wire.Left{}
}

// Interrupt makes Listen ask whether it is interrupted.
func (v *Viewer) Interrupt() { _ = v.file.SetReadDeadline(time.Unix(1, 0)) }

func (v *Viewer) keys(p []byte) {
	if len(p) == 0 || v.readOnly {
		return
	}
	// The last terminal to type sets the size. Gaining or losing focus is not typing.
	if focus := len(p) == 3 && p[1] == '[' && (p[2] == 'I' || p[2] == 'O'); !focus {
		v.console.With(func(s *screen.Screen) {
			cols, rows := s.Size()
			v.console.resize(v)
			if newCols, newRows := s.Size(); newCols != cols || newRows != rows {
				v.repaint(v.home())
			}
		})
	}
	v.console.Keys(p)
}

func (v *Viewer) learn(answer []byte) {
	if last := Learn(&v.terminal, answer); last && v.probing {
		v.probing = false
		_ = v.console.home.SaveTerminal(v.terminal) // at worst the agent is told the older colours
		v.console.With(func(*screen.Screen) {
			v.probeEnd = time.Time{}
			v.console.answer(time.Now())
		})
	}
}

// Learn takes a terminal's answer to one of wire.Probe's queries, and reports whether it was the last.
func Learn(t *screen.Terminal, answer []byte) (last bool) {
	switch final := answer[len(answer)-1]; {
	case answer[1] == ']':
		t.LearnColour(string(answer))
	case final == 'u':
		t.Kitty = true
	case final == 't':
		_, _ = fmt.Sscanf(string(answer), "\x1b[6;%d;%dt", &t.CellHeight, &t.CellWidth)
	default:
		return final == 'c'
	}
	return false
}
