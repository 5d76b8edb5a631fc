package wire

import "golang.org/x/sys/unix"

// Termios is a terminal's line discipline. Both ends of a socket run on one system.
type Termios = unix.Termios

// GetTermios reads the line discipline of the terminal at fd.
func GetTermios(fd int) (*Termios, error) { return unix.IoctlGetTermios(fd, getTermios) }

// SetTermios sets it, without waiting for output to drain.
func SetTermios(fd int, t *Termios) error { return unix.IoctlSetTermios(fd, setTermios, t) }

// RestoreTermios goes back to modes for a client that died with its terminal raw.
// A shell that has since set the terminal up for itself is left alone.
func RestoreTermios(fd int, raw, modes *Termios) {
	if now, err := GetTermios(fd); err == nil && raw != nil && modes != nil && *now == *raw {
		_ = SetTermios(fd, modes) // the terminal has gone
	}
}

// Bottom moves to a fresh line at the foot of a terminal, for one who does not know where its text ends.
const Bottom = "\x1b[999;1H\r\n"
