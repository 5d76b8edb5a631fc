// Package worktree is all that roost does with git: it makes worktrees, shows and merges
// their changes, and puts them away so that they can come back. It runs the user's own git.
package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"roost/session/proc"
)

// A git runs commands in one directory.
type git struct {
	ctx   context.Context
	dir   string
	env   []string
	stdin string
}

// newGit leaves out of env what would turn git to another repository, as is set inside a hook.
func newGit(ctx context.Context, dir string, env []string) git {
	env = proc.Unset(env, func(name string) bool {
		return strings.HasPrefix(name, "GIT_") && strings.HasSuffix(name, "_PATHSPECS") ||
			slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_DIFF_OPTS"}, name)
	})
	return git{ctx: ctx, dir: dir, env: append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")}
}

func (g git) in(dir string) git { g.dir = dir; return g }

func (g git) with(env ...string) git { g.env = slices.Concat(g.env, env); return g }

// given returns a git whose input is the items, each ended by NUL.
func (g git) given(items []string) git { g.stdin = joinNul(items); return g }

func joinNul(items []string) string { return strings.Join(append(slices.Clip(items), ""), "\x00") }

// anonymous is for commits that never join the user's history, and so need no identity of theirs.
func (g git) anonymous() git {
	return g.with("GIT_AUTHOR_NAME=roost", "GIT_AUTHOR_EMAIL=roost@localhost", "GIT_COMMITTER_NAME=roost", "GIT_COMMITTER_EMAIL=roost@localhost")
}

// output returns what git printed, also when it fails.
func (g git) output(args ...string) (string, error) {
	var out strings.Builder
	var complaint bytes.Buffer
	cmd := exec.CommandContext(g.ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, g.env, strings.NewReader(g.stdin), &out, &complaint
	// Asked, git removes its lock files. A hook's daemon may keep the pipes open.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 2*time.Second
	err := cmd.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return out.String(), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not installed: it is not on your PATH")
	}
	said := strings.Join(strings.Fields(complaint.String()), " ")
	return out.String(), &gitError{cmp.Or(said[max(0, len(said)-1000):], err.Error()), cmd.ProcessState.ExitCode()}
}

type gitError struct {
	said   string
	status int
}

func (e *gitError) Error() string { return "git: " + strings.TrimPrefix(e.said, "fatal: ") }

// saidNo reports whether err is the status 1 with which git answers a question in the negative.
func saidNo(err error) bool {
	e, ok := errors.AsType[*gitError](err)
	return ok && e.status == 1
}

func (g git) run(args ...string) error {
	_, err := g.output(args...)
	return err
}

func (g git) line(args ...string) (string, error) {
	out, err := g.output(args...)
	return strings.TrimSuffix(out, "\n"), err
}

// list returns the items of output that was asked for with -z.
func (g git) list(args ...string) ([]string, error) {
	out, err := g.output(args...)
	return splitNul(out), err
}

func splitNul(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

// resolve returns the object that name stands for, or "".
func (g git) resolve(name string) string {
	id, _ := g.line("rev-parse", "--quiet", "--verify", "--end-of-options", name)
	return id
}

func (g git) contains(tip, commit string) bool {
	return g.run("merge-base", "--is-ancestor", commit, tip) == nil
}

// submodules returns the paths of those that are checked out.
func (g git) submodules() (paths []string) {
	if !exists(filepath.Join(g.dir, ".gitmodules")) {
		return nil
	}
	entries, _ := g.list("config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	for _, entry := range entries {
		_, path, _ := strings.Cut(entry, "\n")
		dir := filepath.Join(g.dir, path)
		if filepath.IsLocal(path) && dir != g.dir && isReal(dir) && exists(filepath.Join(dir, ".git")) {
			paths = append(paths, path)
		}
	}
	return paths
}

// checkouts returns the branch of each of the repository's worktrees, by path.
func (g git) checkouts() (map[string]string, error) {
	lines, err := g.list("worktree", "list", "--porcelain", "-z")
	branches, path := map[string]string{}, ""
	for _, line := range lines {
		if rest, ok := strings.CutPrefix(line, "worktree "); ok {
			path, branches[rest] = rest, ""
		} else if rest, ok := strings.CutPrefix(line, "branch "+heads); ok {
			branches[path] = rest
		}
	}
	return branches, err
}

const heads = "refs/heads/"

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isReal reports whether path is there, with no symbolic link on the way.
func isReal(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && resolved == path
}

// Within reports whether path is dir, or lies under it.
func Within(path, dir string) bool { return strings.HasPrefix(path+"/", dir+"/") }
