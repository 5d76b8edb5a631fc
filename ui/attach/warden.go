package attach

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"syscall"

	"roost/session/wire"
)

// WardenVerb is the first argument of a warden: a process that restores the terminal if its client is
// killed. A host does that for its own clients, but one on another machine cannot.
const WardenVerb = "session-warden"

// A will is how to restore the terminal as it now stands.
type will struct {
	Undo       []byte
	Raw, Modes *wire.Termios // while attached, and before
}

// A warden is the client's hold on that process. Its methods do nothing on nil.
type warden struct {
	cmd   *exec.Cmd
	wills *json.Encoder
	will  will
}

// startWarden is for a terminal that is raw, and had those modes.
func startWarden(modes *wire.Termios) (*warden, error) {
	self, selfErr := os.Executable()
	raw, rawErr := wire.GetTermios(syscall.Stdout)
	if err := errors.Join(selfErr, rawErr); err != nil {
		return nil, err
	}
	cmd := exec.Command(self, WardenVerb)
	// In a session of its own, it is spared what is sent to the client's job, and may write though it is not in the foreground.
	cmd.Stdout, cmd.Dir, cmd.SysProcAttr = os.Stdout, "/", &syscall.SysProcAttr{Setsid: true}
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	w := &warden{cmd, json.NewEncoder(in), will{Raw: raw, Modes: modes}}
	w.tell(nil)
	return w, nil
}

func (w *warden) tell(undo []byte) {
	if w != nil {
		w.will.Undo = undo
		_ = w.wills.Encode(w.will) // a warden that was killed costs only its own service
	}
}

func (w *warden) dismiss() {
	if w != nil {
		_ = w.cmd.Process.Kill()
		go w.cmd.Wait() //nolint:errcheck // it only keeps a long-lived client free of zombies
	}
}

// Ward is a warden's whole life: it reads wills until the client has died, and carries out the last on standard output.
func Ward() (err error) {
	var last will
	for wills := json.NewDecoder(os.Stdin); err == nil; {
		err = wills.Decode(&last)
	}
	wire.RestoreTermios(syscall.Stdout, last.Raw, last.Modes)
	if last.Undo == nil {
		return nil
	}
	_, err = os.Stdout.Write(append(last.Undo, wire.Bottom...))
	return err
}
