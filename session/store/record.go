package store

import (
	"cmp"
	"io"
	"syscall"
	"time"

	"roost/profile"
	"roost/session/worktree"
	"roost/signals"
)

// The limits on what a session holds.
const (
	MaxText    = 1 << 20 // bytes in a task or a reply
	MaxReplies = 50
	MaxBranch  = 255
	MaxName    = 60
	MaxSide    = 1000 // columns or rows of a screen
)

// The size of a screen that no terminal has set.
const (
	DefaultCols = 120
	DefaultRows = 36
)

// A Record holds what it takes to start a session again. It repeats the row's
// identity, so that either file can stand in for the other.
type Record struct {
	Version   int       `json:"version"`
	ID        string    `json:"id"`
	UUID      string    `json:"uuid"`
	Name      string    `json:"name"`
	Named     bool      `json:"named,omitempty"` // the user chose the name
	Group     string    `json:"group,omitempty"`
	MCPMode   string    `json:"mcpMode,omitempty"` // in place of the setting
	Dir       string    `json:"dir"`
	CreatedAt time.Time `json:"createdAt"`

	Profile  profile.Profile `json:"profile"`           // as last launched; it has no name for a job
	Command  []string        `json:"command,omitempty"` // given in place of the profile's
	Task     string          `json:"task,omitempty"`
	Model    string          `json:"model,omitempty"`
	Thinking string          `json:"thinking,omitempty"`
	Billing  string          `json:"billing,omitempty"` // in place of the profile's
	Cols     int             `json:"cols"`
	Rows     int             `json:"rows"`

	Checkout   worktree.Checkout `json:"checkout,omitzero"`
	Fanout     string            `json:"fanout,omitempty"`
	NeedsSetup bool              `json:"needsSetup,omitempty"` // worktreeSetup has yet to succeed
	Unstarted  bool              `json:"unstarted,omitempty"`  // so far only that has run, and the task is still to give

	// No secret is stored: of most variables, only the name.
	Env      map[string]string `json:"env,omitempty"`
	EnvNames []string          `json:"envNames,omitempty"`

	Conversation string `json:"conversation,omitempty"` // the agent's own id for it, as last learned
	Begun        bool   `json:"begun,omitempty"`        // it has had a turn, so the agent has stored it
	Thread       Thread `json:"thread,omitzero"`

	Tasked   bool `json:"tasked,omitempty"`   // it has been given a task, so there is a conversation to resume
	Restarts int  `json:"restarts,omitempty"` // automatic ones in a row
}

// Job reports whether the session is a plain command, with no profile.
func (r Record) Job() bool { return r.Profile.Name == "" }

// NewRow returns the row of a session that has not run yet.
func (r Record) NewRow() Row {
	row := Row{
		ID: r.ID, UUID: r.UUID, Name: r.Name, Group: r.Group, Dir: r.Dir,
		Profile: r.Profile.Name, Model: r.Model, Thinking: r.Thinking,
		Choices: []string{}, CreatedAt: r.CreatedAt, ChangedAt: r.CreatedAt,
		Branch: signals.Inert(r.Checkout.Branch(), MaxBranch), Fanout: r.Fanout,
	}
	if r.Checkout.Made() {
		row.Worktree = r.Checkout.Root
	}
	return row
}

// Record returns the stored record.
func (s Session) Record() (Record, error) {
	var r Record
	err := readVersioned(s.Path("record.json"), &r, &r.Version)
	return r, err
}

// RecordCutShort reports whether the record is missing or lacks its last byte, a newline.
// It is for listings, which cannot afford to decode every record.
func (s Session) RecordCutShort() bool { return cutShort(s.Path("record.json")) }

func cutShort(path string) bool {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return err == syscall.ENOENT
	}
	defer syscall.Close(fd)
	var last [1]byte
	if _, err := syscall.Seek(fd, -1, io.SeekEnd); err == nil {
		_, _ = syscall.Read(fd, last[:])
	}
	return last[0] != '\n'
}

// SaveRecord stores the record. The caller holds the session's lock.
func (s Session) SaveRecord(r Record) error {
	r.Version = Version
	r.Profile.Env = nil // a profile's env often holds keys
	return WriteJSON(s.Path("record.json"), r)
}

// Resumable reports whether a new start goes on with the same conversation.
func (r Record) Resumable() bool {
	return len(r.Command) == 0 && (len(r.Profile.Resume) > 0 || r.Profile.Driven())
}

// BillingChoice returns how the session is to bill, or "" if nobody has said.
func (r Record) BillingChoice() string { return cmp.Or(r.Billing, r.Profile.Billing) }

// ResumesByID reports whether that takes the conversation's id.
func (r Record) ResumesByID() bool { return len(r.Command) == 0 && r.Profile.ResumesByID() }

// Continuable reports whether a new start would know of the turn that was cut off.
// An agent that speaks the agent protocol keeps its own state.
func (r Record) Continuable() bool {
	return r.Profile.Protocol || r.Resumable() && (r.Begun || !r.ResumesByID() && !r.Profile.Driven())
}
