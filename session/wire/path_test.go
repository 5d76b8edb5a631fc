package wire

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestANewLinkRemovesOnlyThoseToHomesThatHaveGone(t *testing.T) {
	link := func() (home, link string) {
		home = t.TempDir()
		short, err := ShortPath(filepath.Join(home, strings.Repeat("s", maxPath), "sock"))
		if err != nil {
			t.Fatal(err)
		}
		link = filepath.Dir(filepath.Dir(short))
		t.Cleanup(func() { os.Remove(link) })
		return home, link
	}
	_, kept := link()
	home, stale := link()
	if err := os.Remove(home); err != nil {
		t.Fatal(err)
	}
	link()
	_, keptErr := os.Lstat(kept)
	if _, staleErr := os.Lstat(stale); keptErr != nil || staleErr == nil {
		t.Errorf("the live link: %v; the stale one: %v", keptErr, staleErr)
	}
}
