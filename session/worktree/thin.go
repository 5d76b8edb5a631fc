package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"
)

// thin frees the space of the caches and of the files that git can check out again. Failing costs only that space.
// It is nearly all of a large deletion's time, so it holds the lock of this worktree alone.
func (c Checkout) thin(ctx context.Context) {
	unlock, err := c.lockKept(ctx)
	if err != nil {
		return
	}
	defer unlock()
	r, err := c.receipt()
	if err != nil || !exists(c.kept(keptAdmin)) {
		return
	}
	files, err := os.OpenRoot(c.kept(keptFiles))
	if err != nil {
		return
	}
	defer files.Close()
	var cached []string
	for _, dir := range r.Caches {
		entries, _ := fs.ReadDir(files.FS(), filepath.Clean(dir))
		for _, entry := range entries {
			cached = append(cached, filepath.Join(dir, entry.Name()))
		}
	}
	removeEach(cached, files.RemoveAll)
	removeEach(r.Caches, files.RemoveAll)
	if exists(c.kept(keptThinned)) {
		return
	}
	paths, err := c.replaceable(ctx, files)
	if err == nil && renameio.WriteFile(c.kept(keptThinned), []byte(joinNul(paths)), 0o600, renameio.WithTempDir(c.keptDir())) == nil {
		removeEach(paths, files.Remove)
	}
}

// replaceable returns the kept files that git would check out just as they are.
func (c Checkout) replaceable(ctx context.Context, files *os.Root) ([]string, error) {
	g := c.git(ctx).in(files.Name()).with("GIT_DIR="+c.kept(keptAdmin), "GIT_COMMON_DIR="+c.Common, "GIT_WORK_TREE="+files.Name())
	// A filter may keep part of a file from git, as one that strips a notebook's output does.
	tracked, err := g.list("-c", "core.fsmonitor=false", "ls-files", "-z", "-v", "--", ":(attr:!filter)", ":(attr:filter=lfs)")
	if err != nil {
		return nil, err
	}
	changed, err := g.list("-c", "core.fsmonitor=false", "ls-files", "-z", "--modified")
	var plain []string
	for _, entry := range tracked {
		// Any other letter marks a conflict, or a file that git was told not to look at.
		if path, ok := strings.CutPrefix(entry, "H "); ok {
			plain = append(plain, path)
		}
	}
	return slices.DeleteFunc(without(plain, changed), func(path string) bool {
		info, err := files.Lstat(path)
		return err != nil || !info.Mode().IsRegular()
	}), err
}

// removeEach works on several stretches of paths at once, since a removal mostly waits for the disk.
func removeEach(paths []string, remove func(string) error) {
	const workers = 16
	var removing errgroup.Group
	removing.SetLimit(workers)
	for stretch := range slices.Chunk(paths, len(paths)/(8*workers)+1) {
		removing.Go(func() error {
			for _, path := range stretch {
				_ = remove(path)
			}
			return nil
		})
	}
	_ = removing.Wait()
}

// fillIn checks out the files that thin left out.
func (c Checkout) fillIn(g git) error {
	list, err := os.ReadFile(c.kept(keptThinned))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// An earlier try may have been killed as it opened a file, and what it finished may have been edited since.
	missing := slices.DeleteFunc(splitNul(string(list)), func(path string) bool {
		info, err := os.Lstat(filepath.Join(c.Root, path))
		return err == nil && info.Size() > 0
	})
	if err := g.given(missing).run("-c", "checkout.workers=0", "checkout-index", "--force", "--index", "-z", "--stdin"); err != nil {
		return err
	}
	return os.Remove(c.kept(keptThinned))
}
