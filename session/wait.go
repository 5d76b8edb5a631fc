package session

import (
	"context"
	"fmt"
	"slices"
	"time"

	"roost/session/store"
	"roost/session/wire"
	"roost/signals"
)

// Wait blocks until a session is in one of the states, by default any but working,
// with no reply about to be typed. It fails if the session ends in another.
type Wait struct {
	Session string
	For     []signals.State
}

// Reached reports whether the row is as waited for.
func (a Wait) Reached(row store.Row) bool {
	return !row.Sending() && (slices.Contains(a.For, row.State) || len(a.For) == 0 && row.State != signals.Working)
}

func (a Wait) run(ctx context.Context, home store.Home) (row store.Row, err error) {
	s, err := Resolve(home, a.Session)
	if err != nil {
		return row, err
	}
	for ; ; time.Sleep(2 * time.Millisecond) { // a host is starting or leaving
		err := stream(ctx, s, wire.Request{Op: wire.OpWatch}, func(r wire.Response) bool {
			if r.Row != nil {
				row = *r.Row
			}
			return r.Row == nil || !a.Reached(row)
		})
		if err == nil || ctx.Err() != nil {
			return row, ctx.Err()
		}
		stored, ok := storedRow(s)
		if !ok {
			return row, unknown(a.Session)
		}
		if row = withoutHost(s, stored); !row.Alive && a.Reached(row) {
			return row, nil
		} else if !row.Alive {
			return row, fmt.Errorf("%q has ended as %s", row.Name, row.State)
		}
	}
}
