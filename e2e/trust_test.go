package e2e

import (
	"os"
	"testing"
)

func TestTrustAsksAtATerminal(t *testing.T) {
	w := newWorld(t, "{}")
	check(t, os.MkdirAll(w.path(".roost"), 0o700))
	w.write(".roost/roost.json", `{"agentProfiles": {"theirs": {"command": ["true"]}}}`)
	answer := func(keys string) int {
		term := w.open("trust")
		term.await(`command: \["true"\][\s\S]*\[y/N\]`)
		term.press(keys)
		return term.awaitExit()
	}
	if status := answer("\r"); status != 1 {
		t.Errorf("a bare Enter gave status %d", status)
	}
	w.fails("not trusted", "run", "--profile", "theirs")
	if status := answer("y\r"); status != 0 {
		t.Errorf("a yes gave status %d", status)
	}
	w.roost("run", "--profile", "theirs")
}

func TestTrustGivenInAWorktreeIsItsProjects(t *testing.T) {
	w := repoWorld(t, "")
	w.write(".roost/roost.json", `{"agentProfiles": {"theirs": {"command": ["true"]}}}`)
	w.sh(w.dir, "git add -A; git commit -qm settings")
	w.dir = w.work("inside", `echo '{"agentProfiles": {"own": {"command": ["true"]}}}' > .roost/roost.json`).Dir
	w.roost("trust", "--yes")
	if profiles := w.roost("profiles"); !matches(`^theirs `, profiles) || matches(`^own `, profiles) {
		t.Errorf("the profiles are:\n%s", profiles)
	}
	w.roost("run", "--profile", "theirs")
}
