package proc

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// Disinherit drops what a launcher passed on by accident, which would reach the caller's own children.
// A descriptor would keep a script's pipe or lock open for as long as the session. A shell ignores the
// signals of job control within $(...), and an ignored signal stays so across exec, while a caught one does not.
func Disinherit() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU)
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		// All that Go opens is marked to close on exec.
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
				_ = unix.Close(fd)
			}
		}
	}
}
