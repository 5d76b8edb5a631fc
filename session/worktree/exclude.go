package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Exclude keeps a file under dir out of git status, if dir is in a repository.
func Exclude(dir, name string) error {
	g := newGit(context.Background(), dir, os.Environ())
	common, err := g.line("rev-parse", "--git-common-dir")
	if err != nil {
		return nil
	}
	prefix, err := g.line("rev-parse", "--show-prefix")
	if err != nil {
		return err
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	return exclude(from(dir, common), "/"+literal.Replace(filepath.Join(prefix, name)))
}

// exclude adds a rule to those of a repository that are not committed.
func exclude(common, rule string) error {
	dir := filepath.Join(common, "info")
	if slices.ContainsFunc(strings.Split(readLine(dir, "exclude"), "\n"), func(line string) bool { return strings.TrimSpace(line) == rule }) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(filepath.Join(dir, "exclude"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString("\n" + rule + "\n")
	return errors.Join(err, f.Close())
}
