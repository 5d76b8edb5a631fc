package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Adopt makes the caller the parent of whatever its descendants orphan, so that a
// daemon that an agent starts can still be found.
func Adopt() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// boot tells apart start times, which count from the machine's own start.
var boot = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
})

func processes() []process {
	entries, _ := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := inspect(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
}

func inspect(pid int) (process, bool) {
	// A third of the system calls of os.ReadFile, for every process on the machine.
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return process{}, false
	}
	var buffer [512]byte
	n, _ := unix.Read(fd, buffer[:])
	_ = unix.Close(fd)
	stat := buffer[:max(n, 0)]
	// The name, in parentheses, may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 20 {
		return process{}, false
	}
	// A zombie with threads is a process whose first thread has left.
	p := process{ID: ID{PID: pid, Boot: boot()}, zombie: fields[0] == "Z" && fields[17] == "1"}
	p.parent, _ = strconv.Atoi(fields[1])
	p.session, _ = strconv.Atoi(fields[3])
	p.Start, _ = strconv.ParseUint(fields[19], 10, 64)
	return p, true
}

func arguments(pid int) []string   { return words(pid, "cmdline") }
func environment(pid int) []string { return words(pid, "environ") }

func words(pid int, file string) []string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
}

// Reading reports whether a process of root's family is blocked reading the terminal
// at that path, and whether the system says.
func Reading(root ID, terminal string) (reading, known bool) {
	for _, id := range Family([]ID{root}) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/syscall", id.PID))
		for _, thread := range threads {
			call, err := os.ReadFile(thread)
			known = known || err == nil
			var number, fd int
			if _, err := fmt.Sscan(string(call), &number, &fd); err == nil && number == unix.SYS_PSELECT6 && fd == 1 {
				fd = 0 // a select over one descriptor, as readline and Python wait for their input
			} else if err != nil || number != unix.SYS_READ {
				continue
			}
			if file, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", id.PID, fd)); file == terminal || file == "/dev/tty" {
				return true, true
			}
		}
	}
	return false, known
}
