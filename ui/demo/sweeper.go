package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"roost/session"
	"roost/session/store"
)

// SweeperVerb is the first argument of the process that owns the demo's directory. It clears up
// when its input closes, and so also when the demo is killed.
const SweeperVerb = "demo-sweeper"

func homeIn(root string) store.Home { return store.Home{Dir: filepath.Join(root, "home")} }

// startSweeper returns a new directory, and a function that returns once that and its sessions have gone.
func startSweeper() (root string, sweep func() error, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	var complaint bytes.Buffer
	cmd := exec.Command(self, SweeperVerb)
	cmd.Stderr, cmd.SysProcAttr = &complaint, &syscall.SysProcAttr{Setsid: true} // spared what is sent to the demo's job
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	sweep = func() error {
		if err := errors.Join(in.Close(), cmd.Wait()); err != nil {
			return fmt.Errorf("the demo's sweeper failed (%w): %s", err, strings.TrimSpace(complaint.String()))
		}
		return nil
	}
	if err := json.NewDecoder(out).Decode(&root); err != nil {
		return "", nil, errors.Join(sweep(), err)
	}
	return root, sweep, nil
}

// Sweep is the sweeper's whole life.
func Sweep(ctx context.Context) error {
	signal.Ignore(syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT, syscall.SIGPIPE) // it ends with the demo
	root, err := os.MkdirTemp("", "roost-demo-")
	if err != nil {
		return err
	}
	home := homeIn(root)
	if err = errors.Join(os.Setenv("ROOST_HOME", home.Dir), json.NewEncoder(os.Stdout).Encode(root)); err == nil {
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	return errors.Join(err, removeSessions(ctx, home), os.RemoveAll(root))
}

func removeSessions(ctx context.Context, home store.Home) error {
	ids, err := home.IDs()
	errs := make([]error, len(ids))
	var removing sync.WaitGroup
	for i, id := range ids {
		removing.Go(func() { errs[i] = remove(ctx, home.Session(id)) })
	}
	removing.Wait()
	return errors.Join(err, errors.Join(errs...))
}

// remove waits for a host that is just starting. One that has written nothing yet cannot start without its directory.
func remove(ctx context.Context, s store.Session) error {
	for deadline := time.Now().Add(10 * time.Second); !s.HasRow() && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if err := os.Remove(s.Dir()); err == nil || errors.Is(err, os.ErrNotExist) {
			return nil
		}
	}
	_, err := session.Do(ctx, s.Home, session.Remove{Session: s.ID})
	return err
}
