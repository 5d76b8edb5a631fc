package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSlugIsABranchName(t *testing.T) {
	for name, want := range map[string]string{"Corriger l'été": "corriger-l-ete", "翻訳": "task", "--a..b.lock": "a-b-lock", strings.Repeat("abc ", 20): strings.Repeat("abc-", 7) + "abc"} {
		if got := slug(name); got != want {
			t.Errorf("slug(%q) = %q, want %q", name, got, want)
		}
	}
}

// Whatever the files' names and text, the diff names them, numbers their lines and agrees with Count.
func TestDiffTellsTheFiles(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil || exec.Command("git", "init", "-q", root).Run() != nil {
		t.Fatal("cannot make a repository", err)
	}
	c := Find(t.Context(), root)
	pieces := []string{"a", " ", " b/", "日", `"`, `\`, "\t", "\n", "*", "-", "\x1b"}
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"", "x", "++ b/x", "-- a", "@@ -1 +1 @@", "diff --git a/x b/x", `\ No newline`, "Binary files differ", "cr\r"}), 0, 6)
	rapid.Check(t, func(rt *rapid.T) {
		name := "d/" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(rt, "name"), "") + "z"
		want := lines.Draw(rt, "lines")
		defer os.RemoveAll(filepath.Join(root, "d"))
		var text strings.Builder
		for _, line := range want {
			text.WriteString(line + "\n")
		}
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text.String()), 0o644) != nil {
			rt.Fatalf("cannot write %q", path)
		}
		d, err := c.Diff(t.Context())
		n, countErr := c.Count(t.Context(), os.Environ())
		if err != nil || countErr != nil || len(d.Files) != 1 || d.Files[0].Path != name || d.Files[0].Binary || n != d.Count || n != (Count{Added: len(want)}) {
			rt.Fatalf("the diff is %+v and the count %+v: %v, %v", d, n, err, countErr)
		}
		var got []string
		for line := range d.Files[0].Lines() {
			if line.Kind == Plus && line.New == len(got)+1 {
				got = append(got, line.Text)
			}
		}
		if !slices.Equal(got, want) {
			rt.Fatalf("the lines are %q, want %q", got, want)
		}
	})
}
