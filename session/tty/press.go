package tty

import (
	"context"
	"errors"
	"time"

	"roost/session/agent"
)

const (
	// keyGap keeps keys apart, so that Esc and what follows are not read as one.
	keyGap = 60 * time.Millisecond
	// dialogTime is how long a dialog must have shown. Claude Code takes an earlier key for one meant for something else.
	dialogTime = 700 * time.Millisecond
	// pickTries counts the attempts at a choice, while they are seen to have had no effect.
	pickTries = 3
)

var errHighlight = errors.New("the menu's highlight did not move, so nothing was chosen\nhint: attach, and choose there")

// Answer picks a menu's choice. Before each key it checks that the same dialog shows.
func (a *Agent) Answer(ctx context.Context, dialog string, n int) (err error) {
	var shown time.Time
	a.catchUp()
	a.locked(func(time.Time) { shown = a.dialogShown })
	if a.Status().Dialog == "" {
		return agent.ErrNoDialog
	}
	gone := func() bool { return a.status.Dialog != dialog || !a.dialogShown.Equal(shown) }
	a.await(ctx, dialogTime-time.Since(shown), gone)
	for range pickTries {
		if err = a.pick(ctx, dialog, n); errors.Is(err, errHighlight) {
			continue
		}
		// Waiting keeps whoever looks next from answering it again. In a turn, a second dialog may look
		// just like the first, so only one of the start is tried again, if it put its highlight back.
		putBack := func() bool { at := a.observer.Highlighted(); return !a.status.Up && at > 0 && at != n }
		if err != nil || a.await(ctx, boxTime, gone) || !a.await(ctx, 0, putBack) {
			return err
		}
		err = errors.New("the agent did not take the choice\nhint: attach, and choose there")
	}
	return err
}

// pick moves the highlight from where it is now, and confirms once it is seen on choice n.
func (a *Agent) pick(ctx context.Context, dialog string, n int) error {
	var moves []string
	var confirm string
	var highlights bool
	err := agent.ErrDialogChanged
	a.locked(func(time.Time) {
		if a.status.Dialog == dialog {
			moves, confirm, err = a.observer.Pick(n)
			highlights = a.observer.Highlighted() > 0
		}
	})
	if err != nil {
		return err
	}
	for _, key := range moves {
		if err := a.pressIn(dialog, key); err != nil {
			return err
		}
		a.awaitRead(ctx)
		pause(ctx, keyGap)
	}
	if confirm == "" {
		return nil
	}
	if highlights && !a.await(ctx, boxTime, func() bool { return a.status.Dialog != dialog || a.observer.Highlighted() == n }) {
		return errHighlight
	}
	defer a.awaitRead(ctx)
	return a.pressIn(dialog, confirm)
}

func (a *Agent) pressIn(dialog, key string) error {
	if a.catchUp(); a.Status().Dialog != dialog {
		return agent.ErrDialogChanged
	}
	a.Console.Keys([]byte(key))
	return nil
}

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
	a.awaitKeys(ctx)
	a.catchUp()
	for range maxLines {
		s := a.Status()
		if !s.Draft || s.Dialog != "" {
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
