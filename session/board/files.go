package board

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"roost/session/store"
)

// FileName is that of the board in a group's directory.
const FileName = "board.json"

// Files are one group's.
type Files struct {
	Group string
	Dir   string
}

// Of returns a group's files. Their directory is named by a hash, since a group's name is any text.
func Of(home store.Home, group string) Files {
	sum := sha256.Sum256([]byte(group))
	return Files{group, home.Path("groups", fmt.Sprintf("%x", sum[:8]))}
}

// IsProject reports whether a board is that of a project's sessions that have no group.
// It is named by the project's path, which no group can be.
func IsProject(group string) bool { return strings.HasPrefix(group, "/") }

// Groups returns the groups that have a board.
func Groups(home store.Home) (groups []string) {
	dirs, _ := os.ReadDir(home.Path("groups"))
	for _, dir := range dirs {
		var b Board
		if store.ReadJSON(home.Path("groups", dir.Name(), FileName), &b) == nil {
			groups = append(groups, b.Group)
		}
	}
	return groups
}

// Lock waits for one of the group's locks, which a killed holder lets go of.
func (f Files) Lock(name string) (*flock.Flock, error) {
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return nil, err
	}
	lock := f.lock(name)
	return lock, lock.Lock()
}

func (f Files) lock(name string) *flock.Flock { return flock.New(filepath.Join(f.Dir, name+".lock")) }

func (f Files) boardPath() string { return filepath.Join(f.Dir, FileName) }

// Read returns the board as stored, which is empty until its first change.
// It waits for a change that is under way, since its caller may have been told of that already.
func (f Files) Read() (*Board, error) {
	if lock := f.lock("board"); lock.RLock() == nil { // a group with no directory has had no change
		lock.Close()
	}
	b, _, err := f.read()
	return b, err
}

func (f Files) read() (*Board, []byte, error) {
	b := &Board{Version: store.Version, Group: f.Group, Tasks: []Task{}, Notes: []Note{}, Locks: []Lock{}}
	data, err := os.ReadFile(f.boardPath())
	if errors.Is(err, fs.ErrNotExist) {
		data, err = json.Marshal(b)
		return b, data, err
	} else if err != nil {
		return nil, nil, err
	}
	err = json.Unmarshal(data, b)
	switch {
	case b.Version > store.Version:
		return nil, nil, fmt.Errorf("%s was %w\nhint: upgrade roost", f.boardPath(), store.ErrNewer)
	case err != nil || slices.ContainsFunc(b.Tasks, func(t Task) bool { return t.State == Claimed && t.Owner == nil }):
		return nil, nil, fmt.Errorf("%s is %w\nhint: mend it, or move it away to start an empty board", f.boardPath(), store.ErrDamaged)
	}
	return b, bytes.TrimSpace(data), nil
}

// Update changes the board, and returns it once it is on disk. What change did is stored
// even if it then refused, as a blocked claim leaves its mark.
func (f Files) Update(change func(*Board) error) (*Board, error) {
	lock, err := f.Lock("board")
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	b, before, err := f.read()
	if err != nil {
		return nil, err
	}
	refusal := change(b)
	after, err := json.Marshal(b)
	if err == nil && !bytes.Equal(before, after) {
		err = store.WriteJSON(f.boardPath(), json.RawMessage(after))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot store the board: %w", err)
	}
	return b, refusal
}
