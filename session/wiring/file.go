package wiring

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"roost/session/store"
	"roost/session/worktree"
)

// A placed file is one that roost wrote in a project. One with other content is the user's.
type placed struct {
	Sum      string   `json:"sum"`
	Sessions []string `json:"sessions"` // those that read it
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// withFile runs change on what is known of a file, less s and the sessions that have ended.
// It is not called for a file that is the user's. No link leads out of the root.
func withFile(s store.Session, dir, name string, change func(*os.Root, *placed) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	records := s.Home.Path("mcp-files")
	lock := flock.New(filepath.Join(records, "lock"))
	if err := errors.Join(os.MkdirAll(records, 0o700), lock.Lock()); err != nil {
		return err
	}
	defer lock.Close()
	var p placed
	record := filepath.Join(records, sum([]byte(filepath.Join(dir, name)))[:16]+".json")
	_ = store.ReadJSON(record, &p) // with none, a file that is there is the user's
	if info, err := root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		var data []byte
		if err == nil && info.Mode().IsRegular() {
			data, _ = root.ReadFile(name)
		}
		if sum(data) != p.Sum {
			return fmt.Errorf("%s is your own file, and was left as it is", name)
		}
	}
	p.Sessions = slices.DeleteFunc(p.Sessions, func(id string) bool { return id == s.ID || !s.Home.Session(id).Locked() })
	if err := change(root, &p); err != nil {
		return err
	} else if len(p.Sessions) == 0 {
		return os.Remove(record)
	}
	return store.WriteJSON(record, p)
}

func placeFile(s store.Session, dir, name, content string) error {
	return withFile(s, dir, name, func(root *os.Root, p *placed) error {
		others := len(p.Sessions) > 0
		if others && p.Sum != sum([]byte(content)) {
			return fmt.Errorf("%s is in use by another session; give each a worktree", name)
		}
		p.Sum, p.Sessions = sum([]byte(content)), append(p.Sessions, s.ID)
		if _, err := root.Lstat(name); err == nil && others {
			return nil
		}
		if err := errors.Join(worktree.Exclude(dir, name), root.MkdirAll(filepath.Dir(name), 0o755)); err != nil {
			return err
		}
		return root.WriteFile(name, []byte(content), 0o600)
	})
}

func removeFile(s store.Session, dir, name string) error {
	return withFile(s, dir, name, func(root *os.Root, p *placed) error {
		// Its directories go too, if that leaves them empty.
		for len(p.Sessions) == 0 && name != "." && root.Remove(name) == nil {
			name = filepath.Dir(name)
		}
		return nil
	})
}
