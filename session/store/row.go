package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"roost/session/worktree"
	"roost/signals"
)

// A Row is what every front shows of a session. Its JSON is a contract with scripts.
// The text that an agent controls is inert.
type Row struct {
	ID       string `json:"id" far:"session"` // host:ID on another machine
	Host     string `json:"host"`             // empty for this machine
	UUID     string `json:"uuid,omitempty"`   // what {uuid} stands for
	Name     string `json:"name"`
	Group    string `json:"group"`
	Profile  string `json:"profile"` // empty for a job
	Model    string `json:"model"`
	Thinking string `json:"thinking,omitempty"`
	Dir      string `json:"dir"`
	Branch   string `json:"branch"`

	Worktree       string `json:"worktree,omitempty"` // the root of one that roost made
	Fanout         string `json:"fanout,omitempty"`   // the same for all the sessions of one
	worktree.Count        // lines, since its base

	Conversation string `json:"conversation,omitempty"` // the agent's id for it, once it has had a turn

	State    signals.State  `json:"state"`
	Reason   signals.Reason `json:"reason"`
	Evidence string         `json:"evidence,omitempty"` // the line or signal that decided
	Alive    bool           `json:"alive"`
	Turn     bool           `json:"turn,omitempty"` // a turn is in progress, or was when the host was lost

	Text     string   `json:"text"`
	Question string   `json:"question"`
	Subject  string   `json:"subject,omitempty"`
	Choices  []string `json:"choices"`
	Dialog   string   `json:"dialog,omitempty"` // a fingerprint of the menu that shows

	Meter

	Queued      int    `json:"queued"`
	Unconfirmed int    `json:"unconfirmed,omitempty"`
	Held        string `json:"held,omitempty"`  // why queued replies wait
	Draft       bool   `json:"draft,omitempty"` // they wait for text in the agent's input box

	Problem     string `json:"problem,omitempty"`     // what went wrong on roost's side
	Interrupted bool   `json:"interrupted,omitempty"` // its host or machine went down
	Unreachable bool   `json:"unreachable,omitempty"` // its machine is out of reach, and the row is as last seen

	Stint         int  `json:"stint,omitempty"`         // rises with each host and each failure, which end its claims on the board
	NoMessages    bool `json:"noMessages,omitempty"`    // it speaks the agent protocol, and takes nothing from peers
	SwitchesModel bool `json:"switchesModel,omitempty"` // it speaks that, and takes /model and /thinking as replies

	Pinned bool `json:"pinned,omitempty"`
	Unread bool `json:"unread,omitempty"`
	Alerts int  `json:"alerts,omitempty"` // rises when it needs input, finishes or fails

	PID        int       `json:"pid"`
	HostPID    int       `json:"hostPid"`
	ExitCode   *int      `json:"exitCode"`
	CreatedAt  time.Time `json:"createdAt"`
	ChangedAt  time.Time `json:"changedAt"`
	DeletedAt  time.Time `json:"deletedAt,omitzero"`
	StillSince time.Time `json:"stillSince,omitzero"` // set once a working screen has long been still

	Exact bool `json:"-"` // it was read from disk while its host vouched for it
}

// HeldStarting is the one reason for holding a reply that passes by itself, and soon.
const HeldStarting = "the agent is starting"

// Problem words an error for a row: without its hint, and inert.
func Problem(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return signals.Inert(line, 400)
}

// Sending reports whether a reply is being typed, or is about to be.
func (r Row) Sending() bool {
	return r.Alive && r.Queued > 0 && (r.Held == "" || r.Held == HeldStarting)
}

// Ended returns the row with all that needs a process taken away.
func (r Row) Ended(state signals.State) Row {
	r.State, r.Reason, r.Alive, r.PID, r.HostPID = state, signals.ReasonExit, false, 0, 0
	r.Question, r.Subject, r.Choices, r.Dialog = "", "", []string{}, ""
	r.Held, r.Draft, r.StillSince, r.Tool = "", false, time.Time{}, ""
	r.SwitchesModel = false
	if r.Queued > 0 {
		r.Held = "the session has ended"
	}
	return r
}

// Lost returns the row of a session whose host went without recording an end.
func (r Row) Lost() Row {
	r = r.Ended(signals.Failed)
	r.Interrupted, r.Evidence, r.Problem = true, "", "its host or machine went down"
	return r
}

