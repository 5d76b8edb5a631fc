package e2e

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"roost/screen"
)

// A terminal stands for the user's: a real PTY, drawn by our emulator, which answers queries.
type terminal struct {
	t    *testing.T
	cmd  *exec.Cmd
	pty  *os.File
	tty  *os.File // kept open, as a shell would keep it
	done chan struct{}

	mu     sync.Mutex // held to make the terminal stop reading
	screen *screen.Screen
	raw    []byte // all that it was sent
}

// terminalOptions describe a terminal. The zero value is dark, quick and 120x36.
type terminalOptions struct {
	cols, rows int
	looks      screen.Terminal
	delay      time.Duration // before each answer
}

// open runs roost with those arguments in a new terminal.
func (w *world) open(args ...string) *terminal { return w.openWith(terminalOptions{}, args...) }

func (w *world) openWith(o terminalOptions, args ...string) *terminal {
	w.t.Helper()
	return openTerminal(w.t, o, w.command(args...))
}

func openTerminal(t *testing.T, o terminalOptions, cmd *exec.Cmd) *terminal {
	t.Helper()
	if o.cols == 0 {
		o.cols, o.rows = 120, 36
	}
	term := &terminal{t: t, cmd: cmd, screen: screen.New(o.cols, o.rows, 100_000), done: make(chan struct{})}
	term.screen.SetTerminal(o.looks)
	var err error
	term.pty, term.tty, err = pty.Open()
	check(t, err)
	term.resize(o.cols, o.rows)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = term.tty, term.tty, term.tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(term.done)
	}()
	go term.read(o.delay)
	t.Cleanup(term.close)
	return term
}

func (term *terminal) read(delay time.Duration) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := term.pty.Read(buffer)
		if err != nil {
			return
		}
		term.mu.Lock()
		term.raw = append(term.raw, buffer[:n]...)
		_, _ = term.screen.Write(buffer[:n])
		answers := string(term.screen.TakeAnswers())
		term.mu.Unlock()
		if answers != "" {
			time.Sleep(delay)
			_, _ = term.pty.WriteString(answers)
		}
	}
}

// close is the user closing the window.
func (term *terminal) close() {
	_ = term.cmd.Process.Signal(syscall.SIGHUP)
	select {
	case <-term.done:
	case <-time.After(5 * time.Second):
		_ = term.cmd.Process.Kill()
	}
	term.tty.Close()
	term.pty.Close()
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	_, err := term.pty.WriteString(keys)
	check(term.t, err)
}

func (term *terminal) resize(cols, rows int) {
	term.with(func(s *screen.Screen) { s.Resize(cols, rows) })
	check(term.t, pty.Setsize(term.tty, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

func (term *terminal) with(f func(*screen.Screen)) {
	term.mu.Lock()
	defer term.mu.Unlock()
	f(term.screen)
}

func (term *terminal) text() (text string) {
	term.with(func(s *screen.Screen) { text = string(s.AppendText(nil)) })
	return text
}

// received returns all the bytes that the terminal was sent.
func (term *terminal) received() (raw string) {
	term.with(func(*screen.Screen) { raw = string(term.raw) })
	return raw
}

// await waits until the terminal's screen matches pattern.
func (term *terminal) await(pattern string) {
	term.t.Helper()
	if !eventually(func() bool { return matches(pattern, term.text()) }) {
		term.t.Fatalf("the terminal never matched %q:\n%s", pattern, term.text())
	}
}

// awaitThat waits until cond holds of the terminal's screen.
func (term *terminal) awaitThat(what string, cond func(*screen.Screen) bool) {
	term.t.Helper()
	if !eventually(func() (held bool) { term.with(func(s *screen.Screen) { held = cond(s) }); return held }) {
		term.t.Fatalf("never so: %s\n%s", what, term.text())
	}
}

// awaitExit returns roost's exit status.
func (term *terminal) awaitExit() int {
	term.t.Helper()
	select {
	case <-term.done:
	case <-time.After(patience):
		term.t.Fatalf("roost did not exit:\n%s", term.text())
	}
	return term.cmd.ProcessState.ExitCode()
}
