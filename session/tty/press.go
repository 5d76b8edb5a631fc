package tty

import (
	"context"
	"errors"
	"slices"
	"strings"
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
	p := picker{Agent: a, dialog: dialog, n: n}
	a.catchUp()
	a.locked(func(time.Time) { p.since = a.dialogShown })
	if a.Status().Dialog == "" {
		return agent.ErrNoDialog
	}
	a.await(ctx, dialogTime-time.Since(p.since), p.gone)
	for try := range pickTries {
		// A pointer that arrows did not move may only mark the default.
		if err = p.pick(ctx, try == 1 && errors.Is(err, errHighlight)); errors.Is(err, errHighlight) {
			continue
		}
		// Waiting keeps whoever looks next from answering it again. In a turn, a second dialog may look
		// just like the first, so only one of the start is tried again, if it put its highlight back.
		putBack := func() bool {
			at := a.observer.Highlighted()
			return !a.status.Up && at > 0 && at != n && !p.byNumber
		}
		if err != nil || a.await(ctx, boxTime, p.gone) || !a.await(ctx, 0, putBack) {
			return err
		}
		err = errors.New("the agent did not take the choice\nhint: attach, and choose there")
	}
	return err
}

// A picker makes choice n of one dialog.
type picker struct {
	*Agent
	dialog   string
	n        int
	since    time.Time // when the dialog came up, as of the last key: a repaint caught half done resets that
	byNumber bool
}

// gone, chosen and echoed run with the console locked.
func (p *picker) gone() bool   { return p.status.Dialog != p.dialog || !p.dialogShown.Equal(p.since) }
func (p *picker) chosen() bool { return p.status.Dialog == p.dialog && p.observer.Highlighted() == p.n }
func (p *picker) echoed() bool { return p.status.Draft && !p.status.Boxed }

// pick moves the highlight from where it is now, or types the number, and confirms once that shows.
func (p *picker) pick(ctx context.Context, preferNumber bool) error {
	var moves, digits []string
	var confirm, before string
	err := agent.ErrDialogChanged
	p.locked(func(time.Time) {
		if p.status.Dialog == p.dialog {
			moves, confirm, err = p.observer.Pick(p.n)
			digits, before = p.observer.Digits(p.n), p.shown()
		}
	})
	if err != nil {
		return err
	}
	defer p.awaitRead(ctx)
	lines, _ := p.pty.readsLines()
	if p.byNumber = digits != nil && (lines || preferNumber || slices.Equal(moves, digits)); p.byNumber {
		if moves = digits; lines { // it sees no key before Enter
			err := p.press(strings.Join(digits, "") + confirm)
			// The echo may make the old dialog look like a new one for a moment.
			p.await(ctx, landTime, func() bool { return p.status.Dialog == "" })
			return err
		}
	}
	for _, key := range moves {
		if err := p.press(key); err != nil {
			return err
		}
		p.awaitRead(ctx)
		pause(ctx, keyGap)
	}
	switch {
	case confirm == "":
		return nil
	case p.byNumber:
		return p.confirmNumber(ctx, confirm, before)
	case p.await(ctx, boxTime, p.chosen):
		return p.press(confirm)
	case p.Status().Dialog != p.dialog:
		return agent.ErrDialogChanged
	}
	return errHighlight
}

// confirmNumber follows a typed number with confirm, unless the number has acted by itself.
func (p *picker) confirmNumber(ctx context.Context, confirm, before string) error {
	reacted := func() bool { return p.status.Dialog != p.dialog || p.shown() != before }
	p.await(ctx, boxTime, func() bool { return reacted() || p.chosen() })
	p.catchUp()
	switch {
	case p.await(ctx, 0, func() bool { return p.echoed() && p.status.Dialog == "" }):
		p.Console.Keys([]byte(confirm)) // the echo has spoilt a pattern that ends with its line
		return nil
	case p.await(ctx, 0, func() bool { return p.echoed() || p.chosen() }):
	case p.await(ctx, 0, reacted):
		return nil
	case p.await(ctx, 0, func() bool { return p.observer.Highlighted() > 0 }):
		return errHighlight
	}
	return p.press(confirm)
}

func (p *picker) press(key string) error {
	var same bool
	p.catchUp()
	p.locked(func(time.Time) { same, p.since = p.status.Dialog == p.dialog, p.dialogShown })
	if !same {
		return agent.ErrDialogChanged
	}
	p.Console.Keys([]byte(key))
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
