package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyAbandonedIndexCopiesAreSwept(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-2*scratchTime)
	for _, c := range []struct {
		name    string
		changed time.Time
		stays   bool
	}{{"roost-index123", old, false}, {"roost-index456", time.Now(), true}, {"roost-index-notes", old, true}} {
		path := filepath.Join(dir, c.name)
		if err := errors.Join(os.MkdirAll(path+"/index", 0o700), os.Chtimes(path, c.changed, c.changed)); err != nil {
			t.Fatal(err)
		}
		if sweepScratch(dir); exists(path) != c.stays {
			t.Errorf("%s stays: %t, want %t", c.name, !c.stays, c.stays)
		}
	}
}
