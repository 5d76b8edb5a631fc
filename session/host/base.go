package host

import (
	"fmt"
	"sync"
	"time"

	"roost/session/board"
	"roost/session/console"
	"roost/session/store"
	"roost/signals"
)

// base is all that the parts of a host share. Each keeps the rest of its state to itself.
type base struct {
	// Any goroutine may use these.
	loop
	console *console.Console
	errands sync.WaitGroup // what a leaving host waits a moment for: its clients, git, onNotify

	// These are for the host's own goroutine.
	*store.Ledger
	spec   Spec
	events *store.Log
	retry  *time.Timer
}

// retryLater has the host settle again in a while: nothing announces that a full disk has room again.
func (b *base) retryLater() {
	if b.retry != nil {
		b.retry.Stop()
	}
	b.retry = time.AfterFunc(2*time.Second, b.poke)
}

// note logs an event. With all, the screen is complete and its last line is logged too.
func (b *base) note(event string, all bool) {
	line := stamp(event)
	b.console.Note(line, all)
	_, _ = b.events.Write([]byte(line)) // a full disk costs the log, never the agent
}

func stamp(event string) string {
	return fmt.Sprintf("[%s] %s\n", time.Now().Format(time.RFC3339), signals.Inert(event, 400))
}

// typedTo reports whether a person may be typing where a reply would go. A driver's replies pass its box by.
func (b *base) typedTo() bool { return !b.Record.Profile.Driven() && b.console.Attended() }

// renewGroup lets the session's group talk on, now that the user has come to it. Any goroutine may call it.
func (b *base) renewGroup() {
	if group := b.spec.Record.Group; group != "" {
		board.Of(b.Home, group).Renew()
	}
}

// cannotStore words the failure to write one of the session's files, if there was one.
func cannotStore(err error) error {
	if err != nil {
		return fmt.Errorf("cannot store the session: %w", err)
	}
	return nil
}
