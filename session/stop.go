package session

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"roost/session/environ"
	"roost/session/host"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wire"
	"roost/session/wiring"
	"roost/signals"
)

// Stop ends a session's agent and all that it started.
type Stop struct{ Session string }

func (a Stop) run(ctx context.Context, home store.Home) (Done, error) {
	return Done{}, stopThen(ctx, home, a.Session, func(l *store.Ledger) error {
		if !l.Row.Interrupted {
			return nil
		}
		l.Row.ChangedAt = time.Now()
		return l.SaveRow(dismissed(l.Row))
	})
}

// dismissed returns the row of an ended session that is not to restart by itself.
func dismissed(row store.Row) store.Row {
	if row.Interrupted {
		row.State, row.Interrupted, row.Turn, row.Problem = signals.Stopped, false, false, ""
	}
	return row
}

// stopThen ends all of a session's processes, and runs then with its lock held.
func stopThen(ctx context.Context, home store.Home, name string, then func(*store.Ledger) error) error {
	s, err := Resolve(home, name)
	if err != nil {
		return err
	}
	if os.Getenv(environ.SessionVariable) == s.ID {
		signal.Ignore(syscall.SIGTERM, syscall.SIGHUP) // this process is among them
	}
	for done, killed := false, false; !done; {
		_, err := askOr(ctx, s, wire.Request{Op: wire.OpStop}, func(l *store.Ledger) (wire.Response, error) {
			done = true
			host.EndSurvivors(l)
			l.RemoveSockets()
			wiring.Undo(l.Session, l.Record) // a host that was killed has not
			return wire.Response{}, then(l)
		})
		if row, _ := s.Row(); errors.Is(err, errHung) && !killed && proc.IsHost(row.HostPID, s.ID) {
			killed = true
			err = syscall.Kill(row.HostPID, syscall.SIGKILL)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
