package outlet

import "syscall"

func read(fd uintptr, p []byte) (int, error) { return syscall.Read(int(fd), p) }

func write(fd uintptr, p []byte) (int, error) { return syscall.Write(int(fd), p) }

// yieldAndPeek ends an Echo's wait at once: its gain is known only on Linux.
func yieldAndPeek(uintptr) bool { return true }
