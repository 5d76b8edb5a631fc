package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"roost/screen"
	"roost/session/store"
	"roost/signals"
)

func TestCommandsWorkOnAnotherMachine(t *testing.T) {
	onNetworks(t, scripted, func(t *testing.T, n *network) {
		near, far := n.near, n.far
		near.keylog("here")
		id := near.roost("run", "--host", "box", "--name", "a", "--group", "g", "--profile", "any", "--", "keylog", "a")
		near.awaitScreen(id, "a is up")
		if row := near.row("box:a"); row.ID != id || row.Host != "box" || id != "box:"+far.row("a").ID || row.Dir != far.dir {
			t.Fatalf("the id is %s, and the row %+v", id, row)
		}
		if out := near.roost("ls"); !matches(`^ID +HOST +NAME.*\n\w{8} +here .*\nbox:\w{8} +box +g/a `, out) {
			t.Error(out)
		}

		far.say("a", clearScreen+"Do you want to proceed?\r\n❯ 1. Yes\r\n  2. No\r\n")
		for _, step := range [][]string{
			{"^needs-input$", "wait", "box:a", "--for", "needs-input"},
			{"^queued: a menu is showing$", "send", "box:g/a", "later"},
			{"^1 +waiting +later$", "replies", "box:" + id},
			{"^$", "replies", id[:8], "--cancel", "1"},
			{`^box:a:\d+:  2\. No$`, "grep", "No$"},
			{`^box:a:\d+:  2\. No$`, "grep", "No$", "here", "box:a"},
			{`\] started$`, "log", "box:a"},
			{"^box:a\t", "__complete", "show", "box:"},
			{"^1$", "board", "add", "--group", "box:g", "a chore"},
			{"^1$", "board", "claim", "--as", "box:a"},
			{"^$", "keys", "box:a", "x"},
		} {
			if out := near.roost(step[1:]...); !matches(step[0], out) {
				t.Errorf("roost %q printed %q", step[1:], out)
			}
		}
		far.awaitFile("a.keys", "x")
		if _, errs, status := near.try("", "wait", id, "--for", "failed", "--timeout", "1s"); status != 124 {
			t.Errorf("wait exited %d: %s", status, errs)
		}
		near.fails(`^roost: box: no session named "z"; on box, see`, "show", "box:z")

		near.roost("rename", "box:a", "b")
		near.roost("stop", "box:b")
		far.awaitState("b", signals.Stopped)
		near.roost("resume", "box:b")
		near.roost("rm", "box:b")
		if rows := near.rows(); len(rows) != 1 || rows[0].Host != "" || near.roost("restore", "box:b") != id {
			t.Errorf("%+v", rows)
		}
	})
}

func TestAFarMenuIsAnswered(t *testing.T) {
	onNetworks(t, "", func(_ *testing.T, n *network) {
		id := n.near.roost("run", "--host", "box", "--profile", "demo", "run the tests")
		n.near.roost("wait", id, "--for", "needs-input")
		n.cutting(n.lostAnswer(), func() { n.near.roost("answer", id, "2") })
		n.near.awaitScreen(id, "You chose: Yes, and do not ask again")
	})
}

func TestAFarDiffArrivesByteForByte(t *testing.T) {
	onNetworks(t, "", func(t *testing.T, n *network) {
		near, far := n.near, n.far
		far.write("repo/old", "old\n")
		far.write(".gitconfig", "[user]\nname = t\nemail = t@example.com\n")
		setUp := exec.Command("sh", "-c", "git init -q && git add . && git commit -qm first")
		setUp.Dir, setUp.Env = far.path("repo"), far.env
		check(t, setUp.Run())
		id := near.roost("run", "--host", "box", "--dir", "~/repo", "--worktree", "--name", "a", "--", "sh", "-c", `printf 'caf\351\r\n\033[2J.\n' >new`)
		near.roost("wait", id)
		if patch := near.roost("diff", id); patch != far.roost("diff", "a") || !strings.HasSuffix(patch, "+caf\xe9\r\n+\x1b[2J.") {
			t.Errorf("%q", patch)
		}
		near.keylog("here")
		if out := near.roost("compare", "here", id); !matches(`^a: new$`, out) {
			t.Error(out)
		}
		if out := near.roost("merge", id); !strings.HasPrefix(out, "merged into") || far.read("repo/new") == "" {
			t.Error(out)
		}
	})
}

