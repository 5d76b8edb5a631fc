package outlet

import (
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// An Inlet reads from a non-blocking file, for one goroutine.
type Inlet struct {
	raw syscall.RawConn
	try func(fd uintptr) bool

	buffer []byte
	n      int
	err    error
	streak int // reads since the file was last found empty
}

// NewInlet returns an inlet from file, which obeys its deadlines and its closing.
func NewInlet(file *os.File) (*Inlet, error) {
	raw, err := file.SyscallConn()
	in := &Inlet{raw: raw}
	in.try = func(fd uintptr) bool {
		// Now and then a flood makes an ordinary call, which wakes the runtime's
		// monitor, so that other goroutines get their turn.
		if in.streak++; in.streak%64 == 0 {
			in.n, in.err = syscall.Read(int(fd), in.buffer)
		} else {
			in.n, in.err = read(fd, in.buffer)
		}
		if errors.Is(in.err, syscall.EAGAIN) {
			in.streak = 0
			return false
		}
		return true
	}
	return in, err
}

func (in *Inlet) Read(p []byte) (int, error) {
	for in.buffer = p; ; {
		switch err := in.raw.Read(in.try); {
		case err != nil:
			return 0, err
		case errors.Is(in.err, syscall.EINTR):
		case in.err != nil:
			return 0, in.err
		case in.n == 0:
			return 0, io.EOF
		default:
			return in.n, nil
		}
	}
}

// Open takes over a descriptor, which it makes non-blocking for everyone who shares it.
func Open(fd int, name string) (*os.File, error) {
	if err := syscall.SetNonblock(fd, true); err != nil {
		_ = syscall.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// Waiting reports whether file has input that could be read now, and reads none of it.
func Waiting(file *os.File) (waiting bool) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			poll := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			for _, err = unix.Poll(poll, 0); errors.Is(err, unix.EINTR); {
				_, err = unix.Poll(poll, 0)
			}
			waiting = poll[0].Revents&unix.POLLIN != 0
		})
	}
	return waiting
}
