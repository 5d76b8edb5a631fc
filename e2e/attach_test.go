package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"roost/screen"
	"roost/session/store"
	"roost/session/wire"
	"roost/signals"
)

const (
	ctrlBracket = "\x1d"
	altLeft     = "\x1b[1;3D"
	altDown     = "\x1b[1;3B"
	altUp       = "\x1b[1;3A"
)

// attachToA opens a terminal on the keylog agent named a.
func (w *world) attachToA() *terminal {
	w.t.Helper()
	term := w.open("attach", "a")
	term.await("a is up")
	return term
}

func TestKeysArriveExactlyHoweverTheyAreSplit(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	term := w.attachToA()
	want := ""
	for _, key := range []string{
		"\x1b[13;2u", "\x1b[27;2;13~", "\x1b\r", "\n", "\x1b\x7f", "\x1b\x1b[A", "\x1b\x1b[D", "<•é", "\x1b", "\x03", "\x1bb",
		"\x1b[<0;10;5M", "\x1b[1;5D", "\x1b]", "\x1b[200~a\x1d\x1b[1;3D\x1b[201~",
	} {
		for cut := range len(key) {
			term.press(key[:cut])
			time.Sleep(time.Duration(cut%3) * 6 * time.Millisecond) // on both sides of the wait for a lone Esc
			term.press(key[cut:])
			want += key
			w.awaitFile("a.keys", want)
		}
	}
}

func TestALargePasteArrivesWhole(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	paste := "\x1b[200~" + strings.Repeat("some text\x1d and \x1b[1;3D more\r", 40_000) + "\x1b[201~"
	w.attachToA().press(paste)
	w.awaitFile("a.keys", paste)
}

func TestDetachKeysWorkInEveryEncoding(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	for _, key := range []string{ctrlBracket, altLeft, "\x1b[93;5u", "\x1b[93;69:1u", "\x1b[27;5;93~", "\x1b[1;3:1D", "\x1b[1098::93;5u"} {
		term := w.attachToA()
		if term.press(key); term.awaitExit() != 0 {
			t.Errorf("%q: %s", key, term.text())
		}
	}
	if keys := w.read("a.keys"); keys != "" {
		t.Errorf("the agent read %q", keys)
	}
}

func TestKeysCanBeReboundAndPassedThrough(t *testing.T) {
	w := newWorld(t, `{"keys": {"detach": "ctrl+q", "literal": "ctrl+v"}}`)
	w.keylog("a")
	term := w.attachToA()
	term.press(ctrlBracket + "\x16\x11x\x11")
	term.awaitExit()
	w.awaitFile("a.keys", ctrlBracket+"\x11x")
}

const everyMode = "\x1b[>1u\x1b[?1049h\x1b[>7u\x1b[>4;2m\x1b[?1002;1006;1004;2004;1h\x1b[?25l\x1b]2;busy\amodes are on"

func (term *terminal) awaitRestored() {
	term.t.Helper()
	term.awaitThat("the terminal is as it was", func(s *screen.Screen) bool {
		_, _, visible := s.Cursor()
		modes, _ := wire.GetTermios(int(term.pty.Fd()))
		return s.Modes() == screen.Modes{} && visible && s.Title() == "" && modes.Lflag&unix.ICANON != 0
	})
}

func TestEveryWayOutRestoresTheTerminal(t *testing.T) {
	for name, leave := range map[string]func(*world, *terminal){
		"detach":        func(_ *world, term *terminal) { term.press("\x1b[93;5u") },
		"agent killed":  func(w *world, _ *terminal) { w.kill(w.row("a").PID) },
		"host killed":   func(w *world, _ *terminal) { w.kill(w.row("a").HostPID) },
		"stopped":       func(w *world, _ *terminal) { w.roost("stop", "a") },
		"client ended":  func(w *world, term *terminal) { check(w.t, term.cmd.Process.Signal(syscall.SIGTERM)) },
		"client killed": func(w *world, term *terminal) { w.kill(term.cmd.Process.Pid) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			w.keylog("a")
			w.say("a", everyMode)
			w.awaitScreen("a", "modes are on")
			term := w.open("attach", "a")
			term.awaitThat("the agent's modes are on", func(s *screen.Screen) bool {
				return s.Modes().Kitty == 7 && s.Modes().Mouse && s.Title() == "a · busy"
			})
			term.press("x")
			w.awaitFile("a.keys", "x")
			leave(w, term)
			term.awaitExit()
			term.awaitRestored()
		})
	}
}