func TestAReplyLandsOnceWhereverTheConnectionIsCut(t *testing.T) {
	onNetworks(t, scripted, func(t *testing.T, n *network) {
		n.far.roost(strings.Fields("run --name a --profile any -- fussy 0s paste")...)
		n.far.roost("wait", "a")
		want := ""
		send := func(text string) {
			if out, errs, status := n.near.try(text, "send", "box:a", "-"); status != 0 || out != "submitted" || errs != "" {
				t.Fatalf("send exited %d: %s%s", status, out, errs)
			}
			want += strconv.Quote(text) + "\n"
		}
		n.cutting(func(toFar bool, sent int) bool { return toFar && sent > 15_000 }, func() { send(strings.Repeat("half sent ", 3000) + ".") })
		n.cutting(n.lostAnswer(), func() { send("again") })

		// While it is being typed, so that the repeat finds the first still at work.
		before, _ := n.answers()
		var cutting sync.WaitGroup
		cutting.Go(func() {
			if !eventually(func() bool { begun, _ := n.answers(); return begun > before }) {
				t.Error("the reply never reached the far side")
			}
			n.setDown(true)
			n.setDown(false)
		})
		send("again")
		cutting.Wait()
		send("again")
		if got := n.far.read("messages"); got != want {
			t.Errorf("the agent got:\n%.300s\n…%s", got, got[max(len(got)-100, 0):])
		}
	})
}

func TestALaunchIsNotDoubledByACutOrByGivingUp(t *testing.T) {
	onNetworks(t, "", func(t *testing.T, n *network) {
		run := strings.Fields("run --host box -- sleep 600")
		n.cutting(n.lostAnswer(), func() { n.near.roost(run...) })
		awaitRows(n.far, 1)

		lost, gaveUp := n.lostAnswer(), n.near.command(run...)
		n.cutting(func(toFar bool, sent int) bool { n.down = lost(toFar, sent); return n.down }, func() { check(t, gaveUp.Start()) })
		check(t, gaveUp.Process.Signal(os.Interrupt))
		_ = gaveUp.Wait()
		n.near.fails("box is unreachable", run...)
		n.setDown(false)
		id, errs, _ := n.near.try("", run...)
		if rows := n.far.rows(); len(rows) != 2 || id != "box:"+rows[1].ID || !strings.Contains(errs, "not done again") {
			t.Fatalf("it printed %q and %q, and the sessions are %+v", id, errs, rows)
		}
		n.near.roost(run...)
		awaitRows(n.far, 3)
	})
}

func TestWaitAndLogGoOnAfterACut(t *testing.T) {
	onNetworks(t, "", func(t *testing.T, n *network) {
		n.far.keylog("a")
		n.overhear("asked")
		log, wait := n.near.open("log", "--follow", "box:a"), n.near.open("wait", "box:a")
		n.far.say("a", "first\r\n")
		log.await("first")
		if !eventually(func() bool { return strings.Contains(n.near.read("asked"), `"Wait"`) }) {
			t.Fatal("wait never asked:", wait.text())
		}
		n.setDown(true)
		n.far.say("a", "second\r\n")
		n.far.roost("stop", "a")
		n.setDown(false)
		if wait.await("^stopped"); log.awaitExit() != 0 || wait.awaitExit() != 0 {
			t.Error(log.text(), wait.text())
		}
		log.await("stopped")
		if got := strings.TrimSpace(strings.ReplaceAll(log.received(), "\r", "")); got != n.far.roost("log", "a") {
			t.Errorf("got:\n%s\nwant:\n%s", got, n.far.roost("log", "a"))
		}
	})
}

