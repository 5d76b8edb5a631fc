package e2e

import "golang.org/x/sys/unix"

func flushInput() { _ = unix.IoctlSetPointerInt(0, unix.TIOCFLUSH, unix.TCIFLUSH) }
