package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// StateDir returns the absolute path of roost's own data. It does not create it.
func StateDir() (string, error) { return roostDir("XDG_STATE_HOME", ".local/state") }

// UserDir returns the absolute path of the directory for the user's settings.
func UserDir() (string, error) {
	if dir := namedUserDir(); dir != "" {
		return filepath.Abs(dir)
	}
	return roostDir("XDG_CONFIG_HOME", ".config")
}

// namedUserDir returns the directory that the user has named, if any. No other is then looked in.
func namedUserDir() string {
	return cmp.Or(os.Getenv("ROOST_HOME"), os.Getenv("ROOST_CONFIG_DIR"), os.Getenv("PI_ROOST_CONFIG_DIR"))
}

func roostDir(xdgVar, underHome string) (string, error) {
	if dir := os.Getenv("ROOST_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	// The XDG specification says to ignore a relative path.
	if dir := os.Getenv(xdgVar); filepath.IsAbs(dir) {
		return filepath.Join(dir, "roost"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("cannot tell where roost's files are: $HOME is not set\nhint: set HOME or ROOST_HOME")
	}
	return filepath.Join(home, underHome, "roost"), nil
}

// userFiles returns the user's settings files, the one that wins last.
// Both formats are read if both are there, since either may hold an envDenyList.
func userFiles() ([]string, error) {
	dir, err := UserDir()
	if err != nil {
		return nil, err
	}
	files := present(dir, "roost.toml", "roost.json")
	if home, err := os.UserHomeDir(); err == nil && len(files) == 0 && namedUserDir() == "" {
		files = present(home, ".pi/agent/roost.json")
	}
	return files, nil
}

// WorktreesDir holds a repository's worktrees, under its main checkout.
const WorktreesDir = ".roost/worktrees"

// Origin returns the directory of the main checkout that dir, if it is in one of roost's worktrees, stands for.
func Origin(dir string) string {
	main, rest, ok := strings.Cut(dir, "/"+WorktreesDir+"/")
	if !ok {
		return dir
	}
	_, inside, _ := strings.Cut(rest, "/")
	return filepath.Join(main, inside)
}

// projectDir returns the directory whose project files apply in dir. A worktree has those of its
// main checkout: trust is by path, and an agent must not choose its own settings.
func projectDir(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	dir = Origin(dir) // first too, since a link inside a worktree may lead anywhere
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = Origin(resolved)
	}
	return dir, err
}

// projectFile returns the project's file in dir, else at its repository's root, else "".
func projectFile(dir string) string {
	find := func(dir string) []string {
		return present(dir, ".roost/roost.json", ".roost/roost.toml", ".pi/roost.json")
	}
	files := find(dir)
	if len(files) == 0 {
		if root := repositoryRoot(dir); root != dir {
			files = find(root)
		}
	}
	if len(files) == 0 {
		return ""
	}
	return files[0]
}

// repositoryRoot returns the nearest directory that holds .git, else dir itself.
// Running git would cost more than all the rest of a launch.
func repositoryRoot(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}

// present returns the paths of those names that are in dir. A broken link, or a file
// that cannot be looked at, counts: reading it then fails aloud, rather than losing its rules.
func present(dir string, names ...string) []string {
	var paths []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			paths = append(paths, path)
		}
	}
	return paths
}
