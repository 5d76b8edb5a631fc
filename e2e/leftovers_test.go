package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"roost/screen"
	"roost/session/proc"
	"roost/session/store"
	"roost/signals"
)

func TestASessionKeepsNoDescriptorOfItsLauncher(t *testing.T) {
	w := newWorld(t, "")
	r, inherited, err := os.Pipe()
	check(t, err)
	defer r.Close()
	cmd := w.command("run", "--", "sleep", "600")
	cmd.ExtraFiles = []*os.File{inherited}
	check(t, cmd.Run())
	inherited.Close()
	check(t, r.SetReadDeadline(time.Now().Add(patience)))
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("the launcher's pipe stays open: %v", err)
	}
}

func TestAnAgentIgnoresNoSignalThatItsLauncherDid(t *testing.T) {
	w := newWorld(t, "")
	w.write("agent", "#!/bin/sh\nfor s in HUP INT TSTP TTIN TTOU; do trap \"echo $s >> heard\" $s; kill -$s $$; done\n")
	cmd := exec.Command("sh", "-c", "trap '' HUP INT TSTP TTIN TTOU; roost run -- ./agent")
	cmd.Dir, cmd.Env = w.dir, w.env
	check(t, cmd.Run())
	w.awaitFile("heard", "HUP\nINT\nTSTP\nTTIN\nTTOU\n")
}

func TestStopClearsAwayAllThatAKilledHostLeft(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("it needs setsid")
	}
	w := newWorld(t, `{"agentProfiles": {"p": {"protocol": true, "command": ["./agent"]}}}`)
	w.write("agent", "#!/bin/sh\n(setsid sh -c 'echo $$ > $ROOST_SESSION; exec sleep 600' &)\nexec sleep 600\n")
	id, bystander := w.roost("run", "--profile", "p"), w.roost("run", "--profile", "p")
	daemon, spared := w.process(id), w.process(bystander)
	w.kill(w.row(id).HostPID)
	check(t, os.WriteFile(w.sessionFile(id, ".screen123"), nil, 0o600))
	w.roost("stop", id)
	if proc.Running(daemon) || !proc.Running(spared) {
		t.Errorf("its daemon runs: %t; another session's: %t", proc.Running(daemon), proc.Running(spared))
	}
	for _, name := range []string{"sock", "agent.sock", ".screen123"} {
		if exists(w.sessionFile(id, name)) {
			t.Errorf("%s is left", name)
		}
	}
}

func TestAKilledDemoLeavesNothingBehind(t *testing.T) {
	for name, sessions := range map[string]int{"as it starts": 1, "later": 4} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			w.env = append(w.env, "TMPDIR="+w.dir)
			list := w.open("demo")
			var hosts []proc.ID
			if !eventually(func() bool {
				rows, _ := filepath.Glob(w.path("*/home/rows/*.json"))
				hosts = nil
				for _, path := range rows {
					var row store.Row
					_ = store.ReadJSON(path, &row)
					if host, ok := proc.Identify(row.HostPID); ok {
						hosts = append(hosts, host)
					}
				}
				return len(hosts) >= sessions
			}) {
				t.Fatalf("the demo never started:\n%s", list.text())
			}
			check(t, syscall.Kill(-list.cmd.Process.Pid, syscall.SIGKILL))
			if !eventually(func() bool {
				left, _ := os.ReadDir(w.dir)
				return len(left) == 0 && !slices.ContainsFunc(hosts, proc.Running)
			}) {
				t.Error("its directory or a host is left")
			}
		})
	}
}

func TestAPasteThatNeverEndsDoesNotTakeTheKeyboard(t *testing.T) {
	t.Run("list", func(t *testing.T) {
		list := newWorld(t, "").open()
		list.await("›")
		list.press("\x1b[200~half a paste")
		pressUntil(list, "!", func() bool { return matches("half a paste!", list.text()) })
	})
	t.Run("attached", func(t *testing.T) {
		w := newWorld(t, "")
		term := w.open("attach", w.roost("run", "--", "sh", "-c", "echo up; cat"))
		term.await("^up")
		term.press("\x1b[200~half a paste")
		term.await("half a paste")
		pressUntil(term, "\x1d", func() bool {
			select {
			case <-term.done:
				return true
			default:
				return false
			}
		})
		if row := w.rows()[0]; row.State != signals.Working {
			t.Errorf("%+v", row)
		}
	})
}

// pressUntil presses a key again and again, at a person's pace.
func pressUntil(term *terminal, key string, cond func() bool) {
	term.t.Helper()
	if !eventually(func() bool { time.Sleep(100 * time.Millisecond); term.press(key); return cond() }) {
		term.t.Fatalf("%q was never heard:\n%s", key, term.text())
	}
}

func TestAClientThatIsToldToEndRestoresTheTerminalOfAHungHost(t *testing.T) {
	w := newWorld(t, "")
	id := w.roost("run", "--name", "a", "--", "sh", "-c", `printf '\033[?1049hup'; exec cat`)
	w.awaitScreen(id, "^up")
	term := w.open("attach", id)
	term.await("^up")
	term.press("heard")
	term.await("heard")
	host := w.row(id).HostPID
	check(t, syscall.Kill(host, syscall.SIGSTOP))
	defer syscall.Kill(host, syscall.SIGCONT) //nolint:errcheck // it may have gone
	check(t, term.cmd.Process.Signal(syscall.SIGTERM))
	term.awaitExit()
	term.awaitThat("the main screen is back", func(s *screen.Screen) bool { return !s.Modes().Alt })
}
