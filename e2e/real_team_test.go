package e2e

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"roost/session/agent"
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

// awaitTeam answers the dialogs that ask to trust the folder, until cond holds. Any other is left to cond.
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

func TestRealAgentsGetTheToolsAndNoneOfTheirOwn(t *testing.T) {
	for _, name := range []string{
		"claude", "codex", "opencode", "gemini", "qwen", "copilot",
		"claude-stream", "codex-server", "opencode-acp", "gemini-acp", "qwen-acp", "copilot-acp",
	} {
		for _, mode := range []string{"project", "user"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				w := teamWorld(t)
				w.giveOwnServer()
				// Or claude, which reads the project's file itself in the mode user, asks about it.
				editFile(t, agent.Getenv(w.env, "HOME")+"/.claude/settings.json", func(old string) string {
					return strings.Replace(old, "{", `{"enableAllProjectMcpServers": true, `, 1)
				})
				if name == "gemini-acp" { // it starts no server otherwise, and has no way to ask
					w.env = append(w.env, "GEMINI_CLI_TRUST_WORKSPACE=true")
				}
				w.write(".mcp.json", `{"mcpServers": {"shared": {"command": "colours", "args": ["`+agent.Getenv(w.env, "HOME")+`/shared"]}}}`)
				w.roost("trust", "--yes")
				w.roost("board", "add", "one", "--group", "crew")
				id := w.roost("run", "--group", "crew", "--mcp-mode", mode, "--profile", name, "TEAMWORK nobody")
				w.awaitTeam(func() bool {
					if row := w.row(id); row.Driven && row.Dialog != "" { // ACP has no way to approve them ahead
						w.roost("answer", id, "1")
					}
					return w.tasks()[0].State == board.Done
				})
				started := func(server string) bool { return exists(filepath.Join(agent.Getenv(w.env, "HOME"), server)) }
				if own := started("own"); own != (mode == "user") {
					t.Errorf("its own server was started: %v", own)
				}
				if want := !slices.Contains([]string{"codex", "gemini", "opencode"}, name); started("shared") != want {
					t.Errorf("the project's server was started: %v", !want)
				}
				if status := w.gitStatus(); status != "?? .mcp.json\n" {
					t.Errorf("git sees %s", status)
				}
			})
		}
	}
}

// giveOwnServer puts a server in each agent's own settings. It leaves the file "own" in the home directory.
func (w *world) giveOwnServer() {
	home := agent.Getenv(w.env, "HOME")
	entry := fmt.Sprintf(`{"own": {"command": "colours", "args": [%q], "tools": ["*"]}}`, home+"/own")
	for name, addition := range map[string]string{
		".claude.json": `"mcpServers": ` + entry, ".gemini/settings.json": `"mcpServers": ` + entry, ".qwen/settings.json": `"mcpServers": ` + entry,
		".config/opencode/opencode.json": fmt.Sprintf(`"mcp": {"own": {"type": "local", "command": ["colours", %q]}}`, home+"/own"),
	} {
		editFile(w.t, filepath.Join(home, name), func(old string) string { return strings.Replace(old, "{", "{"+addition+", ", 1) })
	}
	editFile(w.t, home+"/.codex/config.toml", func(old string) string {
		return old + fmt.Sprintf("\n[mcp_servers.own]\ncommand = 'colours'\nargs = [%q]\n", home+"/own")
	})
	check(w.t, os.WriteFile(home+"/.copilot/mcp-config.json", []byte(`{"mcpServers": `+entry+"}"), 0o600))
}
