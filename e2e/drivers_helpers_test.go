package e2e

import (
	"os"
	"slices"
	"time"

	"roost/session/store"
	"roost/signals"
)

// turn sends a reply to a driven session, and returns its row once the reply has gone and it is in one of the states.
func (w *world) turn(id, text string, states ...signals.State) store.Row {
	w.t.Helper()
	w.roost("send", id, text)
	return w.awaitRow(id, func(r store.Row) bool { return r.Queued == 0 && slices.Contains(states, r.State) })
}

// showsWithin reports whether the terminal comes to match pattern in the next few seconds.
func (term *terminal) showsWithin(pattern string) bool {
	deadline := time.Now().Add(3 * time.Second)
	shows := false
	return eventually(func() bool { shows = matches(pattern, term.text()); return shows || time.Now().After(deadline) }) && shows
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
