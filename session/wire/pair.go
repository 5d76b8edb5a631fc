package wire

import (
	"errors"
	"net"
	"os"
	"syscall"
)

// Socketpair returns two connected sockets that no child process inherits.
func Socketpair() ([2]int, error) {
	// macOS has no SOCK_CLOEXEC.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	return pair, err
}

// Pair returns both ends of a connection, for a process that stands in for a host.
func Pair() (client, host *Conn, err error) {
	pair, err := Socketpair()
	if err != nil {
		return nil, nil, err
	}
	var ends [2]*Conn
	for i, fd := range pair {
		file := os.NewFile(uintptr(fd), "pair")
		c, connErr := net.FileConn(file)
		if err = errors.Join(err, connErr, file.Close()); connErr == nil {
			ends[i] = newConn(c.(*net.UnixConn), 0)
		}
	}
	return ends[0], ends[1], err
}
