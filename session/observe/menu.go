package observe

import (
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"roost/profile"
)

// A menu is a dialog as it was read from the screen.
type menu struct {
	question, subject string
	choices           []choice
	highlighted       int  // from 1; 0 if unknown
	numbered          bool // each choice has its number before it
	sideways          bool // the choices are buttons in a row
	typed             int  // the number typed at the cursor, under a menu with no highlight
}

type choice struct {
	label string
	x, y  int // where it starts, its number included
	mark  bool
}

func (m *menu) labels() []string {
	var labels []string
	for _, c := range m.choices {
		labels = append(labels, c.label)
	}
	return labels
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

// Highlighted returns the choice that Enter would take, from 1, or 0 if that is unknown.
func (o *Observer) Highlighted() int {
	if m := o.view.menu; m != nil {
		return max(m.highlighted, m.typed)
	}
	return 0
}

// Pick returns how to choose choice n, from 1, of the menu now showing. Write
// keys one at a time. Then write confirm, if there is one, once the same
// dialog still shows and Highlighted is n.
func (o *Observer) Pick(n int) (keys []string, confirm string, err error) {
	m := o.view.menu
	switch {
	case o.status.Dialog == "":
		return nil, "", errors.New("no menu is showing")
	case m == nil || len(m.choices) == 0:
		return nil, "", errors.New("the menu's choices cannot be read from the screen\nhint: attach to answer it")
	case n < 1 || n > len(m.choices):
		return nil, "", fmt.Errorf("there is no choice %d: the menu has 1 to %d", n, len(m.choices))
	case m.numbered && o.reader.pick == profile.PickNumber:
		return o.Digits(n), "", nil
	case m.highlighted > 0:
		// Not its number: that may act at once, and leave Enter to the next dialog.
		return o.arrows(n-m.highlighted, m.sideways), "\r", nil
	case o.Digits(n) != nil:
		return o.Digits(n), "\r", nil
	}
	return nil, "", errors.New("the menu does not show which choice is selected\nhint: attach to answer it")
}

// Digits returns the keys that type choice n's number, or nil if the menu now showing takes none.
func (o *Observer) Digits(n int) []string {
	if m := o.view.menu; m == nil || !m.numbered || o.reader.pick == profile.PickArrows {
		return nil
	}
	return strings.Split(strconv.Itoa(n), "")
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
