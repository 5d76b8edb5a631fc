package tty

import (
	"bytes"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"roost/session/keys"
)

// An Event is one thing that the terminal sent.
type Event struct {
	Msg   tea.Msg // nil for an unfinished sequence
	Typed []byte  // the bytes of a key or a paste; nil for the mouse and for answers to queries
}

type decoder struct {
	uv.EventDecoder
	buf           []byte
	searched      int // how much of an open paste is known not to end it
	paste         keys.PasteWatch
	sawAttributes bool
}

func (d *decoder) pasting() bool { return bytes.HasPrefix(d.buf, []byte(ansi.BracketedPasteStart)) }

// patience returns how long the waiting bytes may wait for more, before they stand for themselves.
// Only Esc and Alt with one key look like the start of a sequence. Anything longer was split on its way.
func (d *decoder) patience() (wait time.Duration, waiting bool) {
	if len(d.buf) <= 2 && bytes.HasPrefix(d.buf, []byte{ansi.ESC}) {
		return escapeWait, true
	}
	return answerWait, len(d.buf) > 0 && !d.pasting()
}

// rest gives up the bytes of an unfinished event.
func (d *decoder) rest() []Event {
	rest := d.buf
	d.buf, d.searched = nil, 0
	if len(rest) == 0 {
		return nil
	}
	return []Event{{Typed: rest}}
}

// decode returns the events that p completes. Once expired, no more is coming and a prefix stands for itself.
func (d *decoder) decode(p []byte, expired bool) (events []Event) {
	if d.paste.Abandoned(d.pasting(), p, time.Now()) {
		d.buf = append(d.buf, ansi.BracketedPasteEnd...)
	}
	for d.buf = append(d.buf, p...); len(d.buf) > 0; {
		n, msg := d.next(expired)
		if n == 0 {
			break
		}
		switch msg := msg.(type) {
		case uv.KeyPressEvent:
			events = append(events, Event{tea.KeyPressMsg(msg), d.buf[:n:n]})
		case tea.PasteMsg:
			events = append(events, Event{msg, d.buf[:n:n]})
		case uv.MouseClickEvent:
			events = append(events, Event{Msg: tea.MouseClickMsg(msg)})
		case uv.MouseWheelEvent:
			events = append(events, Event{Msg: tea.MouseWheelMsg(msg)})
		case uv.PrimaryDeviceAttributesEvent:
			d.sawAttributes = true
			events = append(events, Event{Msg: msg})
		case uv.ForegroundColorEvent, uv.BackgroundColorEvent, uv.UnknownOscEvent, uv.KeyboardEnhancementsEvent, uv.ModeReportEvent:
			events = append(events, Event{Msg: msg})
		}
		d.buf = d.buf[n:]
	}
	return events
}

// next returns the first event and its length, which is 0 if it needs more bytes.
func (d *decoder) next(expired bool) (int, tea.Msg) {
	if d.pasting() {
		i := bytes.Index(d.buf[d.searched:], []byte(ansi.BracketedPasteEnd))
		if i < 0 {
			d.searched = len(d.buf) - len(ansi.BracketedPasteEnd)
			return 0, nil
		}
		end := d.searched + i
		d.searched = 0
		return end + len(ansi.BracketedPasteEnd), tea.PasteMsg{Content: string(d.buf[len(ansi.BracketedPasteStart):end])}
	}
	n, event := d.Decode(d.buf)
	_, unknown := event.(uv.UnknownEvent)
	prefix := !utf8.FullRune(d.buf) || n == len(d.buf) && (unknown || d.buf[n-1] == ansi.ESC || d.buf[0] == ansi.ESC && n <= 2)
	if prefix && !expired {
		return 0, nil
	}
	if key, ok := event.(uv.KeyPressEvent); ok && n == 2 && key.Code == uv.KeyEscape { // twice, and not with Alt
		return 1, uv.KeyPressEvent{Code: uv.KeyEscape}
	}
	if several, ok := event.(uv.MultiEvent); ok {
		event = several[0]
	}
	return max(n, 1), event
}
