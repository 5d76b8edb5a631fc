package e2e

import "golang.org/x/sys/unix"

func flushInput() { _ = unix.IoctlSetInt(0, unix.TCFLSH, unix.TCIFLUSH) }
