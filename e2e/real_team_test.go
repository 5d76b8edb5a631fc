package e2e

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"roost/session/board"
	"roost/session/store"
)

// teamWorld is a realWorld whose agents talk to a model that calls roost's tools, and trust its directory.
func teamWorld(t *testing.T) *world {
	w := realWorld(t)
	const port = "8398"
	model := exec.Command("python3", "testdata/team_model.py", "../../shared/agents", port, os.Getenv("MODEL_LOG"))
	out, err := model.StdoutPipe()
	check(t, err)
	model.Stderr = os.Stderr
	check(t, model.Start())
	t.Cleanup(func() { _ = model.Process.Kill(); _ = model.Wait() })
	_, err = bufio.NewReader(out).ReadString('\n')
	check(t, err)

	swap := strings.NewReplacer(os.Getenv("MODEL_URL"), "http://127.0.0.1:"+port)
	home := t.TempDir()
	for _, name := range []string{
		".claude.json", ".claude/settings.json", ".codex/config.toml", ".config/opencode/opencode.json",
		".gemini/settings.json", ".qwen/settings.json", ".copilot/config.json",
	} {
		data, err := fs.ReadFile(os.DirFS(os.Getenv("HOME")), name)
		check(t, err)
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(home, name), []byte(swap.Replace(string(data))), 0o600))
	}
	for i, entry := range w.env {
		w.env[i] = swap.Replace(entry)
	}
	w.env = append(w.env, "HOME="+home)
	t.Cleanup(w.removeAll) // before its home goes
	return w
}

// awaitTeam answers the dialogs that ask to trust the folder, until cond holds. Any other dialog fails the test.
func (w *world) awaitTeam(cond func() bool) {
	w.t.Helper()
	met := func() bool {
		for _, row := range w.rows() {
			if row.Dialog != "" && matches("(?i)trust", row.Question) {
				for i, choice := range row.Choices {
					if matches("^(Yes|Trust)", choice) {
						_, _, _ = w.try("", "answer", row.ID, fmt.Sprint(i+1))
						break
					}
				}
			}
		}
		return cond()
	}
	for range 2 {
		if eventually(met) {
			return
		}
	}
	for _, row := range w.rows() {
		w.t.Logf("%+v\n%s", row, w.roost("screen", row.ID, "--history"))
	}
	w.t.Fatal(w.roost("board"))
}

func TestRealTeam(t *testing.T) {
	w := teamWorld(t)
	w.settings(`{"team": {"crew": [
		{"name": "ann", "profile": "claude", "task": "TEAMWORK bob"},
		{"name": "bob", "profile": "codex-server", "task": "TEAMWORK ann"}]}}`)
	w.roost("board", "add", "one", "--group", "crew")
	w.roost("board", "add", "two", "--group", "crew")
	w.roost("up")
	heard := func(name, from string) bool {
		turns := modelTurns(t, "greetings to "+name+"\n</agent-message>")
		return len(turns) == 1 && strings.Contains(turns[0].Text, `<agent-message from="`+from+`"`)
	}
	w.awaitTeam(func() bool {
		tasks := w.tasks()
		return tasks[0].State == board.Done && tasks[1].State == board.Done && heard("ann", "bob") && heard("bob", "ann")
	})
	if tasks := w.tasks(); tasks[0].Owner.ID == tasks[1].Owner.ID {
		t.Errorf("one agent did both: %s", w.roost("board"))
	}
	w.roost("wait", "crew", "--timeout", "60s")
	w.roost("down")
	w.awaitRow("ann", func(r store.Row) bool { return !r.Alive })
}

func TestRealAgentsGetTheTools(t *testing.T) {
	for _, name := range []string{"codex", "claude-stream", "opencode", "gemini", "qwen", "copilot"} {
		t.Run(name, func(t *testing.T) {
			w := teamWorld(t)
			w.roost("board", "add", "one", "--group", "crew")
			w.roost("run", "--group", "crew", "--profile", name, "TEAMWORK nobody")
			w.awaitTeam(func() bool { return w.tasks()[0].State == board.Done })
			if status := w.gitStatus(); status != "" {
				t.Errorf("git sees %s", status)
			}
		})
	}
}
