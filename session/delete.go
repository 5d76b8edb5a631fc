package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"roost/config"
	"roost/session/store"
	"roost/session/worktree"
)

// Remove stops a session and deletes it, with its worktree. Restore brings both back.
type Remove struct{ Session string }

// Removed is a session that was deleted.
type Removed struct {
	ID      string   `json:"id" far:"session"`
	Notices []string `json:"notices,omitempty"` // why its worktree stays
}

func (a Remove) run(ctx context.Context, home store.Home) (result Removed, err error) {
	err = stopThen(ctx, home, a.Session, func(l *store.Ledger) (err error) {
		result, err = trash(ctx, l)
		return err
	})
	return result, err
}

// trash moves the session first, so that of two that share a worktree and go at once, one finds it unused.
func trash(ctx context.Context, l *store.Ledger) (Removed, error) {
	row := dismissed(l.Row)
	row.DeletedAt = time.Now()
	c := checkoutOf(ctx, l)
	if c.Made() && !l.Record.Checkout.Made() {
		// Once the worktree is put away, only the record can lead back to it.
		l.Record.Checkout = c
		if err := l.SaveRecord(l.Record); err != nil {
			return Removed{}, fmt.Errorf("cannot delete the session: %w", err)
		}
	}
	_ = l.SaveRow(row) // deleting must work on a full disk; with no date, no timer touches it
	if err := l.MoveToTrash(); err != nil {
		return Removed{}, fmt.Errorf("cannot delete the session: %w", err)
	}
	result := Removed{ID: l.ID}
	if err := putAway(ctx, l.Home, c); err != nil {
		result.Notices = []string{err.Error()}
	}
	return result, nil
}

// checkoutOf returns the session's checkout, which is found again if its record was lost.
func checkoutOf(ctx context.Context, l *store.Ledger) worktree.Checkout {
	if l.Record.Checkout.Root == "" && l.Row.Worktree != "" {
		return worktree.Find(ctx, l.Row.Worktree)
	}
	return l.Record.Checkout
}

