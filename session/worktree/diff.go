package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Count is a number of lines added and removed.
type Count struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// A Diff is everything that has changed in a checkout since its base: committed or not, and untracked too.
type Diff struct {
	Base  string `json:"base"`
	Files []File `json:"files"`
	Count
}

// Diff returns the checkout's changes.
func (c Checkout) Diff(ctx context.Context) (Diff, error) {
	d := Diff{Files: []File{}}
	base, err := c.changes(c.git(ctx), "--patch", func(out string) { d.Files = append(d.Files, parsePatch(out)...) })
	d.Base = base
	for _, f := range d.Files {
		d.Added, d.Removed = d.Added+f.Added, d.Removed+f.Removed
	}
	return d, err
}

// Count returns the Count of Diff for less work. git runs with the environment given.
func (c Checkout) Count(ctx context.Context, env []string) (n Count, err error) {
	_, err = c.changes(newGit(ctx, c.Root, env), "--numstat", func(out string) {
		for line := range strings.Lines(out) {
			var added, removed int
			_, _ = fmt.Sscan(line, &added, &removed) // a binary file has dashes
			n.Added, n.Removed = n.Added+added, n.Removed+removed
		}
	})
	return n, err
}

// changes passes git's diff of the checkout to take, and then each submodule's. It returns the base.
func (c Checkout) changes(g git, format string, take func(string)) (string, error) {
	if !exists(filepath.Join(c.Root, ".git")) {
		return "", fmt.Errorf("the checkout is gone: %s", c.Root)
	}
	base := c.forkPoint(g)
	return base, g.diff(base, "", format, c.Private, take)
}

// forkPoint moves on from Base as the base branch and the worktree take each other's commits.
func (c Checkout) forkPoint(g git) string {
	if c.Into != "" {
		if id, err := g.line("merge-base", "HEAD", c.Base, heads+c.Into); err == nil {
			return id
		}
	}
	if c.Base != "" {
		if id, err := g.line("merge-base", "HEAD", c.Base); err == nil {
			return id
		}
	}
	return c.Base
}

func (g git) diff(base, prefix, format string, private []string, take func(string)) (err error) {
	if base == "" {
		if base, err = g.line("hash-object", "-t", "tree", "--stdin"); err != nil {
			return err
		}
	}
	all, discard, err := g.withUntracked(base, private)
	if err != nil {
		return err
	}
	defer discard()
	// Past the threshold a file counts as binary, so that a stray log is never read whole.
	out, err := all.output("-c", "core.quotePath=false", "-c", "core.bigFileThreshold=8m", "-c", "diff.suppressBlankEmpty=false",
		"diff-index", format, "--find-renames", "--ignore-submodules=dirty", "--src-prefix=a/"+prefix, "--dst-prefix=b/"+prefix, base, "--")
	if err != nil {
		return err
	}
	take(out)
	for _, path := range g.submodules() {
		sub := g.in(filepath.Join(g.dir, path))
		if commit := sub.resolve(g.resolve(base+":"+path) + "^{commit}"); commit != "" {
			if err := sub.diff(commit, prefix+path+"/", format, nil, take); err != nil {
				return err
			}
		}
	}
	return nil
}

// withUntracked returns a git whose index lists the untracked files too. Unlike git add --intent-to-add,
// this looks at no tracked file. The entries have no times, so git reads the files and never the object id given.
func (g git) withUntracked(id string, private []string) (_ git, discard func(), err error) {
	paths, err := g.list("ls-files", "-z", "--others", "--exclude-standard")
	var entries []string
	for _, path := range without(paths, private) {
		if !strings.HasSuffix(path, "/") { // a nested repository
			entries = append(entries, "100644 "+id+"\t"+path)
		}
	}
	if err != nil || entries == nil {
		return g, func() {}, err
	}
	own, _ := gitDirs(g.dir)
	if g, discard, err = g.scratch(filepath.Join(own, "index")); err != nil {
		return g, nil, err
	}
	if err = g.given(entries).run("-c", "core.splitIndex=false", "update-index", "-z", "--index-info"); err != nil {
		discard()
	}
	return g, discard, err
}

// dirty returns the paths that git status lists.
func (g git) dirty(options ...string) ([]string, error) {
	entries, err := g.list(slices.Concat([]string{"status", "-z", "--porcelain", "--no-renames"}, options)...)
	for i, entry := range entries {
		entries[i] = entry[len("XY "):]
	}
	return entries, err
}

// Names lists paths in a sentence, with anything unprintable escaped.
func Names(paths []string) string {
	const most = 20
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		if quoted := strconv.Quote(path); quoted[1:len(quoted)-1] != path {
			path = quoted
		}
		names = append(names, path)
	}
	if len(paths) > most {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-most))
	}
	return strings.Join(names, ", ")
}
