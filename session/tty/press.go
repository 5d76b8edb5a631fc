package tty

import (
	"context"
	"errors"
	"time"
)

// keyGap keeps keys apart, so that Esc and what follows are not read as one.
const keyGap = 60 * time.Millisecond

// Interrupt presses the profile's interrupt keys.
func (a *Agent) Interrupt(ctx context.Context) error {
	for i, key := range a.Profile.InterruptKeys() {
		if i > 0 && !pause(ctx, submitGap) {
			break
		}
		a.Console.Keys([]byte(key))
	}
	return nil
}

// Clear empties the input box.
func (a *Agent) Clear(ctx context.Context) error {
	const maxLines = 100
	if !a.await(ctx, stopTime, a.box.TryLock) {
		return errors.New("a reply is being typed into the input box\nhint: see it with: roost replies")
	}
	defer a.box.Unlock()
	a.awaitKeys(ctx)
	a.catchUp()
	for range maxLines {
		s := a.Status()
		if !s.Draft || s.Menu {
			return nil
		}
		keys := "\x15" // Ctrl+U, which shells and the kernel know
		if s.Boxed || a.Profile.Clear != "" {
			keys = a.observer.ClearKeys()
		}
		a.Console.Keys([]byte(keys))
		if !pause(ctx, keyGap) {
			break
		}
		a.catchUp()
	}
	return errors.New("the agent's input box would not empty\nhint: attach, and clear it there")
}
