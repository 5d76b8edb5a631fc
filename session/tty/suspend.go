package tty

import (
	"bytes"
	"context"
	"time"

	"golang.org/x/sys/unix"
)

// suspendTime is how long after reading Ctrl+Z an agent has left its screen, if it means to.
const suspendTime = 400 * time.Millisecond

// holdsCtrlZ looks for the key's legacy, kitty and modifyOtherKeys forms. A false alarm costs nothing.
func holdsCtrlZ(p []byte) bool {
	return bytes.IndexByte(p, 0x1a) >= 0 || bytes.Contains(p, []byte("\x1b[122")) || bytes.Contains(p, []byte(";122~"))
}

// revive is the `fg` that an agent waits for after Ctrl+Z, and that no shell is there to give.
// Nothing tells when it has begun to wait, so the signal is repeated. A shell's own jobs
// are in other groups, and stay suspended.
func (a *Agent) revive() {
	a.awaitRead(context.Background())
	time.AfterFunc(suspendTime, func() { a.locked(func(time.Time) { a.suspending-- }) })
	for wait := suspendTime / 4; wait < busyTime; wait *= 2 {
		select {
		case <-a.done:
			return
		case <-time.After(wait):
			_ = unix.Kill(-a.process.PID, unix.SIGCONT)
		}
	}
}
