package look

import (
	"fmt"

	"roost/session/worktree"
	"roost/signals"
)

// State returns the sign and the colour of a state.
func (t Theme) State(state signals.State) (glyph string, style Style) {
	switch state {
	case signals.NeedsInput:
		return "●", t.Asking
	case signals.Working:
		return "◐", t.Working
	case signals.Native:
		return "◆", t.Working
	case signals.Ready:
		return "○", t.Muted
	case signals.Done:
		return "✓", t.Good
	case signals.Failed:
		return "✗", t.Bad
	}
	return "■", t.Muted
}

// Lines returns the lines added and removed, or "" for none.
func (t Theme) Lines(n worktree.Count) string {
	if n == (worktree.Count{}) {
		return ""
	}
	return t.Good.On("+"+brief(n.Added)) + " " + t.Bad.On("−"+brief(n.Removed))
}

func brief(n int) string {
	if n >= 10_000 {
		return fmt.Sprint(n/1000, "k")
	}
	return fmt.Sprint(n)
}
