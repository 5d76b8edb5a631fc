package session

import (
	"context"

	"roost/session/store"
	"roost/session/wire"
)

// Answer picks a menu's choice, from 1.
type Answer struct {
	Session string
	Choice  int
	Dialog  string // the fingerprint of the dialog that the user saw; empty for the one that shows now
}

func (a Answer) run(ctx context.Context, home store.Home) (Done, error) {
	if a.Dialog == "" {
		row, err := Show{a.Session}.run(ctx, home)
		if err != nil {
			return Done{}, err
		}
		a.Dialog = row.Dialog
	}
	return askLive(ctx, home, a.Session, wire.Request{Op: wire.OpAnswer, Choice: a.Choice, Dialog: a.Dialog})
}

// Press presses keys, by name. A word that names none is typed as it is.
type Press struct {
	Session string
	Keys    []string
}

func (a Press) run(ctx context.Context, home store.Home) (Done, error) {
	return askLive(ctx, home, a.Session, wire.Request{Op: wire.OpKeys, Keys: a.Keys})
}

// Interrupt stops the turn.
type Interrupt struct{ Session string }

func (a Interrupt) run(ctx context.Context, home store.Home) (Done, error) {
	return askLive(ctx, home, a.Session, wire.Request{Op: wire.OpInterrupt})
}