func TestHoppingSwapsModesAndCarriesKeysAlong(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	w.keylog("gone")
	w.keylog("b")
	w.roost("stop", "gone")
	term := w.attachToA()
	w.say("a", everyMode)
	term.await("modes are on")
	term.press("1" + altDown + "2")
	term.awaitThat("the banner was shown", func(*screen.Screen) bool {
		return strings.Contains(string(term.raw), "b · alt+← or ctrl+] detaches")
	})
	term.awaitThat("a's modes are off", func(s *screen.Screen) bool { return s.Modes() == screen.Modes{} && s.Title() == "b" })
	term.awaitThat("the banner has gone", func(s *screen.Screen) bool { return !strings.Contains(string(s.AppendAll(nil, false)), "detaches") })
	term.press(altUp + "3")
	term.await("modes are on")
	w.awaitFile("a.keys", "13")
	w.awaitFile("b.keys", "2")
	term.press(altLeft)
	term.awaitRestored()
}

func TestCtrlZNeverLeavesASessionFrozen(t *testing.T) {
	w := newWorld(t, "")
	w.roost("run", "--name", "a", "--", "suspender")
	term := w.open("attach", "a")
	term.await("running")
	term.press("\x1a")
	term.await("back again")
}

func TestHistoryReachesTheScrollbackOnce(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	line := func(n int) string { return fmt.Sprintf("line %04d %s end", n, strings.Repeat("漢字 wide ", 20)) }
	lines := func(from, to int) (text string) {
		for n := from; n < to; n++ {
			text += "\r\n" + line(n)
		}
		return text
	}
	w.say("a", "\x1b[36;1Hfooter\x1b[1;30r\x1b[30;1H"+lines(0, 400))
	term := w.open("attach", "a")
	w.say("a", lines(400, 700))
	term.await("footer")
	w.say("a", lines(700, 2000)+"\x1b[3J")
	term.await("line 1999")
	var all string
	term.with(func(s *screen.Screen) { all = string(s.AppendAll(nil, false)) })
	if want := strings.ReplaceAll(lines(0, 2000), "\r", ""); !strings.Contains(all, want) || strings.Count(all, "line ") != 2000 {
		t.Errorf("the scrollback holds %d lines, or not in order and whole:\n%.3000s", strings.Count(all, "line "), all)
	}
}

func TestTheLastTerminalToAttachOrTypeSetsTheSize(t *testing.T) {
	w := newWorld(t, "")
	w.roost("run", "--name", "a", "--profile", "shell")
	size := func(term *terminal, want string) {
		term.press("stty size\r")
		term.await(`^` + want + `\n.*[$#] ?\n*\z`)
	}
	first := w.openWith(terminalOptions{cols: 100, rows: 30}, "attach", "a")
	first.await("[$#]")
	size(first, "30 100")
	second := w.openWith(terminalOptions{cols: 80, rows: 24}, "attach", "a")
	second.await("30 100")
	size(second, "24 80")
	size(first, "30 100")
	first.resize(90, 20)
	if !eventually(func() bool {
		rows, cols, _ := ptySize(w.row("a").PID)
		return rows == 20 && cols == 90 || rows < 0
	}) {
		t.Error("the agent's terminal kept its size")
	}
	size(first, "20 90")
}

