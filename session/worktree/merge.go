package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"roost/config"
)

// A Merge is what came of merging. With Conflicts or InTheWay, nothing was changed.
type Merge struct {
	Into      string   `json:"into"`
	Commit    string   `json:"commit,omitempty"` // the branch's new tip; empty if nothing was merged
	Conflicts []string `json:"conflicts,omitempty"`
	InTheWay  []string `json:"inTheWay,omitempty"` // files with local changes, where the branch is checked out
}

// Merge commits what is pending in the worktree, with that message, and merges it
// into a branch, by default its base. It tries all of that on the side first.
func (c Checkout) Merge(ctx context.Context, into, message string) (Merge, error) {
	m := merger{c: c, g: c.git(ctx), Merge: Merge{Into: cmp.Or(into, c.Into)}}
	err := m.run(message)
	return m.Merge, err
}

type merger struct {
	Merge
	c      Checkout
	g      git
	tip    string // of the branch, before
	target string // where it is checked out, if anywhere
}

func (m *merger) run(message string) error {
	if err := m.check(); err != nil || len(m.Conflicts) > 0 {
		return err
	}
	staged, discard, err := m.g.scratch(filepath.Join(m.c.adminDir(), "index"))
	if err != nil {
		return err
	}
	defer discard()
	trial, pending, err := m.snapshot(staged)
	if err != nil {
		return err
	}
	if tree, err := m.try(trial); tree == "" {
		return err
	}
	if pending {
		staged.stdin = message
		if err := staged.run("commit", "--quiet", "--cleanup=whitespace", "--file=-"); err != nil {
			return fmt.Errorf("cannot commit the pending changes, so nothing was merged: %w", err)
		}
		if err := m.g.run("reset", "--quiet"); err != nil {
			return err
		}
	}
	unlock, err := m.c.lock(m.g.ctx)
	if err != nil {
		return err
	}
	defer unlock()
	// Again, since a hook may have changed files and the branch may have moved.
	head := m.g.resolve("HEAD")
	tree, err := m.try(head)
	if tree == "" {
		return err
	}
	return m.advance(head, tree)
}

// check refuses a worktree whose work is not in a state to be committed.
func (m *merger) check() (err error) {
	switch _, ours := marked(m.c.Root); {
	case !ours || !isReal(m.c.Root):
		return fmt.Errorf("the worktree is gone: %s", m.c.Root)
	case m.Into == "":
		return errors.New("the worktree was made from a detached HEAD, so it has no base branch\nhint: name one with: roost merge --into BRANCH")
	case m.Into == m.c.Branch():
		return fmt.Errorf("the worktree is on %s itself\nhint: name another branch with: roost merge --into BRANCH", m.Into)
	case exists(filepath.Join(m.c.adminDir(), "rebase-merge")) || exists(filepath.Join(m.c.adminDir(), "rebase-apply")):
		return errors.New("a rebase is under way in the worktree\nhint: have the agent finish it first")
	}
	for _, path := range m.g.submodules() {
		if dirty, _ := m.g.in(filepath.Join(m.c.Root, path)).dirty("--untracked-files=normal"); len(dirty) > 0 {
			return fmt.Errorf("the submodule %s has uncommitted changes: %s\nhint: have the agent commit them there first", path, Names(dirty))
		}
	}
	// git would commit a pointer to such a repository, and none of its files.
	untracked, err := m.g.list("ls-files", "-z", "--others", "--exclude-standard")
	if i := slices.IndexFunc(untracked, func(path string) bool { return strings.HasSuffix(path, "/") }); i >= 0 {
		return fmt.Errorf("%s is a repository of its own, so its files cannot be merged\nhint: remove its .git, ignore it, or make it a submodule", Names(untracked[i:i+1]))
	} else if err != nil {
		return err
	}
	m.Conflicts, err = m.g.list("diff-files", "-z", "--name-only", "--diff-filter=U")
	return err
}

// snapshot stages everything, and returns a commit of it that is on no branch.
func (m *merger) snapshot(staged git) (commit string, pending bool, err error) {
	pathspec := []string{"."}
	for _, path := range m.c.Private {
		pathspec = append(pathspec, ":(exclude,literal)"+path)
	}
	if err := staged.given(pathspec).run("add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return "", false, err
	}
	tree, err := staged.line("write-tree")
	if err != nil {
		return "", false, err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "trial", "-p", "HEAD", tree}
	if other := m.g.resolve("MERGE_HEAD"); other != "" {
		args = append(args, "-p", other)
	} else if tree == m.g.resolve("HEAD^{tree}") {
		return m.g.resolve("HEAD"), false, nil
	}
	commit, err = m.g.anonymous().line(args...)
	return commit, true, err
}

