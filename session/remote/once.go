package remote

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"roost/config"
	"roost/session/store"
)

// The far side remembers a key for longer than the near side may send it.
const (
	doubtTime  = 24 * time.Hour
	memoryTime = 7 * 24 * time.Hour
)

// NewKey returns a key for one request, however often it is sent.
func NewKey() string { return uuid.NewString() }

// Once is the far side's: it calls do the first time that it is given a key, and after that returns
// the same answer. A repeat may reach another process while the first is at work, and then waits for it.
func Once(home store.Home, key string, do func() Answer) (Answer, error) {
	if uuid.Validate(key) != nil {
		return Answer{}, fmt.Errorf("%.40q is no key for a request", key)
	}
	dir := home.Path("answers")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Answer{}, err
	}
	if key[0] == '0' { // one time in 16 is enough
		defer sweep(dir, memoryTime)
	}
	lock := flock.New(filepath.Join(dir, key))
	if err := lock.Lock(); err != nil {
		return Answer{}, err
	}
	defer lock.Close()
	var answer Answer
	stored, err := os.ReadFile(lock.Path())
	switch {
	case err != nil:
		return answer, err
	case json.Unmarshal(stored, &answer) == nil:
		answer.Repeat = true
		return answer, nil
	case len(stored) > 0:
		return answer, errors.New("its roost was ended while it carried this out, and it may have been done\nhint: see how things stand with: roost ls")
	}
	file, err := os.OpenFile(lock.Path(), os.O_WRONLY|os.O_SYNC, 0)
	if err != nil {
		return answer, err
	}
	defer file.Close()
	// A blank says that it was begun. With no answer after it, it is in doubt, and is not done again.
	if _, err := file.WriteString(" "); err != nil {
		return answer, err
	}
	answer = do()
	_ = json.NewEncoder(file).Encode(answer)
	return answer, nil
}

func sweep(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// A Doubt is the near side's note that a request has no answer yet. If the process gives up or is
// ended, the note stays, and the next identical request takes over its key: to repeat a command is safe.
type Doubt struct {
	Key       string
	Inherited bool
	path      string
	lock      *flock.Flock // held while the request is in flight, since the same one may be meant twice
}

// NewDoubt notes a request to a machine.
func NewDoubt(home store.Home, host string, r Request) (*Doubt, error) {
	dir := hostDir(home, host)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	sweep(dir, doubtTime)
	prefix := fmt.Sprintf("%.8x.", sha256.Sum256(append([]byte(r.Verb), r.Args...)))
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if key, same := strings.CutPrefix(entry.Name(), prefix); same {
			if lock := claim(filepath.Join(dir, entry.Name())); lock != nil {
				return &Doubt{key, true, lock.Path(), lock}, nil
			}
		}
	}
	// Locked under another name first, so that no one takes it for abandoned.
	key := NewKey()
	lock := flock.New(filepath.Join(dir, key))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	d := &Doubt{Key: key, path: filepath.Join(dir, prefix+key), lock: lock}
	if err := os.Rename(lock.Path(), d.path); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return d, nil
}

// claim locks a note, unless its request is in flight or has just been settled.
func claim(path string) *flock.Flock {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	if held, _ := lock.TryLock(); held {
		if _, err := os.Stat(path); err == nil {
			return lock
		}
	}
	lock.Close()
	return nil
}

// Close ends the attempt, which failed with err if it got no answer.
func (d *Doubt) Close(err error) {
	if _, unsent := errors.AsType[*Unreachable](err); err == nil || unsent && !d.Inherited {
		_ = os.Remove(d.path)
	}
	d.lock.Close()
}

func hostDir(home store.Home, host string) string { return home.Path("machines", host) }

// Remember notes that the user has named a machine.
func Remember(home store.Home, host string) error {
	if err := config.CheckHost(host); err != nil {
		return err
	}
	return os.MkdirAll(hostDir(home, host), 0o700)
}

// Remembered reports whether the user has ever named a machine, which is a valid name.
func Remembered(home store.Home, host string) bool {
	_, err := os.Stat(hostDir(home, host))
	return err == nil
}
