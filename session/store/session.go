package store

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"roost/session/proc"
)

const idLength = 8

// A Session is one session's files.
type Session struct {
	Home Home
	ID   string
}

// Session returns the files of the session with that id.
func (h Home) Session(id string) Session { return Session{h, id} }

// Create makes the directory of a new session, in a home that is prepared.
func (h Home) Create() (Session, error) {
	for {
		var random [idLength / 2]byte
		_, _ = rand.Read(random[:])
		s := h.Session(hex.EncodeToString(random[:]))
		// It starts with a digit, or a name such as "a" or "db" would reach another session once its own is gone.
		if s.ID[0] > '9' || s.inTrash().HasRow() {
			continue
		}
		if err := os.Mkdir(s.Dir(), 0o700); !errors.Is(err, fs.ErrExist) {
			return s, err
		}
	}
}

// LockNames waits for the right to choose a session's name.
func (h Home) LockNames() (*flock.Flock, error) {
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	lock := flock.New(h.Path("names.lock"))
	return lock, lock.Lock()
}

// Dir is the session's own directory.
func (s Session) Dir() string { return s.Home.Path("sessions", s.ID) }

// Path returns the path of one of the session's files.
func (s Session) Path(name string) string { return filepath.Join(s.Dir(), name) }

// JobDir is for an agent that speaks the agent protocol to keep its own files in.
func (s Session) JobDir() string { return s.Path("job") }

// Socket is where the session's host listens.
func (s Session) Socket() string { return s.Path("sock") }

// RemoveSockets removes those that a killed host left. The caller holds the session's lock.
func (s Session) RemoveSockets() {
	entries, _ := os.ReadDir(s.Dir())
	for _, entry := range entries {
		if entry.Type() == fs.ModeSocket {
			_ = os.Remove(s.Path(entry.Name()))
		}
	}
}

// ErrLocked means that a host, or a client changing an ended session, holds the lock.
var ErrLocked = errors.New("the session is in use")

// Lock takes the right to write the session's files and to start its agent.
func (s Session) Lock() (*flock.Flock, error) {
	// A row whose directory was removed can still be stopped, resumed or deleted.
	if s.HasRow() && !s.finishMove() {
		if err := os.MkdirAll(s.Dir(), 0o700); err != nil {
			return nil, err
		}
	}
	lock := flock.New(s.Path("lock"))
	held, err := lock.TryLock()
	if _, lives := s.OtherHost(); err == nil && (!held || lives) {
		_ = lock.Close()
		return nil, ErrLocked
	}
	return lock, err
}

// OtherHost returns the live host that the stored row names, unless it is the caller.
// One whose directory was removed has lost its lock and its socket, and still owns the session.
func (s Session) OtherHost() (pid int, lives bool) {
	row, _ := s.Row()
	return row.HostPID, row.otherHostLives()
}

func (r Row) otherHostLives() bool {
	return r.Alive && r.HostPID != os.Getpid() && proc.IsHost(r.HostPID, r.ID)
}

// Locked reports whether someone holds the session's lock.
func (s Session) Locked() bool {
	if s.lockHeld() {
		return true
	}
	_, lives := s.OtherHost()
	return lives
}

func (s Session) lockHeld() bool {
	lock := flock.New(s.Path("lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// RowOrLost returns the stored row, as Lost if it names a host that has gone.
func (s Session) RowOrLost() (Row, error) {
	// The lock is looked at first: a host stores its last row and then lets go.
	held := s.lockHeld()
	row, err := s.Row()
	if row.Alive && !held && !row.otherHostLives() {
		row = row.Lost()
	}
	return row, err
}

// Delete removes the session's files. The caller holds its lock.
// The row goes last, since its removal is what tells clients.
func (s Session) Delete() error {
	if err := os.RemoveAll(s.Dir()); err != nil {
		return err
	}
	return ignoreMissing(os.Remove(s.rowPath()))
}
