package outlet

import (
	"syscall"
	"unsafe"
)

// These calls never block, so they need not tell the scheduler. Telling it wakes
// the runtime's monitor thread, which costs more than a spinner's frame does.

func read(fd uintptr, p []byte) (int, error) { return call(syscall.SYS_READ, fd, p) }

func write(fd uintptr, p []byte) (int, error) { return call(syscall.SYS_WRITE, fd, p) }

func call(number, fd uintptr, p []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(number, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// yieldAndPeek lets whoever waits for this processor run, and reports whether fd has input.
// A read or a poll would sleep until the kernel had moved the bytes that are on their way.
func yieldAndPeek(fd uintptr) bool {
	var n int32
	_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0)
	_, _, _ = syscall.RawSyscall(syscall.SYS_IOCTL, fd, syscall.TIOCINQ, uintptr(unsafe.Pointer(&n)))
	return n > 0
}
