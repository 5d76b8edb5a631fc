package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"roost/session/store"
	"roost/signals"
)

func init() { agents["flood"] = flood }

// flood prints 1 GB of a title that never ends, once the file "go" is there.
func flood([]string) {
	fmt.Print("flood is up\r\n")
	eventually(func() bool { _, err := os.Stat("go"); return err == nil })
	fmt.Print("\x1b]0;")
	for chunk, n := strings.Repeat("x", 1<<20), 0; n < 1<<10; n++ {
		_, _ = os.Stdout.WriteString(chunk)
	}
	fmt.Print("\x18the end\r\n")
	_, _ = os.Stdin.Read(make([]byte, 1))
}

// peakMiB returns the most memory that a process has held.
func peakMiB(t *testing.T, pid int) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	check(t, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kib, err := strconv.Atoi(strings.Fields(rest)[0])
	check(t, err)
	return kib >> 10
}

func TestAnEndlessStringAndAStuckViewerCostNoMemory(t *testing.T) {
	if runtime.GOOS != "linux" || len(buildFlags) > 0 {
		t.Skip("it reads memory from /proc, and the race detector's own would count")
	}
	w := newWorld(t, "")
	w.keylog("bystander")
	w.roost("run", "--name", "a", "--", "flood")
	term := w.open("attach", "a")
	term.await("flood is up")
	term.mu.Lock()
	defer term.mu.Unlock()
	w.write("go", "")
	w.roost("keys", "bystander", "x")
	w.awaitFile("bystander.keys", "x")
	for tries := 0; !eventually(func() bool { return strings.Contains(w.roost("screen", "a"), "the end") }); tries++ {
		if tries == 6 {
			t.Fatal("the flood never ended")
		}
	}
	if peak := peakMiB(t, w.row("a").HostPID); peak > 40 {
		t.Errorf("the host held %d MiB", peak)
	}
}

func TestEveryRowReturnsAfterAShutdown(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"p": {"command": ["sh", "-c", "trap 'exit 1' TERM; echo first; while :; do sleep 0.1; done"], "resume": ["keylog", "again"]}}}`)
	for n := range 6 {
		name := fmt.Sprint("s", n)
		w.roost("run", "--name", name, "--profile", "p")
		w.awaitScreen(name, "first")
		// A shutdown signals agents and hosts in any order, and may not wait for them.
		row := w.row(name)
		for _, pid := range [][]int{{row.PID}, {row.HostPID}, {row.PID, row.HostPID}}[n%3] {
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
		w.awaitRow(name, func(r store.Row) bool { return !r.Alive })
	}
	for _, row := range w.rows() {
		w.roost("resume", row.ID)
		w.awaitScreen(row.ID, "again is up")
		if history := w.roost("screen", row.ID, "--history"); !strings.Contains(history, "first") {
			t.Errorf("%s lost its screen: %s", row.Name, history)
		}
	}
	if n := len(w.rows()); n != 6 {
		t.Errorf("%d rows", n)
	}
}

func TestAnAgentsTextStaysText(t *testing.T) {
	w := newWorld(t, scripted)
	w.keylog("a", "--profile", "any")
	w.say("a", "\x1b]2;evil\u202e\u009b31m\u200btitle\aYour name\u202e\u2066 <b>?")
	w.awaitState("a", signals.NeedsInput)
	w.roost("run", "--name", "\x1b]52;c;eA==\a\u202ename", "--", "true")
	for _, args := range [][]string{{"ls"}, {"ls", "--json"}, {"show", "a"}, {"log"}, {"log", "a"}} {
		if out := w.roost(args...); strings.ContainsAny(out, "\x1b\a\u009b\u202e\u2066\u200b") || matches(`\\u(001b|202e|009b)`, out) {
			t.Errorf("roost %v: %q", args, out)
		}
	}
}

func TestARunawayPatternCannotHangAHost(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"p": {"command": ["keylog", "a"], "working": "^(a+)+$", "waiting": "Your name"}}}`)
	w.roost("run", "--name", "a", "--profile", "p")
	w.say("a", strings.Repeat("a", 100)+"b\r\nYour name?")
	if row := w.awaitState("a", signals.NeedsInput); !strings.Contains(row.Evidence, "too slow") {
		t.Errorf("%+v", row)
	}
	w.roost("send", "a", "Ada")
	w.awaitFile("a.keys", "Ada\r")
}

