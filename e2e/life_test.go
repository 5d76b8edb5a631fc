package e2e

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"roost/session/proc"
	"roost/session/store"
	"roost/signals"
)

// process returns the process whose pid a script wrote to a file.
func (w *world) process(file string) (id proc.ID) {
	w.t.Helper()
	if !eventually(func() (ok bool) {
		pid, _ := strconv.Atoi(strings.TrimSpace(w.read(file)))
		id, ok = proc.Identify(pid)
		return ok
	}) {
		w.t.Fatalf("%s names no process", file)
	}
	return id
}

func TestStopEndsAllThatTheAgentStartedButOtherSessions(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets a host adopt a daemon")
	}
	w := newWorld(t, "")
	w.write("agent", `
		sh -c 'trap "" TERM HUP; echo $$ >stubborn; while :; do sleep 1; done' &
		(setsid sh -c 'echo $$ >daemon; exec sleep 1000' &)
		roost run --name nested -- sleep 1000
		echo started; wait`)
	w.roost("run", "--name", "a", "--", "sh", "agent")
	w.awaitScreen("a", "started")
	host, _ := proc.Identify(w.row("a").HostPID)
	started := []proc.ID{w.process("stubborn"), w.process("daemon")}
	w.roost("stop", "a")
	for _, id := range started {
		if proc.Running(id) {
			t.Errorf("process %d outlived the stop", id.PID)
		}
	}
	if row := w.row("a"); row.State != signals.Stopped || row.Alive || !w.row("nested").Alive || !eventually(func() bool { return !proc.Running(host) }) {
		t.Errorf("%+v\n%+v", row, w.row("nested"))
	}
}

func TestWhatOutlivesItsHostIsEndedByTheNextOne(t *testing.T) {
	w := newWorld(t, "")
	w.roost("run", "--name", "a", "--profile", "shell", "--", "sh", "-c", `trap "" HUP; echo $$ >pid; printf 'kept on screen\n$ '; while :; do sleep 1; done`)
	w.awaitState("a", signals.Ready)
	agent := w.process("pid")
	w.awaitSaved("a", "kept on screen")
	w.kill(w.row("a").HostPID)
	if row := w.row("a"); row.Alive || row.State != signals.Failed || !row.Interrupted || !proc.Running(agent) {
		t.Fatalf("%+v", row)
	}
	w.awaitScreen("a", "kept on screen")
	w.roost("resume", "a")
	if row := w.row("a"); proc.Running(agent) || !row.Alive || row.Problem != "" {
		t.Errorf("%+v", row)
	}
}

// awaitSaved waits until the screen on disk matches pattern.
func (w *world) awaitSaved(session, pattern string) {
	w.t.Helper()
	files := store.Home{Dir: w.home}.Session(w.row(session).ID)
	if !eventually(func() bool {
		s, _ := files.Screen(0)
		return s != nil && matches(pattern, string(s.AppendText(nil)))
	}) {
		w.t.Fatalf("no screen that matches %q was saved", pattern)
	}
}

