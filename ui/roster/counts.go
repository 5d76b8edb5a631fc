package roster

import (
	"fmt"
	"strings"

	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
)

// Counts is how many sessions are in the states that the list keeps track of.
type Counts struct {
	asking, working, done, failed, unread int

	Interrupted int
}

func count(rows []store.Row) (c Counts) {
	for i := range rows {
		if rows[i].Unreachable {
			continue
		}
		if rows[i].Interrupted {
			c.Interrupted++
		}
		switch rows[i].State {
		case signals.NeedsInput:
			c.asking++
			continue
		case signals.Working:
			c.working++
			continue
		case signals.Done:
			c.done++
		case signals.Failed:
			c.failed++
		}
		if rows[i].Unread {
			c.unread++
		}
	}
	return c
}

// Title is the terminal's: it counts the sessions that ask, or that ended a turn unseen.
func (c Counts) Title() string {
	if n := c.asking + c.unread; n > 0 {
		return fmt.Sprintf("(%d) roost", n)
	}
	return "roost"
}

// View tells the counts in words, or in glyphs if those take more than width.
func (c Counts) View(t look.Theme, width int) string {
	asks := "need you"
	if c.asking == 1 {
		asks = "needs you"
	}
	var phrases, glyphs []string
	add := func(n int, state signals.State, word string) {
		if glyph, style := t.State(state); n > 0 {
			phrases = append(phrases, style.On(fmt.Sprint(n, " ", word)))
			glyphs = append(glyphs, style.On(fmt.Sprint(glyph, " ", n)))
		}
	}
	add(c.asking, signals.NeedsInput, asks)
	add(c.working, signals.Working, "working")
	add(c.failed, signals.Failed, "failed")
	add(c.done, signals.Done, "done")
	if line := t.Dotted(phrases...); look.Width(line) <= width {
		return line
	}
	return strings.Join(glyphs, "  ")
}
