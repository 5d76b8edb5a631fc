package attach

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// terminalPaths leaves out /dev/tty, which kqueue cannot wait on.
func terminalPaths(fd int) []string {
	var own, found unix.Stat_t
	if unix.Fstat(fd, &own) != nil {
		return nil
	}
	path := fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(own.Rdev)))
	if unix.Stat(path, &found) != nil || found.Rdev != own.Rdev {
		return nil
	}
	return []string{path}
}
