package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkLargeRepository has 50,000 files, and 20,000 added lines in 100 changed and 100 untracked ones.
func BenchmarkLargeRepository(b *testing.B) {
	b.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	write := func(root string, n int, text string) {
		path := filepath.Join(root, fmt.Sprintf("pkg%d/file%d.go", n%1000, n))
		must(os.MkdirAll(filepath.Dir(path), 0o755))
		must(os.WriteFile(path, []byte(text), 0o644))
	}
	g := newGit(b.Context(), b.TempDir(), os.Environ()).anonymous()
	for n := range 50_000 {
		write(g.dir, n, "package p\n")
	}
	must(g.run("init"))
	must(g.run("add", "."))
	must(g.run("commit", "--quiet", "-m", "start"))
	c, _, err := Create(b.Context(), g.dir, "large")
	must(err)
	for n := range 200 {
		write(c.Root, 49_900+n, "package p\n"+strings.Repeat("\tresult = append(result, compute(item))\n", 100))
	}
	g = g.in(c.Root)
	b.Run("git", func(b *testing.B) {
		for b.Loop() {
			must(g.run("diff", c.Base))
			must(g.run("ls-files", "--others", "--exclude-standard"))
		}
	})
	b.Run("Diff", func(b *testing.B) {
		for b.Loop() {
			_, err := c.Diff(b.Context())
			must(err)
		}
	})
}

// BenchmarkFind is what a launch with no worktree pays.
func BenchmarkFind(b *testing.B) {
	for b.Loop() {
		Find(b.Context(), ".").Branch()
	}
}