func TestAScreenThatChangesAtRestIsSavedThoughItsRowStaysTheSame(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"p": {"command": ["sh", "agent"], "prompt": "^> $"}}}`)
	w.write("agent", `printf '\033]2;title\a> '
		for word in first second; do
			until [ -e $word ]; do sleep 0.01; done
			printf '\r%s\n> ' $word
		done
		exec sleep 1000`)
	w.roost("run", "--name", "a", "--profile", "p")
	w.awaitState("a", signals.Ready)
	for _, word := range []string{"first", "second"} {
		w.write(word, "")
		w.awaitSaved("a", word)
	}
	w.kill(w.row("a").HostPID)
	w.awaitScreen("a", "first\nsecond")
}

func TestAHungHostCanBeListedAndStopped(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	w.say("a", "so that the stored row is out of date")
	check(t, syscall.Kill(w.awaitRow("a", func(r store.Row) bool { return strings.Contains(r.Text, "out of date") }).HostPID, syscall.SIGSTOP))
	if rows := w.rows(); !strings.Contains(rows[0].Problem, "does not answer") {
		t.Errorf("%+v", rows)
	}
	w.roost("stop", "a")
	w.awaitState("a", signals.Stopped)
}

func TestRacingLaunchesAndResumesKeepOneOfEach(t *testing.T) {
	w := newWorld(t, "")
	race := func(args ...string) {
		var all sync.WaitGroup
		for range 6 {
			all.Go(func() {
				if _, errs, status := w.try("", args...); status != 0 {
					t.Error(errs)
				}
			})
		}
		all.Wait()
	}
	race("run", "--name", "a", "--", "sh", "-c", "echo start >>$ROOST_SESSION; exec sleep 1000")
	names := map[string]bool{}
	for _, row := range w.rows() {
		names[row.Name] = true
	}
	if len(names) != 6 {
		t.Errorf("names: %v", names)
	}
	id := w.row("a").ID
	w.awaitFile(id, "start\n")
	race("stop", id)
	race("resume", id)
	w.awaitFile(id, "start\nstart\n")
}

func TestAnyOneFileCutShortLosesNoSession(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"p": {"command": ["keylog", "a"]}}}`)
	id := w.roost("run", "--name", "a", "--profile", "p")
	for _, name := range []string{"rows/" + id + ".json", "sessions/" + id + "/record.json", "sessions/" + id + "/screen", "sessions/" + id + "/processes.json"} {
		w.awaitScreen("a", "a is up")
		w.roost("stop", "a")
		check(t, os.Truncate(filepath.Join(w.home, name), 20))
		rows := w.rows()
		if flagged := rows[0].Problem != ""; len(rows) != 1 || rows[0].Name != "a" || flagged != matches(`rows|record`, name) {
			t.Fatalf("with %s cut short: %+v", name, rows)
		}
		w.roost("resume", "a")
		if row := w.row("a"); !row.Alive || row.Problem != "" {
			t.Fatalf("with %s cut short: %+v", name, row)
		}
	}
}

func TestTheAgentGetsItsLaunchersEnvironmentAndNoSecretIsStored(t *testing.T) {
	w := newWorld(t, `{"envDenyList": ["AWS_*"], "agentProfiles": {"p": {"command": ["sh", "-c", "env >env.tmp; mv env.tmp env"], "env": {"OWN_KEY": "hush-profile"}}}}`)
	plain := w.env
	w.env = append(w.env, "PATH=/second:"+binDir, "CODEX_HOME=/elsewhere", "MY_API_KEY=hush-launch", "AWS_SECRET=x", "CLAUDECODE=1", "TMUX=outer", "TERM=screen")
	w.roost("run", "--name", "a", "--profile", "p")
	w.roost("wait", "a")
	for _, want := range []string{"^PATH=/second:", "^MY_API_KEY=hush-launch$", "^OWN_KEY=hush-profile$", "^TERM=xterm-256color$"} {
		if !matches(want, w.read("env")) {
			t.Errorf("no %s", want)
		}
	}
	if matches("^(AWS_|CLAUDECODE|TMUX|GOMAXPROCS)", w.read("env")) {
		t.Error(w.read("env"))
	}
	check(t, filepath.WalkDir(w.home, func(path string, entry fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		if info, err := entry.Info(); err == nil && entry.Name() != "roost.json" && (strings.Contains(string(data), "hush") || info.Mode().Perm()&0o077 != 0) {
			t.Errorf("%s, of mode %v, holds %q", path, info.Mode(), data)
		}
		return nil
	}))

	w.env = plain
	if _, errs, status := w.try("", "resume", "a"); status != 0 || !strings.Contains(errs, "MY_API_KEY") {
		t.Errorf("status %d: %s", status, errs)
	}
	w.roost("wait", "a")
	if env := w.read("env"); !matches("^PATH=/second:", env) || !matches("^CODEX_HOME=/elsewhere$", env) || matches("MY_API_KEY", env) {
		t.Error(env)
	}
}