// Each is given endless input, so only a refusal that comes at once can end it.
func TestInputPastALimitIsRefusedInLittleMemory(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	refused := func(want string, args ...string) {
		t.Helper()
		zeros, err := os.Open("/dev/zero")
		check(t, err)
		defer zeros.Close()
		cmd := w.command(args...)
		cmd.Stdin = zeros
		out, _ := cmd.CombinedOutput()
		peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
		if cmd.ProcessState.ExitCode() != 1 || !matches(want, string(out)) || runtime.GOOS == "linux" && peak > 100+int64(peakMiB(t, os.Getpid())) {
			t.Errorf("roost %v held %d MiB: %s", args, peak, out)
		}
	}
	refused("reply is over the limit of 1 MiB", "send", "a", "-")
	refused("task is over the limit of 1 MiB", "run", "-")
	refused("past the limit", "run", "--size", "2000000000x2000000000")
	refused("longer than 16 MiB", "replay", "/dev/zero", "--profile", "claude")
	refused("1 MiB", "import", "/dev/zero")
	w.settings("{}")
	check(t, os.Truncate(filepath.Join(w.home, "roost.json"), 1<<36))
	refused("1 MiB", "run")
}

func TestATaskTooLongForArgvIsTyped(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"p": {"command": ["fussy", "0s", "paste"], "settleMs": 500}}}`)
	task := strings.Repeat("0123456789abcde\n", store.MaxText/16-1) + "end"
	w.try(task, "run", "--profile", "p", "-")
	w.awaitFile("messages", strconv.Quote(task)+"\n")
}

func TestAnotherUserHasTheirOwnSessionsAndNotOurs(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another user")
	}
	const nobody = 65534
	w := newWorld(t, "")
	ours := w.keylog("a")
	theirs, err := os.MkdirTemp("/tmp", "a home with spaces")
	check(t, err)
	defer os.RemoveAll(theirs)
	check(t, exec.Command("cp", filepath.Join(binDir, "roost"), theirs).Run())
	check(t, os.Chown(theirs, nobody, nobody))
	as := func(home string, args ...string) (string, error) {
		cmd := exec.Command(filepath.Join(theirs, "roost"), args...)
		cmd.Dir, cmd.Env = theirs, append(w.baseEnv(), "ROOST_HOME="+home, "HOME="+theirs)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	home := filepath.Join(theirs, strings.Repeat("x", 149-len(theirs)))
	for _, args := range [][]string{{"run", "--name", "b", "echo $((6*7))"}, {"wait", "b"}, {"stop", "b"}, {"screen", "b"}} {
		if out, err := as(home, args...); err != nil || args[0] == "screen" && !matches("^42$", out) {
			t.Fatalf("roost %v: %v: %s", args, err, out)
		}
	}

	// Even with every permission thrown open, our host turns them away.
	check(t, exec.Command("chmod", "-R", "a+rwX", filepath.Dir(filepath.Dir(w.home))).Run())
	if out, err := as(w.home, "keys", ours, "x"); err == nil {
		t.Errorf("they pressed a key: %s", out)
	}
	w.roost("keys", "a", "y")
	w.awaitFile("a.keys", "y")
}

func TestItWorksInsideTmuxAndInsideItself(t *testing.T) {
	tmux, err := exec.LookPath("tmux")
	if err != nil {
		t.Skip("needs tmux")
	}
	w := newWorld(t, "")
	w.keylog("inner")
	w.roost("run", "--name", "outer", "--", "roost", "attach", "inner")
	w.write("tmux.conf", "set -s exit-unattached on\n")
	cmd := exec.Command(tmux, "-u", "-S", "tmux.sock", "-f", "tmux.conf", "new", "roost attach outer; echo detached; cat")
	cmd.Dir, cmd.Env = w.dir, w.env
	term := openTerminal(t, terminalOptions{}, cmd)
	term.await("inner is up")
	term.press("é\r")
	w.awaitFile("inner.keys", "é\r")
	term.press(ctrlBracket)
	term.await("^detached")
}