func TestTheListShowsEveryMachineAndOutlastsADrop(t *testing.T) {
	onNetworks(t, "", func(t *testing.T, n *network) {
		n.near.keylog("here")
		n.far.write("api/file", "")
		resume := n.stall()
		list := openList(n.near)
		list.await(`connecting to box…[\s\S]*here is up`)
		resume()

		list.press("/host box\r/profile demo\r@api run the tests\r")
		list.await(`Needs input 1\s+▌ ● run the tests +box +Run this command\?[\s\S]*go test \./\.\.\.[\s\S]*runs demo.* on box`)
		if rows := n.far.rows(); len(rows) != 1 || rows[0].Dir != n.far.path("api") || n.connections() != 1 {
			t.Fatalf("%+v, over %d connections", rows, n.connections())
		}

		n.setDown(true)
		list.await(`box is unreachable[\s\S]*Unreachable 1\s+▌ \? run the tests +box +was needs-input`)
		list.press("a task to keep\r")
		list.await(`✗ box is unreachable[\s\S]*› a task to keep`)
		list.press(listEsc)
		gone := n.far.roost("run", "--name", "meanwhile", "--", "sleep", "600")
		n.setDown(false)
		list.await(`Needs input 1[\s\S]*meanwhile +box`)
		n.far.roost("rm", gone)
		list.awaitThat("the deleted row has gone", func(s *screen.Screen) bool { return !strings.Contains(string(s.AppendText(nil)), "meanwhile") })

		list.press(" ")
		list.await(`1  Yes`)
		n.cutting(n.lostAnswer(), func() {
			list.press("2\r")
			list.await(`You chose: Yes, and do not ask again`)
		})
		// Only a row made since the cut shows that the list is back.
		n.far.roost("run", "--name", "afterwards", "--", "sleep", "600")
		list.await(`afterwards +box[\s\S]*Completed 1\s+▌ ✓ run the tests`)
		list.press(listEsc + "\r")
		list.awaitThat("it is attached", func(s *screen.Screen) bool { return strings.HasPrefix(s.Title(), "run the tests") })
		n.setDown(true)
		list.await(`box: the connection dropped[\s\S]*\? keys`)
	})
}

func TestOnlyANamedMachineIsEverReached(t *testing.T) {
	n := scriptedNetwork(t, "")
	near := n.near
	n.far.keylog("a")
	local := near.roost("run", "--name", "box:a", "--", "sleep", "600")
	if near.row("box:a").ID != local {
		t.Error("a name here lost to a machine")
	}
	near.roost("rm", local)

	near.settings(`{"hosts": ["-oProxyCommand=touch x", "a b", "me@-x"]}`)
	near.write(".roost/roost.json", `{"hosts": ["box"]}`)
	near.fails(`no session named "box:a"`, "show", "box:a")
	if _, errs, _ := near.try("", "profiles"); !strings.Contains(errs, "hosts: only your own settings") {
		t.Error(errs)
	}
	for _, name := range []string{"-oProxyCommand=true", "", "a;b", "../x", "box:22"} {
		near.fails("cannot name a machine", "ls", "--host="+name)
		near.fails("cannot name a machine", "run", "--host="+name, "--", "true")
	}
	if _, errs, _ := near.try("", "ls"); strings.Count(errs, "cannot name a machine") != 3 {
		t.Error(errs)
	}
	if near.rows(); n.connections() != 0 {
		t.Fatal("it connected")
	}

	if out := near.roost("ls", "--host", "box"); !matches(`box +a `, out) || near.row("box:a").Host != "box" || len(near.rows()) != 0 {
		t.Error(out)
	}
}