type rowFile struct {
	Version int `json:"version"`
	Row
}

func (s Session) rowPath() string { return s.Home.Path("rows", s.ID+".json") }

// DamagedRow is the Problem of a row that had to be rebuilt.
const DamagedRow = "its stored row is damaged"

// HasRow reports whether a row is stored, whole or not.
func (s Session) HasRow() bool {
	_, err := os.Stat(s.rowPath())
	return err == nil
}

// SaveRow stores the row. The caller holds the session's lock.
func (s Session) SaveRow(row Row) error {
	file := rowFile{Version, row}
	err := writeJSONBy(s.Dir(), s.rowPath(), file) // there, sweep finds what a kill leaves
	switch {
	case errors.Is(err, fs.ErrNotExist): // one directory or the other was removed
		_ = os.Mkdir(s.Home.RowsDir(), 0o700)
		return WriteJSON(s.rowPath(), file)
	case !row.Alive && (errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)):
		// Nobody is left to try again, and the old row would pass for a crash and be resumed.
		return overwrite(s.rowPath(), file)
	}
	return err
}

// overwrite stores a row in the space that it has already. Should that tear it, the record stands in.
func overwrite(path string, row rowFile) error {
	data, err := json.Marshal(row)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	n, err := file.Write(append(data, '\n'))
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(n)), file.Sync())
}

// Row returns the stored row. One that is damaged or missing is rebuilt from the
// record and flagged. An error means that there is no such session, or with
// ErrNewer that the row returned only names it.
func (s Session) Row() (Row, error) {
	file := rowFile{Row: Row{Choices: []string{}}}
	data, vouched, err := s.readRow()
	if err == nil {
		err = decodeVersioned(s.rowPath(), data, &file, &file.Version)
	}
	file.Exact = vouched
	if err == nil && file.ID == s.ID {
		return file.Row, nil
	}
	row := Row{ID: s.ID, Name: s.ID, Choices: []string{}}
	record, recordErr := s.Record()
	switch {
	case errors.Is(err, ErrNewer):
		row.Name, row.Problem = signals.Inert(file.Name, MaxName), "written by a newer roost: upgrade to open it"
		row.State, row.Reason = signals.Stopped, signals.ReasonExit
		return row, err
	case recordErr == nil:
		row = record.NewRow()
	case errors.Is(err, fs.ErrNotExist) && errors.Is(recordErr, fs.ErrNotExist):
		return Row{}, fmt.Errorf("session %s: %w", s.ID, fs.ErrNotExist)
	}
	row.State, row.Reason, row.Problem = signals.Failed, signals.ReasonExit, DamagedRow
	return row, nil
}

// Vouch tells readers that the stored row is the live one, until the result is closed. It spares a listing
// from waking each host. It is a lock on the file itself, so it cannot outlast that text or its host.
func (s Session) Vouch() io.Closer {
	lock := flock.New(s.rowPath(), flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryLock() // without it, readers ask the host
	return lock
}

// readRow makes half the system calls that os.ReadFile would, for each of thousands of rows.
func (s Session) readRow() (data []byte, vouched bool, err error) {
	fd, err := syscall.Open(s.rowPath(), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, false, &fs.PathError{Op: "open", Path: s.rowPath(), Err: err}
	}
	defer syscall.Close(fd)
	vouched = syscall.Flock(fd, syscall.LOCK_SH|syscall.LOCK_NB) == syscall.EWOULDBLOCK
	for len(data) == cap(data) {
		data = slices.Grow(data, 1024)
		n, err := syscall.Read(fd, data[len(data):cap(data)])
		if err != nil {
			return nil, false, err
		}
		data = data[:len(data)+n]
	}
	return data, vouched, nil
}

// IDs returns the id of every session, sorted.
func (h Home) IDs() ([]string, error) {
	var ids []string
	for _, dir := range []string{h.RowsDir(), h.Path("sessions")} {
		f, err := os.Open(dir)
		if err != nil {
			if err = ignoreMissing(err); err != nil {
				return nil, err
			}
			continue
		}
		names, err := f.Readdirnames(-1)
		f.Close()
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if id, ok := IDOf(name); ok {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// IDOf returns the session that a row's file or a session's directory is named for.
func IDOf(name string) (string, bool) {
	id := strings.TrimSuffix(name, ".json")
	return id, len(id) == idLength && strings.Trim(id, "0123456789abcdef") == ""
}
