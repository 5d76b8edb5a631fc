package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"roost/config"

	"github.com/google/renameio/v2"
)

// A worktree is put away by moving it, and git's directory for it, into the repository, so that
// it comes back byte for byte: staged or not, in the middle of a merge, with its submodules.
// A ref keeps its objects from git gc. Only then is it thinned of what can be made again.
// Each step is one rename or can be repeated, so that being killed at any point loses nothing.

func (c Checkout) keptDir() string { return filepath.Join(c.Common, "roost", "deleted", c.Tag) }

func (c Checkout) kept(name string) string { return filepath.Join(c.keptDir(), name) }

func (c Checkout) keptRef() string { return "refs/roost/deleted/" + c.Tag }

// The parts of keptDir.
const (
	keptFiles   = "files"
	keptAdmin   = "git"
	keptReceipt = "receipt.json"
	keptThinned = "thinned" // the tracked files that were left out, each ended by NUL
)

// A receipt describes a worktree as it was put away.
type receipt struct {
	Head    string   `json:"head"`
	Tip     string   `json:"tip,omitempty"`     // of its own branch
	Pending bool     `json:"pending,omitempty"` // it held work that no commit does
	Caches  []string `json:"caches,omitempty"`  // the directories that were left out
}

func (c Checkout) receipt() (r receipt, err error) {
	data, err := os.ReadFile(c.kept(keptReceipt))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func writeJSON[T any](path string, v T) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// PutAway removes the worktree, and keeps all that BringBack needs. inUse is asked at the last
// moment, and its error leaves the worktree in place, as does anything that makes it another's.
func (c Checkout) PutAway(ctx context.Context, inUse func() error) error {
	if !exists(c.Common) {
		return nil
	}
	if err := c.detach(ctx, inUse); err != nil {
		return err
	}
	c.thin(ctx)
	return nil
}

// detach is the part of PutAway that other worktrees must wait for.
func (c Checkout) detach(ctx context.Context, inUse func() error) error {
	unlock, err := c.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if exists(c.Root) {
		if err := c.moveAway(ctx, inUse); err != nil {
			return err
		}
	}
	r, err := c.receipt()
	if err != nil || !exists(c.kept(keptFiles)) {
		return nil // it was removed by hand, and what git has of it stays
	}
	if err := move(c.adminDir(), c.kept(keptAdmin)); err != nil {
		return err
	}
	if g := c.repository(ctx); r.Tip != "" && c.merged(g, r.Tip) {
		c.dropBranch(g, r.Tip)
	}
	return nil
}

func (c Checkout) moveAway(ctx context.Context, inUse func() error) error {
	g := c.git(ctx)
	if err := errors.Join(c.removable(g), inUse()); err != nil {
		return err
	}
	if exists(c.kept(keptThinned)) { // it was last seen on its way back
		if err := c.fillIn(g); err != nil {
			return err
		}
	}
	r, err := c.survey(g)
	if err != nil {
		return err
	}
	if err := c.pin(g); err != nil {
		return err
	}
	if err := os.MkdirAll(c.keptDir(), 0o700); err != nil {
		return err
	}
	if err := errors.Join(writeJSON(c.kept(keptReceipt), r), inUse()); err != nil {
		return err
	}
	return os.Rename(c.Root, c.kept(keptFiles))
}

func (c Checkout) removable(g git) error {
	if _, ours := marked(c.Root); !ours || !isReal(c.Root) {
		return errors.New("it is no longer the one that roost made")
	} else if exists(filepath.Join(c.adminDir(), "locked")) {
		return errors.New("it is locked")
	}
	checkouts, err := g.checkouts()
	for path := range checkouts {
		if path != c.Root && Within(path, c.Root) {
			return errors.New("another worktree is inside it")
		}
	}
	return err
}

func (c Checkout) survey(g git) (r receipt, err error) {
	r.Head, r.Tip = g.resolve("HEAD"), g.resolve(heads+c.ownBranch())
	entries, err := g.list("status", "-z", "--porcelain", "--no-renames", "--untracked-files=normal", "--ignored=matching", "--ignore-submodules=none")
	if err != nil {
		return r, err
	}
	included, err := c.included(g)
	edited := slices.DeleteFunc(included, func(path string) bool {
		info, err := os.Lstat(filepath.Join(c.Root, path))
		return err == nil && (!info.Mode().IsRegular() || info.ModTime().Before(c.CreatedAt))
	})
	r.Pending = len(edited) > 0 || ownCommits(g, config.Origin(c.Root))
	for _, entry := range entries {
		if path, ignored := strings.CutPrefix(entry, "!! "); !ignored {
			r.Pending = true
		} else if isCache(filepath.Join(c.Root, path)) && !slices.ContainsFunc(edited, func(file string) bool { return strings.HasPrefix(file, path) }) {
			r.Caches = append(r.Caches, path)
		}
	}
	return r, err
}

// isCache reports whether an ignored directory is one that a package manager or a compiler fills.
func isCache(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && (filepath.Base(dir) == "node_modules" || filepath.Base(dir) == "__pycache__" ||
		exists(filepath.Join(dir, "CACHEDIR.TAG")) || exists(filepath.Join(dir, "pyvenv.cfg")))
}

// ownCommits reports whether a submodule of g's has a commit that its twin under root lacks.
func ownCommits(g git, root string) bool {
	return slices.ContainsFunc(g.submodules(), func(path string) bool {
		ours, theirs := g.in(filepath.Join(g.dir, path)), g.in(filepath.Join(root, path))
		tips, err := ours.output("rev-parse", "HEAD", "--branches")
		return err != nil || theirs.run(append([]string{"rev-list", "--no-walk"}, strings.Fields(tips)...)...) != nil || ownCommits(ours, theirs.dir)
	})
}

// pin makes keptRef reach every object that the index and the worktree's own refs do.
func (c Checkout) pin(g git) error {
	entries, err := g.list("ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	// A directory for each stage, since no tree can hold a conflict.
	for i, entry := range entries {
		object, path, _ := strings.Cut(entry, "\t")
		entries[i] = object[:len(object)-1] + "0\t" + object[len(object)-1:] + "/" + path
	}
	flat, discard, err := g.scratch("")
	if err != nil {
		return err
	}
	defer discard()
	if err := flat.given(entries).run("update-index", "-z", "--index-info"); err != nil {
		return err
	}
	tree, err := flat.line("write-tree", "--missing-ok")
	if err != nil {
		return err
	}
	visited, _ := g.output("rev-list", "--walk-reflogs", "HEAD", "--") // there may be no reflog
	g.stdin = visited
	tips, err := g.output("rev-list", "--no-walk", "--ignore-missing", "--stdin", "HEAD", heads+c.ownBranch(), "ORIG_HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", c.Base, "--")
	if err != nil {
		return err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Keep the deleted worktree " + c.Tag + " for roost restore", tree}
	for tip := range strings.FieldsSeq(tips) {
		args = append(args, "-p", tip)
	}
	commit, err := g.anonymous().line(args...)
	if err != nil {
		return err
	}
	return g.run("update-ref", c.keptRef(), commit)
}

// BringBack undoes PutAway, and returns the cache directories that did not come back.
func (c Checkout) BringBack(ctx context.Context) (caches []string, err error) {
	if !exists(c.keptDir()) {
		return nil, nil
	}
	unlock, err := c.lockBoth(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if exists(c.kept(keptFiles)) && exists(c.Root) {
		return nil, fmt.Errorf("something else is now at %s\nhint: move it away first", c.Root)
	}
	r, _ := c.receipt() // without one, the files come back all the same
	g := c.repository(ctx)
	if err := c.returnBranch(g, r); err != nil {
		return nil, err
	}
	if err := move(c.kept(keptAdmin), c.adminDir()); err != nil {
		return nil, err
	}
	if err := move(c.kept(keptFiles), c.Root); err != nil {
		return nil, err
	}
	if err := c.fillIn(c.git(ctx)); err != nil {
		return nil, err
	}
	if len(r.Caches) > 0 {
		_, _ = c.copyIncluded(ctx) // unedited copies, which may have been in a cache
	}
	return r.Caches, c.forget(g)
}

// returnBranch gives the worktree its commit again, even if its branch has since been deleted, moved or taken.
func (c Checkout) returnBranch(g git, r receipt) error {
	if r.Tip != "" && g.resolve(heads+c.ownBranch()) == "" {
		if err := g.run("update-ref", heads+c.ownBranch(), r.Tip, ""); err != nil {
			return err
		}
	}
	ref, attached := strings.CutPrefix(readLine(c.kept(keptAdmin), "HEAD"), "ref: "+heads)
	if !attached || r.Head == "" || ref == ".invalid" {
		return nil
	}
	checkouts, err := g.checkouts()
	taken := false
	for _, branch := range checkouts {
		taken = taken || branch == ref
	}
	if err != nil || !taken && g.resolve(heads+ref) == r.Head {
		return err
	}
	return renameio.WriteFile(filepath.Join(c.kept(keptAdmin), "HEAD"), []byte(r.Head+"\n"), 0o644, renameio.WithTempDir(c.keptDir()))
}

// move renames source, unless that was done already.
func move(source, target string) error {
	if !exists(source) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return os.Rename(source, target)
}

func (c Checkout) forget(g git) error {
	if err := os.RemoveAll(c.keptDir()); err != nil {
		return err
	}
	return g.run("update-ref", "-d", c.keptRef())
}

// dropBranch deletes the worktree's own branch if it is still at tip. git refuses one that is checked out.
func (c Checkout) dropBranch(g git, tip string) {
	if g.resolve(heads+c.ownBranch()) == tip {
		_ = g.run("branch", "--delete", "--force", c.ownBranch())
	}
}

// merged reports whether commit adds nothing to the base branch, so also after a squash or a rebase.
func (c Checkout) merged(g git, commit string) bool {
	if g.contains(c.Base, commit) {
		return true
	}
	tree, conflicts, err := g.mergeTree(heads+c.Into, commit)
	return err == nil && len(conflicts) == 0 && tree == g.resolve(heads+c.Into+"^{tree}")
}

// Unmerged reports whether the worktree, in place or put away, holds work that its base branch lacks.
// When that cannot be told, it does.
func (c Checkout) Unmerged(ctx context.Context) bool {
	r, err := c.receipt()
	if exists(c.Root) {
		r, err = c.survey(c.git(ctx))
	} else if !exists(c.kept(keptFiles)) {
		return !exists(c.Common) // as on a disk that is not mounted
	}
	g := c.repository(ctx)
	return err != nil || r.Pending || !c.merged(g, r.Head) || r.Tip != "" && r.Tip != r.Head && !c.merged(g, r.Tip)
}

// Discard deletes for good a worktree that was put away, and its branch unless that has moved since.
func (c Checkout) Discard(ctx context.Context) error {
	if !exists(c.keptDir()) || exists(c.Root) && !exists(c.kept(keptFiles)) {
		return nil
	}
	unlock, err := c.lockBoth(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	g := c.repository(ctx)
	if r, err := c.receipt(); err == nil && r.Tip != "" {
		c.dropBranch(g, r.Tip)
	}
	return c.forget(g)
}
