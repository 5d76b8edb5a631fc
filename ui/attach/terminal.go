package attach

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"roost/screen"
	"roost/session/console"
	"roost/session/keys"
	"roost/session/store"
	"roost/session/wire"
)

// probeTime is how long a terminal's answers are waited for.
const probeTime = time.Second

// ErrNoTerminal means that standard input or output is a file or a pipe.
var ErrNoTerminal = errors.New("attaching needs a terminal\nhint: in a script, use: roost screen, roost send and roost keys")

// A terminal is the user's, in raw mode.
type terminal struct {
	fd     int
	own    int           // the same terminal, opened anew for hosts
	modes  *wire.Termios // as they were
	probed time.Time
}

// Possible reports whether there is a terminal to attach.
func Possible() bool { return term.IsTerminal(syscall.Stdin) && term.IsTerminal(syscall.Stdout) }

func openTerminal() (*terminal, error) {
	if !Possible() {
		return nil, ErrNoTerminal
	}
	t := &terminal{fd: syscall.Stdin}
	var err error
	if t.modes, err = wire.GetTermios(t.fd); err != nil {
		return nil, err
	} else if t.own, err = reopen(t.fd); err != nil {
		return nil, err
	} else if _, err = term.MakeRaw(t.fd); err != nil {
		t.restore()
		return nil, err
	}
	return t, nil
}

// reopen returns a descriptor that a host can make non-blocking for itself alone: on a
// shared one, any other program could undo that and hang the host. After su the
// terminal may be another user's, and sharing is all that is left.
func reopen(fd int) (int, error) {
	for _, path := range terminalPaths(fd) {
		if own, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0); err == nil {
			return own, nil
		}
	}
	return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
}

// block undoes what a host did to a shared descriptor.
func (t *terminal) block() { _ = syscall.SetNonblock(t.fd, false) }

func (t *terminal) restore() {
	_ = unix.Close(t.own)
	t.block()
	_ = wire.SetTermios(t.fd, t.modes)
}

func (t *terminal) write(p []byte) {
	if len(p) > 0 {
		t.block()
		_, _ = os.Stdout.Write(p)
	}
}

func (t *terminal) size() (size wire.Size) {
	size.Cols, size.Rows = Size()
	return size
}

// probe asks the terminal about itself. The host that has it when the answers come reads them.
func (t *terminal) probe() {
	t.probed = time.Now()
	t.write([]byte(wire.Probe))
}

// awaitAnswers reads a slow terminal's answers, which would otherwise be typed into the user's shell.
func (t *terminal) awaitAnswers(home store.Home) {
	m, _ := keys.NewMatcher(nil, "") // fails only on a binding
	var seen screen.Terminal
	buffer := make([]byte, 256)
	for time.Since(t.probed) < probeTime {
		poll := []unix.PollFd{{Fd: int32(t.fd), Events: unix.POLLIN}}
		if n, _ := unix.Poll(poll, int((probeTime-time.Since(t.probed)).Milliseconds())+1); n <= 0 {
			continue
		}
		n, _ := unix.Read(t.fd, buffer)
		if n <= 0 {
			return
		}
		m.Feed(buffer[:n])
		for token, ok := m.Next(); ok; token, ok = m.Next() {
			if token.Kind == keys.Answer && console.Learn(&seen, token.Data) {
				_ = home.SaveTerminal(seen) // at worst agents are told the older colours
				return
			}
		}
	}
}

// Size returns the terminal's size, within a screen's limits. It is 0 by 0 if unknown.
func Size() (cols, rows int) {
	cols, rows, _ = term.GetSize(syscall.Stdin)
	return min(max(cols, 0), store.MaxSide), min(max(rows, 0), store.MaxSide)
}