func TestAMachineThatIsDownIsNamedAndTheRestListed(t *testing.T) {
	w := newWorld(t, `{"hosts": ["box"]}`)
	w.keylog("a")
	for script, want := range map[string]string{
		`echo 'sh: 1: exec: roost: not found' >&2; exit 127`: "roost is not installed there; install it on box",
		`echo 'roost: unknown command' >&2; exit 2`:          "its roost is too old; upgrade roost on box",
		`echo 'roost link 99'; exec cat`:                     "its roost is too new",
		`printf 'No route\033[2J to host\n' >&2; exit 255`:   "No route to host; try: ssh box",
		`exec sleep 600`: "it does not answer",
	} {
		w.useSSH(script)
		if out, errs, status := w.try("", "ls"); status != 0 || !matches(" a ", out) || !strings.HasPrefix(errs, "roost: box is unreachable: "+want) {
			t.Errorf("with %q, ls exited %d:\n%s\n%s", script, status, out, errs)
		}
	}
	w.useSSH("exit 255")
	w.fails("box is unreachable", "ls", "--host", "box")
	w.fails("box is unreachable", "send", "box:a", "text")
}

func TestOpenSSHNeverPromptsAndSaysWhatIsMissing(t *testing.T) {
	n := openSSHNetwork(t, "")
	near, far := n.near, n.far
	for _, breakage := range []struct{ file, text, want string }{
		{near.path("known_hosts"), "", "Host key verification failed"},
		{near.path("key.pub"), "", "Permission denied"},
		{far.path("sshd_config"), "SetEnv HOME=" + far.dir + " PATH=" + far.path("bin") + "\n" + far.read("sshd_config"), "roost is not installed there"},
	} {
		check(t, os.MkdirAll(far.path("bin"), 0o755))
		_ = os.Symlink("/bin/sh", far.path("bin/sh"))
		was, err := os.ReadFile(breakage.file)
		check(t, err)
		check(t, os.WriteFile(breakage.file, []byte(breakage.text), 0o600))
		term := near.open("ls", "--host", "box")
		if term.await(breakage.want); term.awaitExit() != 1 {
			t.Error(term.text())
		}
		check(t, os.WriteFile(breakage.file, was, 0o600))
	}
}

func TestAMachineBehindAJumpHostIsReached(t *testing.T) {
	n := openSSHNetwork(t, "")
	near := n.near
	// The one server is both: gate forwards to its own port.
	near.write("ssh_config", "Host box\nProxyJump gate\nHost gate\nHostKeyAlias gate\nHost *\n"+near.read("ssh_config"))
	term := near.open("ls", "--host", "box")
	if term.await("box is unreachable: Host key verification failed"); term.awaitExit() != 1 {
		t.Error(term.text())
	}

	near.write("known_hosts", "gate,"+near.read("known_hosts"))
	n.far.keylog("a")
	before := n.connections()
	term = near.open("attach", "box:a")
	term.await("a is up")
	term.press("x")
	if n.far.awaitFile("a.keys", "x"); n.connections() != before+2 {
		t.Errorf("%d connections, want one to gate and one from it", n.connections()-before)
	}
	n.setDown(true)
	term.await("box: the connection dropped")
	n.setDown(false)
	near.roost("send", "box:a", "hi")
	n.far.awaitFile("a.keys", "xhi\r")
}

func TestAFarRowIsMadeInertAgain(t *testing.T) {
	n := scriptedNetwork(t, "")
	id := n.far.roost("run", "--", "true")
	n.far.awaitRow(id, func(r store.Row) bool { return !r.Alive })
	n.far.roost("stop", id)
	path := filepath.Join(n.far.home, "rows", id+".json")
	text, _ := json.Marshal("a\x1b]0;title\a\u202eb\nc")
	check(t, os.WriteFile(path, fmt.Appendf(nil, `{"version": 1, "id": %q, "host": "other", "state": "done", "name": %s, "choices": [%[2]s]}`, id, text), 0o600))
	if row := n.near.rows()[0]; row.Name != "ab c" || row.Choices[0] != "ab c" || row.Host != "box" {
		t.Errorf("%+v", row)
	}
}
