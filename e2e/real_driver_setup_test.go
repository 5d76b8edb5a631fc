package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"roost/config"
	"roost/screen"
	"roost/session/agent"
	"roost/session/console"
	"roost/session/driver"
	"roost/session/store"
	"roost/signals"
)

func TestRealDriversPassServersAndInstructions(t *testing.T) {
	for _, name := range []string{"claude-stream", "codex-server", "opencode-acp", "gemini-acp"} {
		t.Run(name, func(t *testing.T) {
			w := drivenWorld(t)
			p, err := config.Builtin(name)
			check(t, err)
			s := store.Home{Dir: t.TempDir()}.Session("driven")
			check(t, os.MkdirAll(s.Path(""), 0o700))
			c := agent.Config{
				Argv: p.Command, Env: w.env, Dir: w.dir, Profile: p, Changed: func() {},
				Console: console.New(s, screen.New(80, 24, 0), name, func() {}), Instructions: "Be brief, " + name, OnlyTheseServers: true,
			}
			o := driver.Options{Files: s.Path("")}
			for _, start := range []string{"first", "resumed"} {
				c.MCPServers = []agent.MCPServer{{
					Name: "marker", Command: "/bin/sh", Args: []string{"-c", `touch "$MARK"`}, Env: map[string]string{"MARK": w.path(start)}, Approved: true,
				}}
				a, err := driver.Start(c, o)
				check(t, err)
				text := start + " turn of " + name
				if !eventually(func() bool { return a.Submit(t.Context(), store.Reply{Text: text}) == nil }) {
					t.Errorf("at the %s start, it took no reply", start)
				}
				if !eventually(func() bool { return a.Status().State == signals.Done && exists(w.path(start)) }) || !requested(text, c.Instructions) {
					t.Errorf("at the %s start, the server ran: %v, and the status is %+v", start, exists(w.path(start)), a.Status())
				}
				a.Stop()
				o.Conversation, o.Thread = a.Status().Conversation, a.Status().Thread
			}
		})
	}
}

func TestRealDriversSayHowToLogIn(t *testing.T) {
	for _, name := range []string{"claude-stream", "codex-server", "gemini-acp"} {
		t.Run(name, func(t *testing.T) {
			w := realWorld(t)
			w.env = append(slices.DeleteFunc(w.env, func(entry string) bool { return strings.Contains(entry, "_API_KEY=") }), "HOME="+w.dir, "GOOGLE_GEMINI_BASE_URL=")
			if row := w.awaitState(w.roost("run", "--profile", name, "hello"), signals.Failed); !strings.Contains(row.Problem, "not logged in: to log in, run") {
				t.Errorf("the row is %+v", row)
			}
		})
	}
}

func TestRealCodexBillingLeavesTheLoginAlone(t *testing.T) {
	w := realWorld(t)
	const login = `{"OPENAI_API_KEY": "the stored one"}`
	w.write("codex/auth.json", login)
	w.write("codex/config.toml", "model = \"gpt-5.5\"\nopenai_base_url = \""+os.Getenv("MODEL_URL")+"/v1\"\n")
	w.env = append(w.env, "CODEX_HOME="+w.path("codex"), "OPENAI_API_KEY=another")
	w.awaitState(w.roost("run", "--profile", "codex-server", "--billing", "api"), signals.Ready)
	if row := w.awaitState(w.roost("run", "--profile", "codex-server", "--billing", "subscription"), signals.Failed); !strings.Contains(row.Problem, "ChatGPT login") {
		t.Errorf("the row is %+v", row)
	}
	if now := w.read("codex/auth.json"); now != login {
		t.Errorf("the stored login is now %q", now)
	}
}

func TestRealClaudeAsksAndKeepsNoRules(t *testing.T) {
	w := realWorld(t)
	id := w.roost("run", "--profile", "claude-stream", "ASK me")
	w.awaitState(id, signals.NeedsInput)
	w.roost("answer", id, "2")
	w.awaitScreen(id, `answered[\s\S]*Blue`)
	if row := w.turn(id, "EDIT one", signals.NeedsInput); !strings.Contains(row.Subject, "+first line") {
		t.Errorf("the approval lacks its diff: %+v", row)
	}
	w.roost("answer", id, "3")
	w.turn(id, "TOOL please", signals.NeedsInput)
	w.roost("answer", id, "2")
	w.awaitState(id, signals.Done)
	if exists(w.path(".claude")) {
		t.Error("allowing for the session wrote settings")
	}
}

// drivenWorld is a realWorld in a trusted folder, where the model keeps each request.
func drivenWorld(t *testing.T) *world {
	w := realWorld(t)
	if os.MkdirAll(os.Getenv("MODEL_DUMP"), 0o700) != nil {
		t.Skip("needs the requests' bodies: give the sandbox --env MODEL_DUMP=/tmp/demo/dump")
	}
	trustFolder(w)
	return w
}

// requested reports whether one request to the model held all the texts.
func requested(texts ...string) bool {
	bodies, _ := filepath.Glob(filepath.Join(os.Getenv("MODEL_DUMP"), "*"))
	return slices.ContainsFunc(bodies, func(name string) bool {
		body, _ := os.ReadFile(name)
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(body), text) })
	})
}
