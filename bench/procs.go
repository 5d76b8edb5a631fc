//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans keeps daemons among our descendants, so that they are counted and ended.
func adoptOrphans() { check(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)) }

func descendants() []int {
	children := map[int][]int{}
	for _, path := range must(filepath.Glob("/proc/[0-9]*/stat")) {
		stat, err := os.ReadFile(path)
		if err != nil || len(stat) == 0 {
			continue
		}
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		parent, _ := strconv.Atoi(strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))[1])
		children[parent] = append(children[parent], pid)
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

func endDescendants() {
	for pids := descendants(); len(pids) > 0; pids = descendants() {
		for _, pid := range pids {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
		for _, pid := range pids {
			_, _ = unix.Wait4(pid, nil, 0, nil)
		}
	}
}

// muxProcesses returns the multiplexer's processes, and none of the programs that it runs.
func muxProcesses() []int {
	self := must(os.Executable())
	return slices.DeleteFunc(descendants(), func(pid int) bool {
		exe, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		return err != nil || exe == self
	})
}

// procFiles reads each process's /proc files that match pattern.
func procFiles(pids []int, pattern string) (texts []string) {
	for _, pid := range pids {
		for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, pattern))) {
			if text, err := os.ReadFile(path); err == nil {
				texts = append(texts, string(text))
			}
		}
	}
	return texts
}

// muxCPU is the processor time of the multiplexer's live processes and of finished commands.
func muxCPU() time.Duration {
	var finished unix.Rusage
	check(unix.Getrusage(unix.RUSAGE_CHILDREN, &finished))
	return time.Duration(finished.Utime.Nano()+finished.Stime.Nano()) + cpu(muxProcesses()...)
}

func cpu(pids ...int) (total time.Duration) {
	for _, text := range procFiles(pids, "task/*/schedstat") {
		var spent time.Duration
		_, _ = fmt.Sscan(text, &spent)
		total += spent
	}
	return total
}

// muxMiB is the multiplexer's proportional set size.
func muxMiB() float64 { return mebibytes("Pss", muxProcesses()...) }

func mebibytes(measure string, pids ...int) (total float64) {
	for _, text := range procFiles(pids, "smaps_rollup") {
		if _, rest, ok := strings.Cut(text, "\n"+measure+":"); ok {
			var kib float64
			_, _ = fmt.Sscan(rest, &kib)
			total += kib / 1024
		}
	}
	return total
}
