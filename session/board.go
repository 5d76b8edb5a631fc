package session

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"roost/session/board"
	"roost/session/store"
)

// Boards returns the name of every group that has a session or a board, sorted.
type Boards struct{}

func (Boards) run(_ context.Context, home store.Home) ([]string, error) {
	rows, err := storedRows(home)
	groups := append([]string{}, board.Groups(home)...)
	for _, row := range rows {
		if row.Group != "" {
			groups = append(groups, row.Group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups), err
}

// A BoardVerb is something to do on a board.
type BoardVerb string

// The verbs, with the fields of UseBoard that each reads.
const (
	BoardList    BoardVerb = "list"
	BoardAdd     BoardVerb = "add"     // Title, Text, After
	BoardClaim   BoardVerb = "claim"   // Task, or 0 for the next that is free
	BoardDone    BoardVerb = "done"    // Task, Text
	BoardDrop    BoardVerb = "drop"    // Task, Text
	BoardRelease BoardVerb = "release" // Task
	BoardAssign  BoardVerb = "assign"  // Task, To
	BoardNote    BoardVerb = "note"    // Text, and Task or 0 for the board itself
	BoardLock    BoardVerb = "lock"    // Paths
	BoardUnlock  BoardVerb = "unlock"  // Paths, or none for all
)

// UseBoard reads or changes a group's board.
type UseBoard struct {
	Verb  BoardVerb
	Group string // may be left out if As or To is given, or there is only one
	As    string // the session that acts; empty for the user

	Session string // in place of Group, a session whose board is meant, on any machine

	Task  int
	Title string
	Text  string // a detail, a result or a note
	After []int
	To    string // a session
	Paths []string
}

// BoardUsed is a board as an action left it.
type BoardUsed struct {
	Board   board.Board
	Task    *board.Task // the one acted on
	Notices []string    // of messages that could not be passed on
}

func (a UseBoard) run(ctx context.Context, home store.Home) (BoardUsed, error) {
	if _, err := a.member(ctx, home, a.Session); err != nil {
		return BoardUsed{}, err
	}
	actor, err := a.member(ctx, home, a.As)
	if err != nil {
		return BoardUsed{}, err
	}
	assignee, err := a.member(ctx, home, a.To)
	if err != nil {
		return BoardUsed{}, err
	}
	if err := a.chooseGroup(ctx, home); err != nil {
		return BoardUsed{}, err
	}
	files := board.Of(home, a.Group)
	if a.Verb == BoardList {
		b, err := files.Read()
		if err != nil {
			return BoardUsed{}, err
		}
		b.Sweep(atWork(home))
		return BoardUsed{Board: *b}, nil
	}
	a.Paths = lockPaths(actor.Dir, a.Paths)
	var used BoardUsed
	b, err := files.Update(func(b *board.Board) error {
		b.Sweep(atWork(home))
		if err := a.apply(b, actor, assignee); err != nil {
			return err
		}
		used.Notices = a.announce(ctx, home, b, actor)
		return nil
	})
	if err != nil {
		return BoardUsed{}, err
	}
	used.Board = *b
	used.Task, _ = b.Task(a.Task)
	return used, nil
}

func (a *UseBoard) apply(b *board.Board, actor, assignee store.Row) (err error) {
	m := memberOf(actor)
	if a.Verb == BoardClaim || a.Verb == BoardLock {
		if m == board.User {
			return fmt.Errorf("only a session can %s\nhint: name one with --as", a.Verb)
		} else if !actor.Alive {
			return Ended(actor.Name)
		}
	}
	switch a.Verb {
	case BoardAdd:
		a.Task, err = b.Add(m, a.Title, a.Text, a.After)
		return err
	case BoardClaim:
		if a.Task == 0 {
			if a.Task, err = b.Next(m); err != nil {
				return err
			}
		}
		return b.Claim(m, a.Task)
	case BoardDone:
		return b.Finish(m, a.Task, board.Done, a.Text)
	case BoardDrop:
		return b.Finish(m, a.Task, board.Dropped, a.Text)
	case BoardRelease:
		return b.Release(m, a.Task)
	case BoardAssign:
		if assignee.ID == "" {
			return errors.New("name the session to assign it to")
		}
		return b.Assign(memberOf(assignee), a.Task)
	case BoardNote:
		return b.Note(m, a.Task, a.Text)
	case BoardLock:
		return b.Lock(m, a.Paths)
	case BoardUnlock:
		return b.Unlock(m, a.Paths)
	}
	return fmt.Errorf("a board cannot %q", a.Verb)
}

// member returns the row of a session that is named in the action, and settles on its board.
func (a *UseBoard) member(ctx context.Context, home store.Home, name string) (store.Row, error) {
	if name == "" {
		return store.Row{}, nil
	}
	row, err := latestRow(ctx, home, name)
	if a.Group != "" && row.Group != a.Group { // another group may have the name too
		if inGroup, missing := latestRow(ctx, home, a.Group+"/"+name); missing == nil {
			row, err = inGroup, nil
		}
	}
	if err != nil {
		return row, err
	}
	group := row.Group
	if group == "" {
		group = projectOf(row.Dir)
	}
	if a.Group != "" && a.Group != group {
		return row, fmt.Errorf("%q is not in the group %s\nhint: a session joins one as it starts: roost run --group", row.Name, a.Group)
	}
	a.Group = group
	return row, nil
}

// chooseGroup falls back on the only group that could be meant.
func (a *UseBoard) chooseGroup(ctx context.Context, home store.Home) error {
	if board.IsProject(a.Group) {
		return nil
	} else if a.Group != "" {
		return checkGroup(a.Group)
	}
	groups, err := Boards{}.run(ctx, home)
	if err != nil {
		return err
	}
	if holders := slices.DeleteFunc(slices.Clone(groups), func(group string) bool {
		b, err := board.Of(home, group).Read()
		if err == nil {
			_, err = b.Task(a.Task)
		}
		return errors.As(err, &board.Refusal{})
	}); len(holders) > 0 {
		groups = holders
	}
	switch len(groups) {
	case 0:
		return errors.New("there is no group yet\nhint: name one with --group")
	case 1:
		a.Group = groups[0]
		return nil
	}
	return fmt.Errorf("it could be the board of %s\nhint: name one with --group", strings.Join(groups, " or "))
}

func memberOf(row store.Row) board.Member {
	if row.ID == "" {
		return board.User
	}
	return board.Member{ID: row.ID, Name: row.Name, Stint: row.Stint}
}

// atWork tells from the disk whether a member still runs in the stint in which it took something.
// So a killed host's claims are free with nobody to release them, and no host is waited for.
func atWork(home store.Home) func(board.Member) bool {
	rows := map[string]store.Row{}
	return func(m board.Member) bool {
		row, seen := rows[m.ID]
		if !seen {
			s := home.Session(m.ID)
			row, _ = storedRow(s)
			row.Alive = row.Alive && s.Locked()
			rows[m.ID] = row
		}
		return row.Alive && row.Stint <= m.Stint
	}
}

// lockPaths makes paths relative to the top of the checkout, so that members in
// different worktrees or directories name a file alike.
func lockPaths(dir string, paths []string) (clean []string) {
	top := dir
	if len(paths) > 0 && dir != "" {
		if up, err := revParse(dir, "--show-cdup"); err == nil {
			top = filepath.Join(dir, up)
		}
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if inside, err := filepath.Rel(top, path); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
		clean = append(clean, filepath.Clean(path))
	}
	return clean
}

// projectOf returns the root of the repository that dir is in or is a worktree of, else dir.
func projectOf(dir string) string {
	if common, err := revParse(dir, "--path-format=absolute", "--git-common-dir"); err == nil {
		return strings.TrimSuffix(common, "/.git")
	}
	return dir
}

func revParse(dir string, flags ...string) (string, error) {
	out, err := exec.Command("git", append([]string{"-C", dir, "rev-parse"}, flags...)...).Output()
	return strings.TrimSuffix(string(out), "\n"), err
}
