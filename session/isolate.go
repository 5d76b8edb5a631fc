package session

import (
	"context"
	"errors"
	"os"
	"strings"

	"roost/config"
	"roost/session/environ"
	"roost/session/store"
	"roost/session/worktree"
)

// WantsWorktree reports whether the launch gets a worktree, and whether anyone asked outright.
func (a Launch) WantsWorktree(settings *config.Settings) (wanted, asked bool) {
	for _, choice := range []*bool{a.Worktree, settings.Presets[a.Preset].Worktree} {
		if choice != nil {
			return *choice, true
		}
	}
	child := os.Getenv(environ.SessionVariable) != ""
	// A job, such as a test run, is about the files as they are.
	job := len(a.Command) > 0 && a.Profile == ""
	return !job && (settings.WorktreeIsolation == "all" || settings.WorktreeIsolation == "children" && child), false
}

// place gives the record its checkout: a new worktree, or the one that its directory is in.
// undo is for a launch that then fails.
func (a Launch) place(ctx context.Context, settings *config.Settings, r *store.Record) (undo func(), notices []string, err error) {
	if wanted, asked := a.WantsWorktree(settings); wanted {
		c, told, err := worktree.Create(ctx, r.Dir, r.Name)
		if err == nil {
			r.Checkout, r.Dir, r.NeedsSetup = c, c.DirFor(r.Dir), len(settings.WorktreeSetup) > 0
			r.Unstarted = r.NeedsSetup
			return func() { c.Abandon(ctx) }, told, nil
		} else if asked || !errors.Is(err, worktree.ErrImpossible) {
			return nil, nil, err
		}
		reason, _, _ := strings.Cut(err.Error(), "\n")
		notices = []string{reason + "; the session runs without one"}
	}
	r.Checkout = worktree.Find(ctx, r.Dir)
	return func() {}, notices, nil
}
