package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

func init() { agents["echoer"] = echoer }

// echoer answers each key with a tick.
func echoer([]string) {
	_, _ = term.MakeRaw(0)
	for key, err := make([]byte, 1), error(nil); err == nil; _, err = os.Stdin.Read(key) {
		fmt.Print("\r✓")
	}
}

// TestSSHLatency times roost on another machine beside plain ssh, through OpenSSH on loopback.
func TestSSHLatency(t *testing.T) {
	if os.Getenv("ROOST_SSH_LATENCY") == "" {
		t.Skip("a measurement, for an idle machine: set ROOST_SSH_LATENCY=1")
	}
	// newNetwork makes each parallel, which would spoil the other's times.
	for _, roundTrip := range []time.Duration{0, 40 * time.Millisecond} {
		t.Run(roundTrip.String(), func(t *testing.T) { t.Run("", func(t *testing.T) { measureSSH(t, roundTrip) }) })
	}
}

func measureSSH(t *testing.T, roundTrip time.Duration) {
	n := openSSHNetwork(t, scripted)
	n.delay = roundTrip / 2
	near := n.near
	// From OpenSSH 9.5 a terminal's keys are held for up to 20 ms, which would flatter roost.
	config, _, _ := strings.Cut(near.read("ssh_config"), "RequestTTY")
	near.write("ssh_config", config+"IgnoreUnknown ObscureKeystrokeTiming\nObscureKeystrokeTiming no\n")
	ssh := func(args ...string) *exec.Cmd {
		cmd := exec.Command(near.path("bin/ssh"), args...)
		cmd.Dir, cmd.Env = near.dir, near.env
		return cmd
	}
	n.far.roost("run", "--name", "echo", "--", "echoer")
	n.far.roost("run", "--name", "a", "--profile", "any", "--", "cat")
	for range 18 {
		n.far.roost("run", "--", "cat")
	}

	for _, viewer := range []*exec.Cmd{near.command("attach", "box:echo"), ssh("-t", "box", "roost attach echo"), ssh("-t", "box", "echoer")} {
		tty, err := pty.StartWithSize(viewer, &pty.Winsize{Cols: 120, Rows: 36})
		check(t, err)
		press := func(key string) {
			_, err := tty.WriteString(key)
			check(t, err)
			for buffer, size := make([]byte, 64<<10), 0; !bytes.Contains(buffer[:size], []byte("✓")); {
				size, err = tty.Read(buffer)
				check(t, err)
			}
		}
		first := timesOf(1, func() { press("") })
		keys := timesOf(200, func() { press("k") })
		t.Logf("%s: first paint %v; a key's echo %v, 99th percentile %v", commandName(viewer), first[0], keys[100], keys[198])
		tty.Close()
		_ = viewer.Wait()
	}

	for _, login := range []string{"a login each", "ControlPersist"} {
		if login == "ControlPersist" {
			near.write("ssh_config", near.read("ssh_config")+"ControlMaster auto\nControlPath master\nControlPersist 60\n")
		}
		for _, command := range []func() *exec.Cmd{
			func() *exec.Cmd { return ssh("box", "true") },
			func() *exec.Cmd { return ssh("box", "roost ls") },
			func() *exec.Cmd { return near.command("ls") },
			func() *exec.Cmd { return ssh("box", "roost send a hi") },
			func() *exec.Cmd { return near.command("send", "box:a", "hi") },
		} {
			t.Logf("%s, %s: %v", login, commandName(command()), timesOf(9, func() { check(t, command().Run()) })[4])
		}
	}
}

func commandName(cmd *exec.Cmd) string {
	return filepath.Base(cmd.Path) + " " + strings.Join(cmd.Args[1:], " ")
}

// timesOf returns how long each of n calls took, the quickest first.
func timesOf(n int, call func()) (times []time.Duration) {
	for range n {
		start := time.Now()
		call()
		times = append(times, time.Since(start).Round(10*time.Microsecond))
		time.Sleep(3 * time.Millisecond)
	}
	slices.Sort(times)
	return times
}
