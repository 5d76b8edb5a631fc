package tty

import (
	"bytes"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"roost/session/outlet"
	"roost/session/wire"
)

// A pseudoTerminal is our end of the agent's terminal.
type pseudoTerminal struct {
	*os.File
	path string // of the agent's end

	packets bool         // each read starts with a byte of status
	flushes atomic.Int64 // how often the agent has thrown its pending input away
}

func startOnTerminal(cmd *exec.Cmd, size wire.Size) (*pseudoTerminal, error) {
	ours, theirs, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	defer theirs.Close()
	// The library's file blocks, and so takes a thread and obeys no deadline.
	fd, err := unix.FcntlInt(ours.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	file, err := outlet.Open(fd, "pty")
	if err != nil {
		return nil, err
	}
	t := &pseudoTerminal{File: file, path: theirs.Name()}
	t.resize(size)
	if modes, err := wire.GetTermios(int(theirs.Fd())); err == nil {
		modes.Iflag |= unix.IUTF8 // so that Backspace erases a whole character
		_ = wire.SetTermios(int(theirs.Fd()), modes)
	}
	t.packets = unix.IoctlSetPointerInt(fd, unix.TIOCPKT, 1) == nil
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, theirs, theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		file.Close()
		return nil, err
	}
	return t, nil
}

func (t *pseudoTerminal) control(f func(fd int)) {
	if raw, err := t.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { f(int(fd)) })
	}
}

func (t *pseudoTerminal) resize(size wire.Size) {
	t.control(func(fd int) {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(size.Cols), Row: uint16(size.Rows)})
	})
}

// unpack returns the output in what one read gave, and counts a flush that it tells of.
func (t *pseudoTerminal) unpack(read []byte) []byte {
	if !t.packets || len(read) == 0 {
		return read
	}
	if read[0] == unix.TIOCPKT_DATA {
		return read[1:]
	}
	if read[0]&unix.TIOCPKT_FLUSHREAD != 0 {
		t.flushes.Add(1)
	}
	return nil
}

// excuse leaves out of the count the flush that the kernel itself makes for Ctrl+C.
func (t *pseudoTerminal) excuse(keys []byte) {
	const ctrlC = 3
	if t.packets && bytes.IndexByte(keys, ctrlC) >= 0 && t.modes().Lflag&(unix.ISIG|unix.NOFLSH) == unix.ISIG {
		t.flushes.Add(-1)
	}
}

func (t *pseudoTerminal) modes() (modes unix.Termios) {
	t.control(func(fd int) {
		if now, err := wire.GetTermios(fd); err == nil {
			modes = *now
		}
	})
	return modes
}

// readsLines reports whether the kernel gathers input into lines.
func (t *pseudoTerminal) readsLines() bool { return t.modes().Lflag&unix.ICANON != 0 }

// hidesLines reports whether it does so with no echo.
func (t *pseudoTerminal) hidesLines() bool {
	return t.modes().Lflag&(unix.ICANON|unix.ECHO) == unix.ICANON
}

// handOver returns the key that gives a reader of lines the part of one that was typed.
func (t *pseudoTerminal) handOver() byte { return t.modes().Cc[unix.VEOF] }

// unread reports whether input waits that the agent could read.
func (t *pseudoTerminal) unread() bool {
	theirs, err := os.OpenFile(t.path, os.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer theirs.Close()
	return outlet.Waiting(theirs)
}