// ptySize returns the size of a process's terminal, or -1 where the system does not show it.
func ptySize(pid int) (rows, cols int, err error) {
	f, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/0", pid), os.O_RDONLY|syscall.O_NOCTTY, 0)
	if err != nil {
		return -1, -1, err
	}
	defer f.Close()
	return pty.Getsize(f)
}

func TestQueriesGetOneAnswerEachInOrder(t *testing.T) {
	const light = "rgb:fafa/f9f9/f8f8"
	const queries, answers = "\x1b[5;7H\x1b[c\x1b]11;?\x1b\\\x1b[6n", `\x1b\[\?[\d;]+c\x1b\]11;` + light + `\x1b\\\x1b\[5;7R`
	w := newWorld(t, "")
	w.keylog("a")
	w.keylog("b")
	answered := func(name string, n int) {
		t.Helper()
		if !eventually(func() bool { return matches(fmt.Sprintf(`\A(%s){%d}\z`, answers, n), w.read(name+".keys")) }) {
			t.Fatalf("%s read %q, want %d sets of answers", name, w.read(name+".keys"), n)
		}
	}
	slow := terminalOptions{looks: screen.Terminal{Foreground: "rgb:0000/0000/0000", Background: light}, delay: 300 * time.Millisecond}

	// Before the terminal has answered roost's own probe.
	term := w.openWith(slow, "attach", "a")
	term.await("a is up")
	w.say("a", queries)
	answered("a", 1)
	term.press(ctrlBracket)
	term.awaitExit()
	if n := strings.Count(term.received(), "\x1b[6n") + strings.Count(term.received(), "]11;?"); n != 1 {
		t.Errorf("the terminal was asked %d things beside roost's own probe", n-1)
	}

	w.say("a", queries)
	w.say("b", queries)
	answered("a", 2)
	answered("b", 1)

	// The terminal's late answers arrive at the session that was hopped to.
	term = w.openWith(slow, "attach", "a")
	term.await("a is up")
	term.press(altDown)
	w.say("a", queries)
	w.say("b", queries)
	term.await("b is up")
	term.press(ctrlBracket)
	term.awaitExit()
	answered("a", 3)
	answered("b", 2)
}

func TestASlowTerminalSkipsAheadAndNeverStallsTheAgent(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	term := w.attachToA()
	term.mu.Lock()
	w.say("a", "\x1b[>1u"+strings.Repeat("a line of output that nobody reads\r\n", 300_000)+"\x1b[>3uthe very end")
	w.awaitScreen("a", "the very end")
	term.mu.Unlock()
	term.await("the very end")
	term.awaitThat("its modes are the agent's", func(s *screen.Screen) bool { return s.Modes().Kitty == 3 })
	if sent := len(term.received()); sent > 5<<20 {
		t.Errorf("the terminal had to read %d bytes", sent)
	}
	term.press(ctrlBracket)
	term.awaitRestored()
}

func TestASessionCannotAttachToItself(t *testing.T) {
	w := newWorld(t, "")
	w.roost("run", "--name", "a", "--profile", "shell", "roost attach a")
	w.awaitScreen("a", "cannot be attached from inside itself")
}

func TestLookingAtASessionRaisesNoAlert(t *testing.T) {
	w := newWorld(t, "")
	w.roost("run", "--name", "a", "--profile", "shell", "true")
	before := w.awaitRow("a", func(r store.Row) bool { return r.State == signals.Done && r.Unread })
	term := w.openWith(terminalOptions{cols: 70, rows: 20}, "attach", "a")
	term.await("true")
	term.press("unsent")
	term.await("unsent")
	term.press("\x15" + ctrlBracket)
	term.awaitExit()
	if after := w.awaitState("a", signals.Done); after.Unread || after.Alerts != before.Alerts {
		t.Errorf("unread %v with %d alerts, after %d", after.Unread, after.Alerts, before.Alerts)
	}
}
