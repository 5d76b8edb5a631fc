package screen

import (
	"slices"
	"strings"
)

// EventKind says what a program signalled.
type EventKind int

const (
	Bell         EventKind = iota // BEL; several in a row are one event
	Notification                  // OSC 9, or OSC 777 as "title: body"
	Progress                      // OSC 9;4; Text is what follows "4;"
	Mark                          // OSC 133; Text is its payload
	Status                        // an OSC 7501 report; Text is its payload
	Reset                         // RIS
)

// Event is a signal from the program that is not part of the screen.
type Event struct {
	Kind EventKind
	Text string
}

const (
	maxEvents = 512
	maxText   = 4096
)

func (s *Screen) report(kind EventKind, text string) {
	n := len(s.events)
	if kind == Bell && n > 0 && s.events[n-1].Kind == Bell {
		return
	}
	if n == maxEvents {
		s.events = slices.Delete(s.events, 0, maxEvents/2)
	}
	s.events = append(s.events, Event{kind, text})
}

// TakeEvents returns the events since the last take: in a flood, at least the newest 256.
func (s *Screen) TakeEvents() []Event {
	events := s.events
	s.events = nil
	return events
}

// inert returns the start of text as valid UTF-8, with no controls or direction overrides.
func inert(text []byte) string {
	return strings.Map(func(r rune) rune {
		if isUnsafe(r) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(string(text[:min(len(text), maxText)]), ""))
}
