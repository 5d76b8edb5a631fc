package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// Adopt does nothing: on macOS orphans go to launchd, and are found only by their session.
func Adopt() error { return nil }

func processes() []process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	all := make([]process, len(infos))
	for i := range infos {
		all[i] = describe(&infos[i])
	}
	return all
}

func inspect(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return describe(info), true
}

func describe(info *unix.KinfoProc) process {
	const zombie = 5 // SZOMB
	pid := int(info.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return process{
		ID:     ID{PID: pid, Start: uint64(info.Proc.P_starttime.Nano()), Boot: boot},
		parent: int(info.Eproc.Ppid), session: session, zombie: info.Proc.P_stat == zombie,
	}
}

func arguments(pid int) []string {
	args, _ := startedWith(pid)
	return args
}

func environment(pid int) []string {
	_, env := startedWith(pid)
	return env
}

// startedWith decodes a count, the program's path, padding, the arguments and then the environment.
func startedWith(pid int) (args, env []string) {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	if len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(len(words), int(binary.NativeEndian.Uint32(data)))
	return words[:count], words[count:]
}

// Reading reports whether a process of root's family is blocked reading a terminal,
// and whether the system says. macOS does not.
func Reading(ID, string) (reading, known bool) { return false, false }
