package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"roost/session/store"
	"roost/signals"
)

// sessionFile returns the path of one of a session's stored files, or for "" of its directory.
func (w *world) sessionFile(id, name string) string {
	return filepath.Join(w.home, "sessions", id, name)
}

func TestAProtocolAgentConnectsAgainAfterItsDirectoryWasRemoved(t *testing.T) {
	w := newWorld(t, puppetSettings)
	id := w.roost("run", "--profile", "puppet")
	c := w.puppet(id)
	c.report(idle)
	c.Close()
	check(t, os.RemoveAll(w.sessionFile(id, "")))
	w.roost("send", id, "after")
	c = w.puppet(id)
	c.report(idle)
	if d := c.delivery(); d.Text != "after" {
		t.Errorf("got %+v", d)
	}
	var token string
	if check(t, store.ReadJSON(w.sessionFile(id, "token.json"), &token)); token != c.token || !exists(w.sessionFile(id, "job")) {
		t.Errorf("its token or its own directory did not come back")
	}
}

func TestAReplyWhoseResumeFailsIsTypedOnceHoweverOftenItIsRepeated(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"echo": {"command": ["./agent"], "task": "type", "prompt": "^> ?$"}}}`)
	w.write("agent", "#!/bin/sh\nwhile printf '> '; read -r line; do echo \"$line\" >> heard; done\n")
	id := w.roost("run", "--profile", "echo")
	w.roost("stop", id)
	check(t, os.Rename(w.path("agent"), w.path("away")))
	for range 2 {
		w.fails("not installed.*reply is kept", "send", id, "once")
	}
	if row := w.row(id); row.Queued != 1 || !strings.Contains(row.Problem, "not installed") {
		t.Errorf("the row is %+v", row)
	}
	check(t, os.Rename(w.path("away"), w.path("agent")))
	w.roost("send", id, "once")
	w.roost("send", id, "last")
	w.awaitFile("heard", "once\nlast\n")
}

func TestMCPFilesGoWithASessionThatFailsToStartOrLosesItsHost(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"file": {"command": ["./agent"], "mcp": {"file": {"path": "tools.json"}}}}}`)
	w.fails("not installed", "run", "-g", "g", "-p", "file")
	if exists(w.path("tools.json")) {
		t.Error("a failed launch left its file in the project")
	}
	w.write("agent", "#!/bin/sh\nexec sleep 600\n")
	id := w.roost("run", "-g", "g", "-p", "file")
	w.kill(w.row(id).HostPID)
	for _, want := range []bool{true, false} {
		if exists(w.path("tools.json")) != want || exists(w.sessionFile(id, "mcp.json")) != want {
			t.Errorf("want both files there: %t", want)
		}
		w.roost("stop", id)
	}
}

func TestWorkOutlivesALostRecord(t *testing.T) {
	w := repoWorld(t, "")
	row := w.awaitRow(w.roost("run", "--worktree", "echo mine > work.txt"), func(r store.Row) bool { return r.Added == 1 })
	lose := func() {
		w.roost("stop", row.ID)
		check(t, os.Remove(w.sessionFile(row.ID, "record.json")))
	}
	lose()
	w.roost("rm", row.ID)
	w.roost("restore", row.ID)
	w.wantSh(row.Dir, "cat work.txt", "mine")

	lose()
	w.roost("resume", row.ID)
	w.roost("merge", row.ID)
	w.wantSh(w.dir, "cat work.txt", "mine")
}

func TestATakeoverDoesNotCutASetupShort(t *testing.T) {
	w := repoWorld(t, "")
	w.settings(`{"worktreeSetup": ["sh", "-c", "echo installing; sleep 600"],
		"agentProfiles": {"peer": {"mode": "acp", "command": ["peer", "acp", ""], "native": ["sh"]}}}`)
	id := w.roost("run", "--worktree", "--profile", "peer", "the task")
	before := w.awaitState(id, signals.Working)
	w.open("attach", "--native", "--force", id).await(`being set up`)
	if row := w.row(id); row.PID != before.PID {
		t.Errorf("the setup was started again: %+v", row)
	}
}

// heldReply returns a world and a session in it with one reply that waits for a dialog.
func heldReply(t *testing.T) (w *world, id string) {
	w = newWorld(t, `{"agentProfiles": {"p": {"command": ["sh", "-c", "echo Proceed; sleep 600"], "dialog": "Proceed"}}}`)
	id = w.roost("run", "--name", "a", "--profile", "p")
	w.awaitState(id, signals.NeedsInput)
	w.roost("send", id, "precious")
	return w, id
}

func TestDamagedRepliesAreNamedWhoeverFindsThemFirst(t *testing.T) {
	w, id := heldReply(t)
	w.roost("stop", id)
	check(t, os.WriteFile(w.sessionFile(id, "replies.json"), []byte(`{"replies":[{"text":"precious`), 0o600))
	for _, verb := range []string{"replies", "stop", "resume"} {
		if w.roost(verb, id); !strings.Contains(w.row(id).Problem, "replies are damaged") {
			t.Errorf("after %s: %+v", verb, w.row(id))
		}
	}
	w.roost("stop", id)
	w.roost("resume", id)
	if kept, _ := os.ReadFile(w.sessionFile(id, "replies.json.damaged")); !strings.Contains(string(kept), "precious") || w.row(id).Problem != "" {
		t.Errorf("%q is kept, and the row is %+v", kept, w.row(id))
	}
}

func TestARunningSessionOutlivesItsRowAndItsReplies(t *testing.T) {
	w, id := heldReply(t)
	check(t, os.RemoveAll(filepath.Join(w.home, "rows")))
	check(t, os.Truncate(w.sessionFile(id, "replies.json"), 20))
	w.roost("stop", "a")
	if row := w.row("a"); row.State != signals.Stopped || row.Problem != "" || !strings.Contains(w.roost("replies", id), "precious") {
		t.Errorf("%+v", row)
	}
}
