package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"roost/session/store"
	"roost/session/worktree"
)

// Diff returns everything that has changed since a session's base, uncommitted and untracked too.
// With no worktree, the base is the commit that was checked out at its launch.
type Diff struct{ Session string }

// Diffed is a session's changes.
type Diffed struct {
	Branch string `json:"branch"`
	Into   string `json:"into,omitempty"` // the branch that Merge would merge them into
	worktree.Diff
}

func (a Diff) run(ctx context.Context, home store.Home) (Diffed, error) {
	s, r, err := recordIn(ctx, home, a.Session)
	if err != nil {
		return Diffed{}, err
	}
	d, err := r.Checkout.Diff(ctx)
	if err == nil {
		showCount(ctx, s, d.Count)
	}
	return Diffed{r.Checkout.Branch(), r.Checkout.Into, d}, err
}

// recordIn returns the record of a session that is in a repository.
func recordIn(ctx context.Context, home store.Home, name string) (s store.Session, r store.Record, err error) {
	if s, err = Resolve(home, name); err != nil {
		return s, r, err
	}
	if r, err = s.Record(); err != nil || r.Checkout.Root != "" {
		return s, r, err
	}
	// The repository was made after the launch, so all that it holds is new.
	if r.Checkout.Root = worktree.Find(ctx, r.Dir).Root; r.Checkout.Root == "" {
		err = fmt.Errorf("%q does not run in a git repository, so roost cannot tell what it changed", r.Name)
	}
	return s, r, err
}

// showCount corrects the row, for changes that its host had no event for.
func showCount(ctx context.Context, s store.Session, n worktree.Count) {
	if row, err := s.Row(); err == nil && row.Count != n {
		ctx, cancel := context.WithTimeout(ctx, listTime)
		defer cancel()
		_, _ = edit(ctx, s.Home, s.ID, store.Edit{Count: &n}) // the next count does as well
	}
}

// Comment sends the agent a remark on a line of its diff, as a reply.
type Comment struct {
	Session string
	Path    string
	Line    int    // 0 for the whole file
	Removed bool   // the line is one that was removed, numbered as it was
	Quote   string // the line's text
	Text    string
}

func (a Comment) run(ctx context.Context, home store.Home) (Sent, error) {
	if strings.TrimSpace(a.Text) == "" {
		return Sent{}, errors.New("the comment is empty")
	}
	place := worktree.Names([]string{a.Path})
	if a.Line > 0 {
		place += fmt.Sprintf(":%d", a.Line)
	}
	if a.Removed {
		place = "the removed line " + place
	}
	const longest = 200
	if quote := []rune(strings.TrimSpace(worktree.Printable(a.Quote))); len(quote) > 0 {
		place += " (`" + string(quote[:min(len(quote), longest)]) + "`)"
	}
	return Send{Session: a.Session, Text: "Review comment on " + place + ": " + a.Text}.run(ctx, home)
}

// Merge commits what is pending in a session's worktree and merges it into the base branch.
type Merge struct {
	Session string
	Into    string // in place of the base branch
	Message string // for the commit; by default, the session's task
}

// Merged is what came of a Merge. With Conflicts or InTheWay, nothing was changed.
type Merged struct{ worktree.Merge }

// Blocked returns what stopped the merge, or nil.
func (m Merged) Blocked() error {
	switch {
	case len(m.Conflicts) > 0:
		return fmt.Errorf("nothing was merged: it conflicts with %s in %s", m.Into, worktree.Names(m.Conflicts))
	case len(m.InTheWay) > 0:
		return fmt.Errorf("nothing was merged: your local changes to %s are in the way\nhint: commit or stash them, and merge again", worktree.Names(m.InTheWay))
	}
	return nil
}

// Summary tells of a merge that was not blocked.
func (m Merged) Summary() string {
	if m.Commit == "" {
		return "nothing to merge into " + m.Into
	}
	return fmt.Sprintf("merged into %s as %.8s", m.Into, m.Commit)
}

func (a Merge) run(ctx context.Context, home store.Home) (Merged, error) {
	s, r, err := recordIn(ctx, home, a.Session)
	if err != nil {
		return Merged{}, err
	} else if !r.Checkout.Made() {
		return Merged{}, fmt.Errorf("%q has no worktree of its own: its changes are in %s already\nhint: commit them there; next time, start it with --worktree", r.Name, r.Checkout.Root)
	}
	m, err := r.Checkout.Merge(ctx, a.Into, cmp.Or(strings.TrimSpace(a.Message), commitMessage(r)))
	if m.Commit != "" && m.Into == r.Checkout.Into {
		showCount(ctx, s, worktree.Count{})
	}
	return Merged{m}, err
}

// commitMessage is the task, under the session's name if its first line is too long for a subject.
func commitMessage(r store.Record) string {
	const longestSubject = 72
	subject, body, _ := strings.Cut(cmp.Or(r.Task, r.Name), "\n")
	if len([]rune(subject)) > longestSubject {
		subject, body = r.Name, r.Task
	}
	return subject + "\n\n" + body
}

// HandOver asks the agent to resolve the conflicts that stopped a Merge.
type HandOver struct {
	Session   string
	Into      string
	Conflicts []string
}

func (a HandOver) run(ctx context.Context, home store.Home) (Sent, error) {
	text := fmt.Sprintf("Your work conflicts with the branch %s in: %s. In this worktree, commit your changes, merge %[1]s, "+
		"resolve the conflicts so that both sides' intent is kept, and commit the result.", a.Into, worktree.Names(a.Conflicts))
	return Send{Session: a.Session, Text: text, AfterTurn: true}.run(ctx, home)
}
