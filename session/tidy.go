package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"roost/config"
	"roost/session/host"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wire"
)

// staleTime is how long after its last progress a session is no longer restarted unasked.
const staleTime = 6 * time.Hour

// Tidy does what the settings ask for with no one's word: it restarts the sessions that were
// working when their host or machine went down, and deletes those that ended long ago.
// The list calls it as it opens, and when it sees a row become Interrupted.
type Tidy struct{}

// Tidied tells what was restarted, and what could not be and why.
type Tidied struct {
	Resumed []store.Row
	Notices []string
}

func (Tidy) run(ctx context.Context, home store.Home) (Tidied, error) {
	settings, err := config.Load("/")
	if err != nil {
		return Tidied{}, err
	}
	rows, err := storedRows(home)
	if err != nil {
		return Tidied{}, err
	}
	age := cleanupAge(settings)
	_, _ = PurgeOld{}.run(ctx, home) // what fails is tried again next time
	for _, row := range rows {
		if age > 0 && expired(row, age) {
			expire(ctx, home.Session(row.ID), age)
		}
	}
	if settings.AutoResume != "interrupted" {
		return Tidied{}, nil
	}
	return resumeInterrupted(ctx, home, rows, false), nil
}

func expired(row store.Row, age time.Duration) bool {
	return !row.Alive && !row.Pinned && row.Queued+row.Unconfirmed == 0 && !row.ChangedAt.IsZero() && time.Since(row.ChangedAt) > age
}

func expire(ctx context.Context, s store.Session, age time.Duration) {
	// One that cannot be deleted now is tried again next time.
	_, _ = askOr(ctx, s, wire.Request{Op: wire.OpReplies}, func(l *store.Ledger) (wire.Response, error) {
		if !expired(l.Row, age) || len(proc.Family(l.Processes())) > 0 || holdsWork(ctx, l) {
			return wire.Response{}, nil
		}
		_, err := trash(ctx, l)
		return wire.Response{}, err
	})
}

// ResumeInterrupted restarts the sessions that were working when their host or
// machine went down, whatever autoResume says and however long ago that was.
type ResumeInterrupted struct{}

func (ResumeInterrupted) run(ctx context.Context, home store.Home) (Tidied, error) {
	rows, err := storedRows(home)
	return resumeInterrupted(ctx, home, rows, true), err
}

var errNotDue = errors.New("not due for a restart")

func resumeInterrupted(ctx context.Context, home store.Home, rows []store.Row, asked bool) (result Tidied) {
	for _, row := range rows {
		s := home.Session(row.ID)
		if row = withoutHost(s, row); !row.Interrupted || !row.Turn || row.Profile == "" {
			continue
		}
		resumed, err := resume(ctx, s, func(l *store.Ledger, spec *host.Spec) error {
			switch {
			case !l.Row.Interrupted:
				return errNotDue
			case !spec.Record.Continuable() && !spec.Record.Resumable():
				return errors.New("its profile has no resume")
			case !spec.Record.Continuable():
				return errors.New("the agent had not stored its conversation yet")
			case !asked && time.Since(l.Log().Written()) > staleTime:
				return errNotDue
			case !asked && spec.Record.Restarts >= host.MaxRestarts:
				return fmt.Errorf("it was restarted %d times already", host.MaxRestarts)
			}
			spec.Record.Restarts++
			if l.NeedsNudge(host.ContinueText) {
				spec.Reply = &store.Reply{Text: host.ContinueText}
			}
			return missingCredentials(*spec)
		})
		if err == nil {
			result.Resumed = append(result.Resumed, resumed.Row)
		} else if !errors.Is(err, errNotDue) {
			result.Notices = append(result.Notices, fmt.Sprintf("%s was not restarted: %v", row.Name, err))
		}
	}
	return result
}
