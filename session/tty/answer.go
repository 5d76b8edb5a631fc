package tty

import (
	"cmp"
	"context"
	"errors"
	"time"

	"roost/session/agent"
	"roost/session/observe"
)

const (
	// dialogTime is how long a dialog must have shown. Claude Code takes an earlier key for one meant for something else.
	dialogTime = 700 * time.Millisecond
	// repaintTime is the wait for the rest of a frame that was caught half drawn.
	repaintTime = time.Second
	// pickTries counts the attempts at a choice, while they are seen to have had no effect.
	pickTries = 3
)

var (
	errHighlight = errors.New("the menu's highlight did not move, so nothing was chosen\nhint: attach, and choose there")
	errNotTaken  = errors.New("the agent has not reacted to the choice, and still shows its dialog\nhint: attach, and look there")
	errTyped     = errors.New("something is already typed at the agent's question, so nothing was chosen\nhint: attach, and answer there")
)

// Answer picks a menu's choice. Before each key it checks that the same dialog shows.
func (a *Agent) Answer(ctx context.Context, dialog string, n int) (err error) {
	p := picker{Agent: a, dialog: dialog, n: n}
	a.catchUp()
	a.locked(func(time.Time) { p.since = a.dialogShown })
	if s := a.Status(); s.Dialog == "" {
		return agent.ErrNoDialog
	} else if s.Draft && !s.Boxed {
		return errTyped
	}
	// A key that acted by itself is no draft.
	defer a.locked(func(time.Time) { a.draft.submitted("") })
	a.await(ctx, dialogTime-time.Since(p.since), p.gone)
	for try := range pickTries {
		// A pointer that arrows did not move may only mark the default.
		if err = p.pick(ctx, try == 1 && errors.Is(err, errHighlight)); errors.Is(err, errHighlight) {
			continue
		} else if err != nil {
			return err
		}
		// Waiting keeps whoever looks next from answering it again.
		if !a.await(ctx, stopTime, p.reacted) && a.Status().ExitCode == nil {
			return errNotTaken
		}
		// In a turn, a second dialog may look just like the first, so only one of the start is tried again.
		if a.await(ctx, boxTime, p.gone) || !a.holds(p.putBack) {
			return nil
		}
		err = errNotTaken
	}
	return err
}

// A picker makes choice n of one dialog.
type picker struct {
	*Agent
	dialog  string
	n       int
	since   time.Time // when the dialog came up, as of the last key: a repaint caught half done resets that
	pressed time.Time // the last key that could make the choice
	byKey   bool
}

// These run with the console locked.
func (p *picker) gone() bool    { return p.status.Dialog != p.dialog || !p.dialogShown.Equal(p.since) }
func (p *picker) reacted() bool { return p.gone() || p.printed.After(p.pressed) }
func (p *picker) shows() bool   { return p.observer.Shows(p.dialog) }
func (p *picker) chosen() bool  { return p.shows() && p.observer.Highlighted() == p.n }
func (p *picker) echoed() bool  { return p.status.Draft && !p.status.Boxed }

func (p *picker) putBack() bool {
	at := p.observer.Highlighted()
	return !p.status.Up && at > 0 && at != p.n && !p.byKey
}

// pick prefers the arrows, which commit to nothing: a number may act at once, and leave Enter to the next dialog.
func (p *picker) pick(ctx context.Context, preferKey bool) error {
	var way observe.Way
	err := agent.ErrDialogChanged
	p.await(ctx, repaintTime, func() bool {
		unreadable := p.status.Dialog == p.dialog && p.status.Choices == nil
		if !unreadable && !p.shows() {
			return false
		}
		way, err = p.observer.Way(p.n)
		return true
	})
	if err != nil {
		return err
	}
	defer p.awaitRead(ctx)
	lines := p.pty.readsLines()
	switch p.byKey = way.Key != "" && (lines || preferKey || !way.Pointer); {
	case !p.byKey:
		return p.byArrows(ctx, way)
	case way.Alone:
		return p.press(ctx, way.Key)
	case lines: // it sees no key before Enter
		err := p.press(ctx, way.Key+"\r")
		// The echo may make the old dialog look like a new one for a moment.
		p.await(ctx, landTime, func() bool { return p.status.Dialog == "" })
		return err
	}
	return p.byTyping(ctx, way.Key)
}

// byArrows moves the highlight, and presses Enter once that shows.
func (p *picker) byArrows(ctx context.Context, way observe.Way) error {
	// A program whose pointer is fixed may take only digits. One with an input box has been described, and its pointer moves.
	if way.Away != nil && way.Key != "" && !p.Status().Boxed {
		if err := p.move(ctx, way.Away[:1]); err != nil {
			return err
		}
		moved := p.await(ctx, boxTime, func() bool { return p.shows() && !p.chosen() })
		if err := p.move(ctx, way.Away[1:]); err != nil {
			return err
		} else if !moved {
			return errHighlight
		}
	}
	switch err := p.move(ctx, way.Moves); {
	case err != nil:
		return err
	case p.await(ctx, boxTime, p.chosen):
		return p.press(ctx, "\r")
	case p.Status().Dialog != p.dialog:
		return agent.ErrDialogChanged
	}
	return errHighlight
}

func (p *picker) move(ctx context.Context, arrows []string) error {
	for _, key := range arrows {
		if err := p.press(ctx, key); err != nil {
			return err
		}
		p.awaitRead(ctx)
		pause(ctx, keyGap)
	}
	return nil
}

// byTyping types a choice's key, and then Enter unless the key has acted by itself.
func (p *picker) byTyping(ctx context.Context, key string) error {
	var before string
	var marked bool
	p.locked(func(time.Time) { before, marked = p.shown(), p.chosen() })
	if err := p.press(ctx, key); err != nil {
		return err
	}
	p.awaitRead(ctx)
	changed := func() bool { return p.status.Dialog != p.dialog || p.shown() != before }
	moved := func() bool { return !marked && p.chosen() }
	p.await(ctx, boxTime, func() bool { return changed() || moved() })
	p.catchUp()
	switch {
	case p.holds(func() bool { return p.echoed() && !p.shows() && cmp.Or(p.status.Dialog, p.dialog) == p.dialog }):
		p.Console.Keys([]byte("\r")) // the echo has spoilt a pattern that ends with its line
		return nil
	case p.holds(p.echoed), p.holds(moved):
	case p.holds(changed), marked && p.holds(p.reacted): // a fixed pointer, drawn again, is of the next dialog
		return nil
	case !marked && p.holds(func() bool { return p.observer.Highlighted() > 0 }):
		return errHighlight
	}
	return p.press(ctx, "\r")
}

func (p *picker) press(ctx context.Context, key string) error {
	p.catchUp()
	if !p.await(ctx, repaintTime, func() bool {
		p.since, p.pressed = p.dialogShown, time.Now()
		return p.shows()
	}) {
		return agent.ErrDialogChanged
	}
	p.Console.Keys([]byte(key))
	return nil
}
