package worktree

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Checkout is the working tree that a session runs in, and where its changes start from.
type Checkout struct {
	Root string `json:"root"`
	Base string `json:"base,omitempty"` // a commit; empty before the repository's first

	// The rest is set only for a worktree that roost made.
	Tag       string    `json:"tag,omitempty"`
	Into      string    `json:"into,omitempty"`   // the base branch; empty if HEAD was detached
	Common    string    `json:"common,omitempty"` // the repository's git directory
	Source    string    `json:"source,omitempty"` // the checkout that it was made from
	CreatedAt time.Time `json:"createdAt,omitzero"`
	Private   []string  `json:"private,omitempty"` // included files that its own ignore rules miss
}

// Made reports whether c is a worktree that roost made.
func (c Checkout) Made() bool { return c.Tag != "" }

func (c Checkout) git(ctx context.Context) git { return newGit(ctx, c.Root, os.Environ()) }

// markFile, in git's own directory for a worktree, holds its Checkout and proves that roost made it.
const markFile = "roost.json"

// Find returns the checkout that holds dir, or the zero value.
// Every launch calls it, so it reads git's files and runs git only where those do not tell.
func Find(ctx context.Context, dir string) Checkout {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Checkout{}
	}
	for ; !exists(filepath.Join(root, ".git")); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return Checkout{}
		}
	}
	if c, ok := marked(root); ok {
		return c
	}
	c := Checkout{Root: root}
	own, common := gitDirs(root)
	if c.Base = readLine(own, "HEAD"); strings.HasPrefix(c.Base, "ref: ") {
		c.Base = readRef(common, c.Base[len("ref: "):])
	}
	if c.Base == "" && exists(filepath.Join(common, "reftable")) || strings.HasPrefix(c.Base, "ref: ") {
		c.Base = c.git(ctx).resolve("HEAD")
	}
	if strings.Trim(c.Base, "0123456789abcdef") != "" {
		c.Base = ""
	}
	return c
}

func marked(root string) (c Checkout, ok bool) {
	own, common := gitDirs(root)
	if own == common {
		return c, false
	}
	data, err := os.ReadFile(filepath.Join(own, markFile))
	return c, err == nil && json.Unmarshal(data, &c) == nil && c.Root == root && c.Common == common && c.Tag == filepath.Base(own)
}

// Branch returns the branch that is checked out now, or "". It runs no git.
func (c Checkout) Branch() string {
	if c.Root == "" {
		return ""
	}
	own, _ := gitDirs(c.Root)
	branch, ok := strings.CutPrefix(readLine(own, "HEAD"), "ref: "+heads)
	if branch == ".invalid" { // refs are in a reftable
		branch, _ = c.git(context.Background()).line("branch", "--show-current")
	} else if !ok {
		return ""
	}
	return branch
}

// gitDirs returns git's directory for the checkout at root, and the one that all its worktrees share.
func gitDirs(root string) (own, common string) {
	own = filepath.Join(root, ".git")
	if link, ok := strings.CutPrefix(readLine(root, ".git"), "gitdir: "); ok {
		own = from(root, link)
	}
	return own, from(own, readLine(own, "commondir"))
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func readLine(dir, name string) string {
	data, _ := os.ReadFile(filepath.Join(dir, name))
	return strings.TrimRight(string(data), "\r\n")
}

func readRef(common, ref string) string {
	if id := readLine(common, ref); id != "" {
		return id
	}
	before, _, ok := strings.Cut(readLine(common, "packed-refs")+"\n", " "+ref+"\n")
	if !ok {
		return ""
	}
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func (c Checkout) ownBranch() string { return "roost/" + c.Tag }

// adminDir is git's own directory for the worktree.
func (c Checkout) adminDir() string { return filepath.Join(c.Common, "worktrees", c.Tag) }
