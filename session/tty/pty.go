package tty

import (
	"os"
	"os/exec"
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
	t := &pseudoTerminal{file, theirs.Name()}
	t.resize(size)
	if modes, err := wire.GetTermios(int(theirs.Fd())); err == nil {
		modes.Iflag |= unix.IUTF8 // so that Backspace erases a whole character
		_ = wire.SetTermios(int(theirs.Fd()), modes)
	}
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

// readsLines reports whether the kernel gathers input into lines, and the key that hands over part of one.
func (t *pseudoTerminal) readsLines() (lines bool, flush byte) {
	t.control(func(fd int) {
		if modes, err := wire.GetTermios(fd); err == nil {
			lines, flush = modes.Lflag&unix.ICANON != 0, modes.Cc[unix.VEOF]
		}
	})
	return lines, flush
}

// unread reports whether input waits that the agent could read.
func (t *pseudoTerminal) unread() bool {
	fd, err := unix.Open(t.path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	poll := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	_, err = unix.Poll(poll, 0)
	return err == unix.EINTR || poll[0].Revents&(unix.POLLIN|unix.POLLHUP) == unix.POLLIN
}
