package attach

import "strconv"

func terminalPaths(fd int) []string { return []string{"/proc/self/fd/" + strconv.Itoa(fd), "/dev/tty"} }
