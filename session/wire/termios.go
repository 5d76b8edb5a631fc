package wire

import "golang.org/x/sys/unix"

// Termios is a terminal's line discipline. Both ends of a socket run on one system.
type Termios = unix.Termios

// GetTermios reads the line discipline of the terminal at fd.
func GetTermios(fd int) (*Termios, error) { return unix.IoctlGetTermios(fd, getTermios) }

// SetTermios sets it, without waiting for output to drain.
func SetTermios(fd int, t *Termios) error { return unix.IoctlSetTermios(fd, setTermios, t) }