func TestTheSSHAgentFollowsANewLogin(t *testing.T) {
	w := newWorld(t, "")
	dir, err := os.MkdirTemp("/tmp", "ssh")
	check(t, err)
	defer os.RemoveAll(dir)
	login := func(name string) net.Listener {
		l, err := net.Listen("unix", filepath.Join(dir, name))
		check(t, err)
		w.env = append(w.env, "SSH_AUTH_SOCK="+filepath.Join(dir, name))
		return l
	}
	first := login("first")
	w.roost("run", "--", "sh", "-c", "printf %s $SSH_AUTH_SOCK >socket")
	w.roost("wait", w.rows()[0].ID)
	first.Close()
	defer login("second").Close()
	w.roost("ls")
	c, err := net.Dial("unix", w.read("socket"))
	check(t, err)
	c.Close()
}

func TestALongHomeWithSpacesWorks(t *testing.T) {
	w := newWorld(t, "")
	w.env = append(w.env, "ROOST_HOME="+filepath.Join(w.home, strings.Repeat("a long name ", 13)+"é"))
	w.keylog("a")
	w.attachToA().press("x")
	w.awaitFile("a.keys", "x")
}

func TestTheLogFollowsEachLineOnce(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	term := w.open("log", "a", "--follow")
	w.say("a", "first\r\n")
	term.await("^first$")
	w.say("a", "\x1b]2;a \x1b[31mtitle\a"+strings.Repeat("filler\r\n", 50_000)+"last\r\n")
	term.await("^last$")
	w.roost("stop", "a")
	term.awaitExit()
	log := w.roost("log", "a")
	if strings.Count(log, "first") != 1 || strings.Count(log, "filler") != 50_000 || strings.Contains(log, "\x1b") {
		t.Errorf("first: %d, filler: %d", strings.Count(log, "first"), strings.Count(log, "filler"))
	}
}

func TestARecordingReplaysToTheSameState(t *testing.T) {
	w := newWorld(t, scripted)
	w.keylog("a", "--profile", "any")
	w.roost("keys", "a", "hunter2", "Enter")
	w.say("a", "Do you want to proceed?\r\n❯ 1. Yes\r\n  2. No\r\n")
	w.awaitState("a", signals.NeedsInput)
	w.roost("record", "a", "a.cast")
	if out := w.roost("replay", "a.cast", "--profile", "any", "--json"); !matches(`"needs-input".*\z`, out) || strings.Contains(w.read("a.cast"), "hunter2") {
		t.Errorf("%s\n%s", out, w.read("a.cast"))
	}
}

func TestOnNotifyRunsOncePerAlertWithNoListOpen(t *testing.T) {
	w := newWorld(t, `{"onNotify": ["sh", "-c", "cat >>alerts"]}`)
	w.roost("run", "--name", "$(touch oops)", "--", "false")
	if !eventually(func() bool {
		return matches(`\A\{.*"name":"\$\(touch oops\)".*"state":"failed".*\n\z`, w.read("alerts"))
	}) {
		t.Error(w.read("alerts"))
	}
}

func TestAHostPutsBackADirectoryThatWasRemoved(t *testing.T) {
	w := newWorld(t, "")
	id := w.keylog("a")
	before := w.row("a")
	check(t, os.RemoveAll(filepath.Join(w.home, "sessions", id)))
	w.roost("resume", "a")
	if row := w.row("a"); row.PID != before.PID || row.Problem != "" {
		t.Fatalf("%+v", row)
	}
	w.roost("stop", "a")
	w.awaitScreen("a", "a is up")
	w.roost("resume", "a")
}

func TestACommandReadByAProfileIsReadyUntilItWorks(t *testing.T) {
	w := newWorld(t, scripted)
	w.keylog("a", "--profile", "any")
	if state := w.roost("wait", "a"); state != "ready" {
		t.Fatal(state)
	}
	w.say("a", "esc to interrupt")
	w.awaitRow("a", func(r store.Row) bool { return r.Turn })
	w.say("a", clearScreen)
	if row := w.awaitState("a", signals.Done); row.Alerts != 1 {
		t.Errorf("%+v", row)
	}
}
