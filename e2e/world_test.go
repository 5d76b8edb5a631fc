package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/session/proc"
	"roost/session/store"
	"roost/signals"
)

// patience is how long any condition is waited for, on a loaded machine.
const patience = 40 * time.Second

// A world is one user's machine: a roost home and a directory to work in.
type world struct {
	t      *testing.T
	dir    string
	home   string
	env    []string // later entries win
	binary string   // in place of the one built for all tests
}

// newWorld returns a world whose roost.json holds settings, and lets its test run in parallel.
func newWorld(t *testing.T, settings string) *world {
	t.Parallel()
	return newSerialWorld(t, settings)
}

func newSerialWorld(t *testing.T, settings string) *world {
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	w := &world{t: t, dir: filepath.Join(root, "work"), home: filepath.Join(root, "home")}
	check(t, os.Mkdir(w.dir, 0o755))
	check(t, os.Mkdir(w.home, 0o700))
	if settings != "" {
		w.settings(settings)
	}
	w.env = w.baseEnv()
	t.Cleanup(w.removeAll)
	return w
}

func (w *world) baseEnv() []string {
	return []string{
		"PATH=" + binDir, "HOME=" + w.dir, "ROOST_HOME=" + w.home, "SHELL=/bin/sh",
		"TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8", "GORACE=atexit_sleep_ms=0 halt_on_error=1",
	}
}

func (w *world) settings(text string) {
	check(w.t, os.WriteFile(filepath.Join(w.home, "roost.json"), []byte(text), 0o600))
}

// removeAll ends every session that the test started.
func (w *world) removeAll() {
	out, _ := w.command("ls", "--json").Output()
	var rows []store.Row
	_ = json.Unmarshal(out, &rows)
	args := []string{"stop"}
	for _, row := range rows {
		args = append(args, row.ID)
	}
	_ = w.command(args...).Run()
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(w.binary, filepath.Join(binDir, "roost")), args...)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

// try runs roost, and returns its output and errors, trimmed, and its exit status.
func (w *world) try(stdin string, args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := w.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	_ = cmd.Run()
	return strings.TrimSpace(out.String()), strings.TrimSpace(errs.String()), cmd.ProcessState.ExitCode()
}

// roost runs a command that must succeed, and returns its output.
func (w *world) roost(args ...string) string {
	w.t.Helper()
	out, errs, status := w.try("", args...)
	if status != 0 {
		w.t.Fatalf("roost %.200q exited %d: %s", args, status, errs)
	}
	return out
}

// fails runs a command that must fail with an error that matches pattern.
func (w *world) fails(pattern string, args ...string) {
	w.t.Helper()
	if _, errs, status := w.try("", args...); status == 0 || !matches(pattern, errs) {
		w.t.Fatalf("roost %.200q exited %d with %q, want an error like %q", args, status, errs, pattern)
	}
}

func (w *world) row(session string) (row store.Row) {
	w.t.Helper()
	check(w.t, json.Unmarshal([]byte(w.roost("show", session, "--json")), &row))
	return row
}

func (w *world) rows() (rows []store.Row) {
	w.t.Helper()
	check(w.t, json.Unmarshal([]byte(w.roost("ls", "--json")), &rows))
	return rows
}

// awaitRow returns the session's row once cond holds of it.
func (w *world) awaitRow(session string, cond func(store.Row) bool) (row store.Row) {
	w.t.Helper()
	if !eventually(func() bool { row = w.row(session); return cond(row) }) {
		w.t.Fatalf("the row never became as wanted: %+v\n%s", row, w.roost("screen", session))
	}
	return row
}

func (w *world) awaitState(session string, states ...signals.State) store.Row {
	w.t.Helper()
	return w.awaitRow(session, func(r store.Row) bool { return slices.Contains(states, r.State) })
}

// awaitScreen waits until the session's screen matches pattern.
func (w *world) awaitScreen(session, pattern string) {
	w.t.Helper()
	var text string
	if !eventually(func() bool { text = w.roost("screen", session); return matches(pattern, text) }) {
		w.t.Fatalf("the screen never matched %q:\n%s", pattern, text)
	}
}

// path returns the path of a file in the working directory.
func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

// read returns a file's text, or "" if it is not there yet.
func (w *world) read(name string) string {
	data, _ := os.ReadFile(w.path(name))
	return string(data)
}

func (w *world) write(name, text string) {
	w.t.Helper()
	check(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	check(w.t, os.WriteFile(w.path(name), []byte(text), 0o755))
}

// awaitFile waits until a file's text is want.
func (w *world) awaitFile(name, want string) {
	w.t.Helper()
	if !eventually(func() bool { return w.read(name) == want }) {
		w.t.Fatalf("%s holds %.2000q, want %.2000q", name, w.read(name), want)
	}
}

// kill ends a process that the test started, and waits until it has gone.
func (w *world) kill(pid int) {
	w.t.Helper()
	if pid <= 1 {
		w.t.Fatalf("no process %d", pid)
	}
	id, _ := proc.Identify(pid)
	check(w.t, syscall.Kill(pid, syscall.SIGKILL))
	if !eventually(func() bool { return !proc.Running(id) }) {
		w.t.Fatalf("process %d is still there", pid)
	}
}

// eventually reports whether cond came to hold.
func eventually(cond func() bool) bool {
	for deadline, pause := time.Now().Add(patience), time.Millisecond; time.Now().Before(deadline); pause = min(2*pause, 50*time.Millisecond) {
		if cond() {
			return true
		}
		time.Sleep(pause)
	}
	return false
}

func matches(pattern, text string) bool {
	return regexp.MustCompile("(?m)" + pattern).MatchString(text)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
