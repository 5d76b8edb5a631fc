// Package agent is the small interface between a session's host and whatever it runs.
// Rows, replies, answers, waits and resumes are written once, against it.
package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"roost/profile"
	"roost/session/console"
	"roost/session/observe"
	"roost/session/proc"
	"roost/session/store"
)

// Config describes one start of an agent.
type Config struct {
	Argv    []string
	Env     []string
	Dir     string
	Profile profile.Profile
	Job     bool
	Tasked  bool // it has been given a task before
	HasTask bool // Argv holds one
	Opaque  bool // Argv is the user's own, and may hold one

	// A driver passes these on by its protocol, at every start.
	MCPServers       []MCPServer
	OnlyTheseServers bool   // shut out the agent's own; over ACP, only its profile can
	Instructions     string // added to its system prompt; over ACP, put before its first task

	Console *console.Console
	Changed func() // its Status may have changed; never blocks
}

// An MCPServer offers an agent tools: a program, or an address. Its JSON is that of an entry in .mcp.json.
type MCPServer struct {
	Name     string `json:"-"`
	Approved bool   `json:"-"` // its tools run without a question, where the protocol can say so

	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`

	Type    string            `json:"type,omitempty"` // http or sse
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// An Agent is one running process. Its methods may be called from any goroutine.
type Agent interface {
	Process() proc.ID
	Status() Status

	// Submit delivers a reply once. After any error but ErrHeld it may or may not have arrived.
	Submit(ctx context.Context, r store.Reply) error
	// Answer picks choice n, from 1, provided that the dialog with that fingerprint still shows.
	Answer(ctx context.Context, dialog string, n int) error
	Interrupt(ctx context.Context) error

	// Stop ends the process and all that it started, and returns once Status has the exit.
	Stop()
}

// A Clearer is an Agent with an input box that can hold a draft.
type Clearer interface {
	Clear(ctx context.Context) error
}

// A Concealer is an Agent that can ask for a secret.
type Concealer interface {
	// Concealing reports whether it hides what is typed just now, as at a prompt for a password.
	Concealing() bool
}

// A Mender is an Agent with files of its own in the session's directory.
type Mender interface {
	// Mend puts them back if they were removed.
	Mend()
}

// Status is what an agent is doing.
type Status struct {
	observe.Status
	Hold     string // why it cannot take a reply now
	ExitCode *int   // set once it has ended

	// Only a driver knows these.
	Problem      string // why it could not go on
	Conversation string // once the agent has stored one
	Thread       store.Thread
	Meter        store.Meter

	Told *Told // set once it has reported over the agent protocol
}

// Told is what an agent says of itself beside its state.
type Told struct {
	Name, Model, Thinking string // empty for those of its launch
	NoMessages            bool
	SwitchesModel         bool
	Still                 bool // it has neither reported nor been handed anything for settleMs
	Meter                 store.Meter
}

// ErrHeld means that nothing of a reply was delivered, so that it can wait and be tried again.
var ErrHeld = errors.New("the reply must wait")

// The errors of Answer.
var (
	ErrNoDialog      = errors.New("no menu is showing, so nothing was pressed\nhint: to reply in words, use: roost send")
	ErrDialogChanged = errors.New("the dialog has changed, so nothing was chosen\nhint: look at it again")
)

// Command returns the command for c.Argv, found on the agent's own PATH.
func (c Config) Command() (*exec.Cmd, error) {
	path, err := Find(c.Argv[0], c.Dir, c.Env)
	return &exec.Cmd{Path: path, Args: c.Argv, Env: c.Env, Dir: c.Dir}, err
}

// Find returns the file that a program stands for, to a process with that directory and environment.
func Find(program, dir string, env []string) (string, error) {
	if !strings.Contains(program, "/") {
		if path := profile.LookPath(program, Getenv(env, "PATH")); path != "" {
			return path, nil
		}
		return "", fmt.Errorf("%s is not installed: it is not on your PATH\nhint: see what is installed with: roost profiles", program)
	}
	if !filepath.IsAbs(program) {
		program = filepath.Join(dir, program)
	}
	_, err := exec.LookPath(program)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is not installed: there is no such file\nhint: check the command's path", program)
	} else if err != nil {
		return "", fmt.Errorf("%s is not a program that you can run\nhint: check its permissions", program)
	}
	return program, nil
}

// Getenv returns a variable's value in env, where the last entry wins.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