// try returns the tree that merging commit would give, or "" if there is nothing to merge or something stops it.
func (m *merger) try(commit string) (tree string, err error) {
	if m.tip, err = m.g.line("show-ref", "--verify", "--hash", heads+m.Into); err != nil {
		return "", fmt.Errorf("there is no branch %q\nhint: name another with: roost merge --into BRANCH", m.Into)
	}
	if tree, m.Conflicts, err = m.g.mergeTree(m.tip, commit); err != nil || len(m.Conflicts) > 0 || tree == m.g.resolve(m.tip+"^{tree}") {
		return "", err
	}
	checkouts, err := m.g.checkouts()
	m.target = ""
	for path, branch := range checkouts {
		if path == m.c.Common { // git names a submodule's checkout by its git directory
			path = config.Origin(m.c.Root)
		}
		if branch == m.Into && exists(path) {
			m.target = path
			m.InTheWay, err = m.g.in(path).inTheWay(m.tip, tree)
		}
	}
	if err != nil || len(m.InTheWay) > 0 {
		return "", err
	}
	return tree, nil
}

func (g git) mergeTree(ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := g.list("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	if e, ok := errors.AsType[*gitError](err); ok && e.status == 129 {
		return "", nil, errors.New("merging needs git 2.38 or later")
	} else if len(out) == 0 || err != nil && (!saidNo(err) || len(out) == 1) {
		return "", nil, err
	}
	return out[0], out[1:], nil
}

// inTheWay returns the files of g's checkout, ignored ones too, that going from one tree to the other would overwrite.
func (g git) inTheWay(before, after string) (paths []string, err error) {
	if g.resolve("MERGE_HEAD") != "" {
		return nil, fmt.Errorf("another merge is under way in %s\nhint: finish or abort it first", g.dir)
	}
	changed, err := g.list("diff-tree", "-r", "-z", "--name-only", "--ignore-submodules", before, after)
	if err != nil {
		return nil, err
	}
	local, err := g.dirty("--untracked-files=all", "--ignored=matching", "--ignore-submodules")
	slices.Sort(local)
	for _, path := range changed {
		// The file itself, a directory of local files in its place, or a local file in place of one of its directories.
		i, same := slices.BinarySearch(local, path)
		j, _ := slices.BinarySearch(local[i:], path+"/")
		blocked := same || i+j < len(local) && Within(local[i+j], path)
		for dir := filepath.Dir(path); dir != "." && !blocked; dir = filepath.Dir(dir) {
			_, blocked = slices.BinarySearch(local, dir)
			if _, ignored := slices.BinarySearch(local, dir+"/"); ignored {
				blocked = exists(filepath.Join(g.dir, path))
			}
		}
		if blocked {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// advance moves the branch forward, to head or to a new merge commit. A fast-forward either happens
// or does not, so the user's checkout is never left in the middle of a merge.
func (m *merger) advance(head, tree string) (err error) {
	commit := head
	if !m.g.contains(head, m.tip) {
		args := []string{"commit-tree", "-m", fmt.Sprintf("Merge branch '%s'", cmp.Or(m.c.Branch(), m.c.ownBranch())), "-p", m.tip, "-p", head, tree}
		if sign, _ := m.g.line("config", "--type=bool", "commit.gpgSign"); sign == "true" {
			args = append(args, "--gpg-sign")
		}
		if commit, err = m.g.line(args...); err != nil {
			return err
		}
	}
	if err := m.c.shareSubmodules(m.g, cmp.Or(m.target, config.Origin(m.c.Root))); err != nil {
		return err
	}
	if m.target == "" {
		err = m.g.fetch(".", commit+":"+heads+m.Into)
	} else {
		err = m.g.in(m.target).run("-c", "branch."+m.Into+".mergeOptions=", "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
	}
	if err == nil {
		m.Commit = commit
	}
	return err
}

func (g git) fetch(source, refspec string) error {
	return g.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", source, refspec)
}

// shareSubmodules gives the submodules under root the commits that only g's copies of them have.
func (c Checkout) shareSubmodules(g git, root string) error {
	for _, path := range g.submodules() {
		ours, theirs := g.in(filepath.Join(g.dir, path)), g.in(filepath.Join(root, path))
		if !exists(filepath.Join(theirs.dir, ".git")) {
			continue
		}
		if theirs.resolve(ours.resolve("HEAD")+"^{commit}") == "" {
			if err := theirs.fetch(ours.dir, "+HEAD:"+heads+c.ownBranch()); err != nil {
				return err
			}
		}
		if err := c.shareSubmodules(ours, theirs.dir); err != nil {
			return err
		}
	}
	return nil
}
