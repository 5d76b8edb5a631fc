package worktree

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"roost/config"

	"golang.org/x/text/unicode/norm"
)

// ErrImpossible means that there is nothing to make a worktree from.
var ErrImpossible = errors.New("cannot make a worktree")

// Create makes a worktree on a new branch, from the commit that is checked out in dir.
// It returns notices for the user too.
func Create(ctx context.Context, dir, name string) (c Checkout, notices []string, err error) {
	source := Find(ctx, dir)
	if source.Root == "" {
		return c, nil, fmt.Errorf("%w: %s is not in a git repository\nhint: make one with: git init", ErrImpossible, dir)
	}
	g := source.git(ctx)
	c = Checkout{Source: source.Root, Into: source.Branch(), CreatedAt: time.Now()}
	if c.Common, err = g.line("rev-parse", "--path-format=absolute", "--git-common-dir"); err != nil {
		return c, nil, err
	}
	if c.Base = g.resolve("HEAD"); c.Base == "" {
		return c, nil, fmt.Errorf("%w: %s has no commits yet\nhint: commit something first", ErrImpossible, source.Root)
	}
	if err := c.add(g, name); err != nil {
		return c, nil, err
	}
	notices = cloneSubmodules(g, c.Root)
	if c.Private, err = c.copyIncluded(ctx); err == nil {
		err = writeJSON(filepath.Join(c.adminDir(), markFile), c)
	}
	if err != nil {
		c.Abandon(ctx)
		return c, nil, err
	}
	if dirty, _ := g.dirty("--untracked-files=no"); len(dirty) > 0 {
		notices = append(notices, "the worktree starts from the last commit, without your changes to "+Names(dirty))
	}
	return c, notices, nil
}

// DirFor returns the directory of c that matches dir in the checkout that it was made from, or else its root.
func (c Checkout) DirFor(dir string) string {
	dir, _ = filepath.EvalSymlinks(dir)
	if twin := filepath.Join(c.Root, strings.TrimPrefix(dir, c.Source)); isReal(twin) {
		return twin
	}
	return c.Root
}

// add chooses the worktree's tag and place, and checks it out.
func (c *Checkout) add(g git, name string) error {
	main := config.Origin(c.Source)
	if filepath.Base(c.Common) == ".git" && exists(filepath.Join(c.Common, "index")) {
		main = filepath.Dir(c.Common)
	}
	unlock, err := c.lock(g.ctx)
	if err != nil {
		return err
	}
	defer unlock()
	parent := filepath.Join(main, config.WorktreesDir)
	if exists(filepath.Dir(parent)) && !isReal(filepath.Dir(parent)) || exists(parent) && !isReal(parent) {
		return fmt.Errorf("%w: a symbolic link is on the way to %s\nhint: make it a plain directory", ErrImpossible, parent)
	}
	if err := exclude(c.Common, "/"+config.WorktreesDir+"/"); err != nil {
		return err
	}
	for c.Tag == "" || exists(c.Root) || exists(c.adminDir()) || exists(c.keptDir()) || g.resolve(heads+c.ownBranch()) != "" {
		var random [2]byte
		_, _ = rand.Read(random[:])
		c.Tag = fmt.Sprintf("%s-%x", slug(name), random)
		c.Root = filepath.Join(parent, c.Tag)
	}
	err = g.run("-c", "checkout.workers=0", "worktree", "add", "--quiet", "--no-track", "-b", c.ownBranch(), c.Root, c.Base)
	if err != nil {
		c.abandon(g.ctx)
	}
	return err
}

// Abandon removes a worktree that was just made, and in which nothing has run.
func (c Checkout) Abandon(ctx context.Context) {
	if unlock, err := c.lock(context.WithoutCancel(ctx)); err == nil {
		defer unlock()
		c.abandon(ctx)
	}
}

