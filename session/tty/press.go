package tty

import (
	"context"
	"errors"
	"time"

	"roost/session/agent"
)

// keyGap keeps keys apart, so that Esc and what follows are not read as one.
const keyGap = 60 * time.Millisecond

// Answer picks a menu's choice. Before each key it checks that the same dialog shows.
func (a *Agent) Answer(ctx context.Context, dialog string, n int) error {
	var moves []string
	var confirm string
	var err error
	a.catchUp()
	a.locked(func(time.Time) {
		switch {
		case a.status.Dialog == "":
			err = agent.ErrNoDialog
		case a.status.Dialog != dialog:
			err = agent.ErrDialogChanged
		default:
			moves, confirm, err = a.observer.Pick(n)
		}
	})
	if err != nil {
		return err
	}
	for _, key := range moves {
		if err := a.pressIn(dialog, key); err != nil {
			return err
		}
		pause(ctx, keyGap)
	}
	if confirm != "" {
		if !a.await(ctx, boxTime, func() bool { return a.status.Dialog != dialog || a.observer.Highlighted() == n }) {
			return errors.New("the menu's highlight did not move, so nothing was chosen\nhint: attach, and choose there")
		}
		if err := a.pressIn(dialog, confirm); err != nil {
			return err
		}
	}
	// So that whoever looks next does not answer it again.
	a.await(ctx, boxTime, func() bool { return a.status.Dialog != dialog })
	return nil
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
