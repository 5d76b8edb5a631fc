// Package proc finds and ends the processes that an agent started.
package proc

import (
	"os"
	"slices"
	"syscall"
	"time"
)

// HostVerb is the first argument of every session's host.
const HostVerb = "session-host"

// An ID names one process, even after its pid has been given to another.
type ID struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start"`
	Boot  string `json:"boot,omitempty"`
}

type process struct {
	ID
	parent, session int
	zombie          bool
}

// Identify returns the ID of a running process.
func Identify(pid int) (ID, bool) {
	p, ok := inspect(pid)
	return p.ID, ok
}

// Running reports whether that very process has yet to end.
func Running(id ID) bool {
	p, ok := inspect(id.PID)
	return ok && p.ID == id && !p.zombie
}

// IsHost reports whether pid is the host of the session with that id, or of any if id is empty.
func IsHost(pid int, id string) bool {
	args := arguments(pid)
	return len(args) == 3 && args[1] == HostVerb && (id == "" || args[2] == id)
}

// Family returns what runs of roots, of the terminal sessions that they lead and of
// all that these started, less other sessions' hosts and what those started.
func Family(roots []ID) []ID {
	all := processes()
	return descend(all, func(p process) bool {
		return slices.ContainsFunc(roots, func(root ID) bool {
			// A pid is not reused while a session bears its number.
			reused := func(q process) bool { return q.PID == root.PID && q.ID != root }
			return p.ID == root || p.session == root.PID && p.Boot == root.Boot && p.Start >= root.Start && !slices.ContainsFunc(all, reused)
		})
	})
}

// Adopted returns the orphans that this process has adopted, and their descendants.
// It leaves out other sessions' hosts, and the helpers that run in its own session.
func Adopted() []ID {
	self := os.Getpid()
	return descend(processes(), func(p process) bool { return p.parent == self && p.session != self })
}

// Marked returns the processes that have that entry in their environment, and are no older than since.
func Marked(entry string, since ID) (found []ID) {
	for _, p := range processes() {
		if p.Boot == since.Boot && p.Start >= since.Start && slices.Contains(environment(p.PID), entry) {
			found = append(found, p.ID)
		}
	}
	return found
}

func descend(all []process, isRoot func(process) bool) []ID {
	children := map[int][]process{}
	var queue []process
	for _, p := range all {
		if isRoot(p) {
			queue = append(queue, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	var found []ID
	for ; len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; !p.zombie && !IsHost(p.PID, "") {
			found = append(found, p.ID)
			queue = append(queue, children[p.PID]...)
		}
	}
	return found
}

const (
	grace    = 2 * time.Second // to save a conversation and leave
	killTime = 2 * time.Second // a process stuck in the kernel is not waited for beyond this
)

// End ends roots and their families: by asking, then by force. It spares the caller,
// which may be one of them.
func End(roots []ID) {
	asked := map[ID]bool{}
	start := time.Now()
	for pause := time.Millisecond; time.Since(start) < grace+killTime; pause = min(2*pause, 50*time.Millisecond) {
		// The ones found stay roots, since a parent's death cuts them from the tree.
		family := slices.DeleteFunc(Family(roots), func(id ID) bool { return id.PID == os.Getpid() })
		if len(family) == 0 {
			return
		}
		for _, id := range family {
			if !asked[id] {
				asked[id], roots = true, append(roots, id)
				// Interactive shells ignore TERM, nohup ignores HUP, and the stopped hear neither.
				for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGCONT} {
					_ = syscall.Kill(id.PID, signal)
				}
			}
			if time.Since(start) > grace {
				_ = syscall.Kill(id.PID, syscall.SIGKILL)
			}
		}
		time.Sleep(pause)
	}
}

// Reap collects the adopted orphans that have ended. The caller waits for its agent
// itself, and os/exec for the helpers in its own session.
func Reap(agent int) {
	self := os.Getpid()
	for _, p := range processes() {
		if p.zombie && p.parent == self && p.session != self && p.PID != agent {
			_, _ = syscall.Wait4(p.PID, nil, syscall.WNOHANG, nil)
		}
	}
}

// ExitCode returns a process's code as a shell gives it: 128 and the number of a fatal signal.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
