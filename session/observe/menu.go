package observe

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"roost/profile"
	"roost/signals"
)

// A menu is a dialog as it was read from the screen.
type menu struct {
	question, subject string
	choices           []choice
	line              string // the question, if it shares a line with the choices
	sideways          bool   // the choices are buttons in a row
	highlighted       int    // from 1; 0 if unknown
	typed             int    // likewise, the choice whose key has been typed at the cursor
}

type choice struct {
	label string
	key   string // the number or letter that picks it
	x, y  int    // where it starts, its number included
	mark  bool
}

func (m *menu) labels() []string {
	var labels []string
	for _, c := range m.choices {
		labels = append(labels, c.label)
	}
	return labels
}

// untyped returns line without the echo of a choice's key, which makes no other dialog of it.
func (m *menu) untyped(line string) string {
	if m.typed == 0 {
		return line
	}
	return strings.TrimSuffix(line, m.choices[m.typed-1].key)
}

// asking gives m the question that a pattern or a report found, if there is one.
func (m *menu) asking(question string) *menu {
	if question = signals.Inert(m.untyped(question), maxQuestion); !strings.HasSuffix(m.question, question) {
		m.question = question
	}
	return m
}

// fingerprint leaves out spaces, which move when lines wrap anew, and what blinks.
func (m *menu) fingerprint() string {
	h := fnv.New64a()
	for _, part := range append(m.labels(), m.question, m.subject) {
		fmt.Fprintln(h, strings.Map(func(c rune) rune {
			if c == ' ' || isSpinner(c) {
				return -1
			}
			return c
		}, part))
	}
	return strconv.FormatUint(h.Sum64(), 36)
}

// Shows reports whether the last frame has that dialog. A Status keeps one for a moment after it has left.
func (o *Observer) Shows(dialog string) bool {
	return o.status.Dialog == dialog && o.view.menu != nil && o.view.menu.fingerprint() == dialog
}

// Highlighted returns the choice that Enter would take, from 1, or 0 if that is unknown.
func (o *Observer) Highlighted() int {
	if m := o.view.menu; m != nil {
		return cmp.Or(m.typed, m.highlighted)
	}
	return 0
}

// A Way is how a choice can be made. At least one of Moves and Key will do.
type Way struct {
	Pointer bool     // the menu has a highlight, and Moves are the arrows that take it to the choice
	Moves   []string // each to be written by itself
	Away    []string // with no Moves: the arrow that leaves the choice, and the one that returns
	Key     string   // its number or letter, if it takes one
	Alone   bool     // no Enter may follow Key
}

// Way returns how to choose choice n, from 1, of the dialog now showing.
func (o *Observer) Way(n int) (Way, error) {
	m := o.view.menu
	switch {
	case m == nil || len(m.choices) == 0:
		return Way{}, errors.New("the menu's choices cannot be read from the screen\nhint: attach to answer it")
	case n < 1 || n > len(m.choices):
		return Way{}, fmt.Errorf("there is no choice %d: the menu has 1 to %d", n, len(m.choices))
	}
	var w Way
	if o.reader.pick != profile.PickArrows {
		w.Key = m.choices[n-1].key
	}
	w.Alone = w.Key != "" && o.reader.pick == profile.PickNumber
	if w.Pointer = m.highlighted > 0 && !w.Alone; !w.Pointer && w.Key == "" {
		return w, errors.New("the menu does not show which choice is selected\nhint: attach to answer it")
	}
	step := -1
	if n == 1 {
		step = 1
	}
	if w.Pointer && n == m.highlighted {
		w.Away = append(o.arrows(step, m.sideways), o.arrows(-step, m.sideways)...)
	} else if w.Pointer {
		w.Moves = o.arrows(n-m.highlighted, m.sideways)
	}
	return w, nil
}

// arrows returns the keys that move a highlight by steps.
func (o *Observer) arrows(steps int, sideways bool) []string {
	prefix, back, forward := "\x1b[", "A", "B"
	if o.screen.Modes().AppCursor {
		prefix = "\x1bO"
	}
	if sideways {
		back, forward = "D", "C"
	}
	if steps < 0 {
		return slices.Repeat([]string{prefix + back}, -steps)
	}
	return slices.Repeat([]string{prefix + forward}, steps)
}
