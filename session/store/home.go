// Package store keeps sessions on disk. docs/storage.md describes the format.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"roost/screen"
)

// Version is the version of every stored record.
const Version = 1

// Home is the directory that holds roost's state.
type Home struct{ Dir string }

// Path returns the path of a file in the home.
func (h Home) Path(parts ...string) string {
	return filepath.Join(h.Dir, filepath.Join(parts...))
}

// RowsDir holds one small file per session. Clients watch it to learn of new hosts.
func (h Home) RowsDir() string { return h.Path("rows") }

// Prepare creates the home's directories, for their owner only.
func (h Home) Prepare() error {
	return errors.Join(os.MkdirAll(h.RowsDir(), 0o700), os.MkdirAll(h.Path("sessions"), 0o700))
}

// Terminal returns the user's real terminal as last seen, or the zero value.
func (h Home) Terminal() screen.Terminal {
	var t screen.Terminal
	_ = ReadJSON(h.Path("terminal.json"), &t)
	return t
}

// SaveTerminal remembers the user's terminal, so that hosts can answer for it.
func (h Home) SaveTerminal(t screen.Terminal) error {
	if t == h.Terminal() {
		return nil
	}
	return WriteJSON(h.Path("terminal.json"), t)
}

// LastProfile returns the profile that was last launched, or "".
func (h Home) LastProfile() string {
	var name string
	_ = ReadJSON(h.Path("last-profile.json"), &name)
	return name
}

// SaveLastProfile remembers the profile of a launch.
func (h Home) SaveLastProfile(name string) error {
	if name == h.LastProfile() {
		return nil
	}
	return WriteJSON(h.Path("last-profile.json"), name)
}

// ReadJSON decodes the file at path.
func ReadJSON[T any](path string, v *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

// WriteJSON replaces the file at path atomically, and returns once it is on disk.
func WriteJSON[T any](path string, v T) error { return writeJSONBy(filepath.Dir(path), path, v) }

// writeJSONBy is WriteJSON with its temporary file in dir.
func writeJSONBy[T any](dir, path string, v T) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o600, renameio.WithTempDir(dir))
}

// ErrNewer marks a record that a later release wrote. It is never changed.
var ErrNewer = errors.New("written by a newer roost")

// ErrDamaged marks a record that cannot be decoded.
var ErrDamaged = errors.New("damaged")

// readVersioned decodes a record whose version lands in *version.
func readVersioned[T any](path string, v *T, version *int) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return decodeVersioned(path, data, v, version)
}

func decodeVersioned[T any](path string, data []byte, v *T, version *int) error {
	// A field of another type is skipped, so a newer record still gives its version.
	err := json.Unmarshal(data, v)
	switch {
	case *version > Version:
		return fmt.Errorf("%s was %w (format %d; this one reads %d)\nhint: upgrade roost", path, ErrNewer, *version, Version)
	case err != nil:
		return fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
	}
	return nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
