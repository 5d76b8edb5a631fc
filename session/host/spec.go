package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"roost/session/environ"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wire"
	"roost/session/wiring"
)

// A Spec is what a host is started with. It goes through a pipe, since it holds the environment.
type Spec struct {
	Home   store.Home
	Record store.Record // with the profile to run
	Resume bool         // the session has run before
	Reply  *store.Reply // to queue before the start

	environ.Source

	Wiring        wiring.Plan
	HistoryLines  int
	AutoResume    bool
	WorktreeSetup []string
	OnNotify      []string
}

// ErrRunning means that the session has a host already.
var ErrRunning = errors.New("the session is running")

// Spawn starts a detached host, and returns its first row once the agent has started.
func Spawn(spec Spec) (store.Row, error) {
	self, err := os.Executable()
	if err != nil {
		return store.Row{}, err
	}
	cmd := exec.Command(self, proc.HostVerb, spec.Record.ID)
	// One processor: a host's work is serial, and idle processors spin. One arena: in a build
	// with cgo, glibc would reserve 64 MiB for each thread, which ulimit -v counts.
	cmd.Env, cmd.Dir = []string{"GOMAXPROCS=1", "MALLOC_ARENA_MAX=1", "PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE")}, "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return store.Row{}, err
	}
	if err := cmd.Start(); err != nil {
		return store.Row{}, fmt.Errorf("cannot start the session's host: %w", err)
	}
	defer func() { go cmd.Wait() }() //nolint:errcheck // it only keeps a long-lived client free of zombies
	var result wire.Response
	err = errors.Join(json.NewEncoder(in).Encode(spec), in.Close(), json.NewDecoder(out).Decode(&result))
	switch {
	case err != nil:
		return store.Row{}, fmt.Errorf("the session's host ended as it started: %w", err)
	case result.Gone:
		return store.Row{}, ErrRunning
	case result.Row == nil:
		return store.Row{}, errors.New(result.Error)
	}
	return *result.Row, nil
}

// Main is a host process: it reads its Spec from in, answers on out and serves the session to its end.
func Main(in io.Reader, out io.Writer, speak Protocol) error {
	proc.Disinherit()
	var spec Spec
	if err := json.NewDecoder(in).Decode(&spec); err != nil {
		return err
	}
	h, err := start(spec, speak)
	result := wire.Response{Gone: errors.Is(err, ErrRunning)}
	if err != nil {
		result.Error = err.Error()
	} else {
		result.Row = &h.Row
	}
	// The session goes on even if its launcher has gone.
	_ = json.NewEncoder(out).Encode(result)
	if err == nil {
		h.run()
	}
	return err
}