func (c Checkout) abandon(ctx context.Context) {
	_, _ = os.RemoveAll(c.Root), os.RemoveAll(c.adminDir()) // what stays holds no work
	_ = c.repository(context.WithoutCancel(ctx)).run("update-ref", "-d", heads+c.ownBranch(), c.Base)
}

// repository returns a git that needs no working tree.
func (c Checkout) repository(ctx context.Context) git {
	return c.git(ctx).in(c.Common).with("GIT_DIR=" + c.Common)
}

// slug makes a name fit for a branch and a directory.
func slug(name string) string {
	const limit = 32
	plain := strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(r); {
		case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
			return r
		case unicode.Is(unicode.Mn, r):
			return -1
		}
		return ' '
	}, norm.NFKD.String(name))
	plain = strings.Join(strings.Fields(plain), "-")
	return cmp.Or(strings.TrimRight(plain[:min(len(plain), limit)], "-"), "task")
}

// cloneSubmodules gives root the submodules that the source has, from there and so with no network.
func cloneSubmodules(source git, root string) (notices []string) {
	for _, path := range source.submodules() {
		from, to := source.in(filepath.Join(source.dir, path)), source.in(filepath.Join(root, path))
		commit := source.in(root).resolve("HEAD:" + path)
		if commit == "" || !isReal(to.dir) {
			continue
		}
		err := to.run("clone", "--quiet", "--no-checkout", "--origin", "origin", from.dir, ".")
		if err == nil {
			err = to.run("checkout", "--quiet", "--detach", commit)
		}
		if url, _ := from.line("config", "remote.origin.url"); err == nil && url != "" {
			err = to.run("config", "remote.origin.url", url)
		}
		if err != nil {
			_ = os.RemoveAll(filepath.Join(to.dir, ".git"))
			notices = append(notices, fmt.Sprintf("the submodule %s is not checked out in the worktree: %v", path, err))
			continue
		}
		notices = append(notices, cloneSubmodules(from, to.dir)...)
	}
	return notices
}

// included returns the ignored files of g's checkout that the source's .worktreeinclude matches.
func (c Checkout) included(g git) ([]string, error) {
	rules := filepath.Join(c.Source, ".worktreeinclude")
	if !exists(rules) {
		return nil, nil
	}
	paths, err := g.list("ls-files", "-z", "--others", "--ignored", "--exclude-from="+rules, "--", ":(exclude)"+config.WorktreesDir)
	if err != nil {
		return nil, err
	}
	return g.ignored(slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "/") }))
}

func (g git) ignored(paths []string) ([]string, error) {
	paths, err := g.given(paths).list("check-ignore", "-z", "--stdin", "--no-index")
	if saidNo(err) {
		return nil, nil
	}
	return paths, err
}

// copyIncluded copies those that the worktree lacks, and returns the ones that it would not ignore.
func (c Checkout) copyIncluded(ctx context.Context) (private []string, err error) {
	paths, err := c.included(c.git(ctx).in(c.Source))
	if len(paths) == 0 {
		return nil, err
	}
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	paths = slices.DeleteFunc(paths, func(path string) bool { return exists(filepath.Join(c.Root, path)) })
	for _, path := range paths {
		if err := c.copyIn(root, path); err != nil {
			return nil, fmt.Errorf("cannot copy %s into the worktree: %w\nhint: mend it, or take it out of .worktreeinclude", path, err)
		}
	}
	ignored, err := c.git(ctx).ignored(paths)
	return without(paths, ignored), err
}

func (c Checkout) copyIn(root *os.Root, path string) error {
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	source := filepath.Join(c.Source, path)
	target, err := os.Readlink(source)
	if err != nil {
		return copyFile(source, filepath.Join(c.Root, path))
	}
	// A relative link that leaves the checkout would miss from the worktree.
	if full := from(filepath.Dir(source), target); !Within(full, c.Source) {
		target = full
	}
	return root.Symlink(target, path)
}

// copyFile keeps the file's mode and time.
func copyFile(source, target string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(target, time.Time{}, info.ModTime()))
}

func without(paths, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(others, path)
		return found
	})
}