func putAway(ctx context.Context, home store.Home, c worktree.Checkout) error {
	if !c.Made() {
		return nil
	}
	err := c.PutAway(context.WithoutCancel(ctx), func() error {
		rows, err := storedRows(home)
		for _, row := range rows {
			if dir, _ := filepath.EvalSymlinks(row.Dir); worktree.Within(dir, c.Root) {
				return fmt.Errorf("%q uses it", row.Name)
			}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("the worktree %s stays: %w", c.Root, err)
	}
	return nil
}

// Deleted returns the rows of the sessions that can be restored, the last deleted first.
type Deleted struct{}

func (Deleted) run(_ context.Context, home store.Home) ([]store.Row, error) {
	rows, err := storedRows(home.Trash())
	// A restore that was cut short may have left its row behind.
	rows = slices.DeleteFunc(rows, func(r store.Row) bool {
		_, err := os.Stat(home.Session(r.ID).Dir())
		return err == nil
	})
	slices.SortStableFunc(rows, func(a, b store.Row) int { return b.DeletedAt.Compare(a.DeletedAt) })
	return rows, err
}

// findDeleted is Resolve for the trash, where names repeat: the last deleted wins.
func findDeleted(ctx context.Context, home store.Home, name string) (store.Session, error) {
	rows, err := Deleted{}.run(ctx, home)
	if err != nil {
		return store.Session{}, err
	} else if len(rows) == 0 {
		return store.Session{}, errors.New("there is no deleted session")
	}
	if i := slices.IndexFunc(rows, func(r store.Row) bool { return name == "" || r.Name == name || r.Group+"/"+r.Name == name }); i >= 0 {
		return home.Trash().Session(rows[i].ID), nil
	}
	s, err := Resolve(home.Trash(), name)
	if errors.Is(err, ErrUnknown) || err == nil && !slices.ContainsFunc(rows, func(r store.Row) bool { return r.ID == s.ID }) {
		err = fmt.Errorf("no deleted session named %q\nhint: see them all with: roost restore", name)
	}
	return s, err
}

// withDeleted runs f on a deleted session, with its lock held.
func withDeleted(s store.Session, f func(*store.Ledger) error) error {
	lock, err := s.Lock()
	// Whoever deleted it may still be putting its worktree away.
	for deadline := time.Now().Add(time.Minute); errors.Is(err, store.ErrLocked) && time.Now().Before(deadline); lock, err = s.Lock() {
		time.Sleep(10 * time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("cannot open the deleted session: %w", err)
	}
	defer lock.Close()
	l, err := s.Open()
	if err != nil {
		return err
	}
	return f(l)
}

// Restore brings back a deleted session and its work, without starting it. With no Session, it is the last deleted.
type Restore struct{ Session string }

func (a Restore) run(ctx context.Context, home store.Home) (result Launched, err error) {
	s, err := findDeleted(ctx, home, a.Session)
	if err != nil {
		return result, err
	}
	err = withDeleted(s, func(l *store.Ledger) error {
		caches, err := l.Record.Checkout.BringBack(context.WithoutCancel(ctx))
		if err != nil {
			return fmt.Errorf("cannot bring back the worktree: %w", err)
		}
		if len(caches) > 0 {
			l.Record.NeedsSetup = true
			result.Notices = append(result.Notices, "caches are not kept, so build these again: "+worktree.Names(caches))
		}
		names, err := home.LockNames()
		if err != nil {
			return err
		}
		defer names.Close()
		if l.Record.Name, err = freeName(home, l.Row.Name, l.Row.Group, l.ID); err != nil {
			return err
		} else if l.Record.Name != l.Row.Name {
			result.Notices = append(result.Notices, fmt.Sprintf("the name %q is taken, so this session is %q", l.Row.Name, l.Record.Name))
		}
		if err := l.SaveRecord(l.Record); err != nil {
			return err
		}
		// Changed now, or the timer would take an old one straight back.
		result.Row = l.Row
		result.Row.Name, result.Row.DeletedAt, result.Row.ChangedAt = l.Record.Name, time.Time{}, time.Now()
		return home.Session(l.ID).TakeFromTrash(result.Row)
	})
	return result, err
}

// Purge deletes for good a session that was deleted, and its work, merged or not.
type Purge struct{ Session string }

func (a Purge) run(ctx context.Context, home store.Home) (Done, error) {
	if strings.TrimSpace(a.Session) == "" {
		return Done{}, unknown(a.Session)
	}
	s, err := findDeleted(ctx, home, a.Session)
	if err != nil {
		return Done{}, err
	}
	return Done{}, withDeleted(s, func(l *store.Ledger) error { return purge(ctx, home, l) })
}

func purge(ctx context.Context, home store.Home, l *store.Ledger) error {
	if c := l.Record.Checkout; c.Made() {
		others, err := Deleted{}.run(ctx, home)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(others, func(r store.Row) bool { return r.ID != l.ID && r.Worktree == c.Root }) {
			_ = putAway(ctx, home, c) // in case the deletion was cut short; one that must stay does
			if err := c.Discard(ctx); err != nil {
				return err
			}
		}
	}
	return l.Delete()
}

// PurgeOld deletes for good the sessions that were deleted cleanupDays ago, but none with unmerged work.
type PurgeOld struct{}

func (PurgeOld) run(ctx context.Context, home store.Home) (Done, error) {
	settings, err := config.Load("/")
	if err != nil || settings.CleanupDays == 0 {
		return Done{}, err
	}
	rows, err := Deleted{}.run(ctx, home)
	for _, row := range rows {
		if row.DeletedAt.IsZero() || time.Since(row.DeletedAt) < cleanupAge(settings) {
			continue
		}
		// One that cannot be purged now is tried again next time.
		_ = withDeleted(home.Trash().Session(row.ID), func(l *store.Ledger) error {
			if holdsWork(ctx, l) {
				return nil
			}
			return purge(ctx, home, l)
		})
	}
	return Done{}, err
}

func cleanupAge(settings *config.Settings) time.Duration {
	return time.Duration(settings.CleanupDays * 24 * float64(time.Hour))
}

func holdsWork(ctx context.Context, l *store.Ledger) bool {
	c := checkoutOf(ctx, l)
	return l.Row.Worktree != "" && (!c.Made() || c.Unmerged(ctx))
}
