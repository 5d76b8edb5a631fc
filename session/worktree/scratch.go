package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	scratchPrefix = "roost-index"
	// scratchTime is longer than any use of a copy, even by a commit with slow hooks.
	scratchTime = 24 * time.Hour
)

var swept sync.Once

// scratch returns a git with a copy of the index at path, or with an empty one, so that the user's is never touched.
func (g git) scratch(path string) (_ git, discard func(), err error) {
	swept.Do(func() { sweepScratch(os.TempDir()) })
	dir, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return g, nil, err
	}
	discard = func() { _ = os.RemoveAll(dir) }
	index := filepath.Join(dir, "index")
	// The copy keeps its time, by which git knows the files that it must read again.
	if err := copyFile(path, index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		discard()
		return g, nil, fmt.Errorf("cannot copy git's index: %w", err)
	}
	return g.with("GIT_INDEX_FILE=" + index), discard, nil
}

// sweepScratch removes the copies of processes that ended in the middle of a count or a diff.
func sweepScratch(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if number, ours := strings.CutPrefix(entry.Name(), scratchPrefix); !ours || strings.Trim(number, "0123456789") != "" {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > scratchTime {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // another user's stays
		}
	}
}
