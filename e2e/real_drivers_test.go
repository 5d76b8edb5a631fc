package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"roost/session/agent"
	"roost/session/driver"
	"roost/session/store"
	"roost/signals"
)

// A drivenAgent is a real CLI, and what differs about it.
type drivenAgent struct {
	profile, otherModel string
	interfaceUp         string // on the screen once its own interface takes input
}

func TestRealDrivers(t *testing.T) {
	for _, a := range []drivenAgent{
		{"claude-stream", "claude-haiku-5-5", `for shortcuts`},
		{"codex-server", "gpt-5.4", `Ask Codex[\s\S]* · /`},
		{"opencode-acp", "scripted/other", `ctrl\+p`},
		// Its box takes a prompt before the history has loaded, and then sends it without that.
		{"gemini-acp", "gemini-3.8-flash", `Your first message was[\s\S]*Type your message`},
		{"qwen-acp", "demo", `Type your message`},
		{"copilot-acp", "", `/ commands`},
	} {
		t.Run(a.profile, func(t *testing.T) {
			w := drivenWorld(t)
			first := "STREAM from " + a.profile
			id := w.roost("run", "--profile", a.profile, first)
			defer func() {
				if t.Failed() {
					t.Log(w.roost("log", id))
				}
			}()
			w.awaitScreen(id, `^● `)
			if row := w.row(id); row.State != signals.Working {
				t.Errorf("its first words showed only once it was %s", row.State)
			}
			w.awaitState(id, signals.Done)
			a.approvals(w, id)
			if spent := w.row(id).Tokens; spent.Input != 400 && spent.Input != 500 { // not all tell the model of a denial
				t.Errorf("four or five requests of 100 tokens are counted as %+v", spent)
			}
			a.interrupt(w, id)
			a.changeModel(w, id)

			spent := w.row(id).Tokens
			w.roost("stop", id)
			w.turn(id, "RECALL", signals.Done)
			w.awaitScreen(id, "Your first message was: "+first)
			if now := w.row(id).Tokens; now.Input != spent.Input+100 {
				t.Errorf("one request of 100 tokens after a resume took the input from %d to %d", spent.Input, now.Input)
			}
			a.takeover(w, id, first)
			a.ownModel(w, id, first)
			w.turn(id, "FAIL", signals.Failed, signals.Done)
			w.awaitScreen(id, "Scripted failure")
			t.Log(w.roost("usage"), "\n", w.roost("models", a.profile))
		})
	}
}

// trustFolder answers ahead the dialogs that the agents' own interfaces would show.
func trustFolder(w *world) {
	quoted, home := `"`+w.dir+`"`, agent.Getenv(w.env, "HOME")
	edit := func(name string, change func(string) string) { editFile(w.t, filepath.Join(home, name), change) }
	edit(".claude.json", func(old string) string {
		return strings.TrimSuffix(strings.TrimSpace(old), "}") + `, "projects": {` + quoted + `: {"hasTrustDialogAccepted": true}}}`
	})
	edit(".codex/config.toml", func(old string) string { return old + "\n[projects." + quoted + "]\ntrust_level = \"trusted\"\n" })
	edit(".gemini/trustedFolders.json", func(string) string { return "{" + quoted + `: "TRUST_FOLDER"}` })
	edit(".copilot/config.json", func(string) string { return `{"trustedFolders": [` + quoted + "]}" })
}

// editFile changes a file until the test ends.
func editFile(t *testing.T, path string, change func(string) string) {
	old, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, []byte(change(string(old))), 0o600))
	t.Cleanup(func() { _ = os.WriteFile(path, old, 0o600) })
}

func (drivenAgent) approvals(w *world, id string) {
	for _, c := range []struct {
		choice string
		runs   bool
	}{{"1", true}, {"3", false}} {
		row := w.turn(id, "TOOL please", signals.NeedsInput)
		_, file, _ := strings.Cut(strings.Trim(row.Subject, "'"), "touch ")
		if file == "" || len(row.Choices) != 3 || exists(w.path(file)) {
			w.t.Fatalf("not an approval of a command yet to run: %+v", row)
		}
		w.roost("answer", id, c.choice)
		if w.awaitState(id, signals.Done); exists(w.path(file)) != c.runs {
			w.t.Errorf("after choice %s of %q, %s exists: %v", c.choice, row.Choices, file, !c.runs)
		}
	}
}

func (a drivenAgent) interrupt(w *world, id string) {
	text := "STALL for " + a.profile
	row := w.turn(id, text, signals.Working)
	if !eventually(func() bool { return len(modelTurns(w.t, text)) > 0 }) {
		w.t.Fatal("the model was never asked")
	}
	w.roost("interrupt", id)
	if after := w.awaitState(id, signals.Done); after.PID != row.PID || after.Text != "interrupted" || strings.Contains(w.roost("log", id), "is 42") {
		w.t.Errorf("the turn was not interrupted in place: %+v", after)
	}
	w.turn(id, "TOOL please", signals.NeedsInput)
	w.roost("interrupt", id)
	w.awaitState(id, signals.Done)
}

func (a drivenAgent) changeModel(w *world, id string) {
	if a.otherModel == "" { // with the sandbox's provider it offers no choice
		return
	}
	w.roost("model", id, a.otherModel)
	text := "another model for " + a.profile
	w.turn(id, text, signals.Done)
	if turns := modelTurns(w.t, text); len(turns) != 1 || !strings.HasSuffix(a.otherModel, turns[0].Model) {
		w.t.Errorf("the model's log has %+v, want one request to %s", turns, a.otherModel)
	}
}

func (a drivenAgent) ownModel(w *world, id, first string) {
	w.roost("model", id, "off")
	text := "its own model for " + a.profile
	w.turn(id, text, signals.Done)
	if turns, own := modelTurns(w.t, text), modelTurns(w.t, first)[0].Model; len(turns) != 1 || turns[0].Model != own {
		w.t.Errorf("the model's log has %+v, want one request to %s", turns, own)
	}
}

func (a drivenAgent) takeover(w *world, id, first string) {
	during, after := "said in person to "+a.profile, "queued for "+a.profile
	term := w.open("attach", "--native", id)
	term.await(a.interfaceUp)
	if row, sent := w.row(id), w.roost("send", id, after); row.State != signals.Native || !strings.HasPrefix(sent, "queued") {
		w.t.Fatalf("in a takeover it is %s, and a reply is %s", row.State, sent)
	}
	term.press("\x1b[200~" + during + "\x1b[201~")
	term.await(during)
	// Some take an Enter that closely follows a paste for a newline.
	if !eventually(func() bool { term.press("\r"); return term.showsWithin("You said: " + during) }) {
		w.t.Fatalf("it never answered:\n%s", term.text())
	}
	term.press("\x1d")
	term.awaitExit()
	w.awaitRow(id, func(r store.Row) bool { return r.State == signals.Done && r.Queued == 0 })
	if turns := modelTurns(w.t, after); len(turns) != 1 || !strings.Contains(turns[0].Text, driver.VisitNote[:40]) {
		w.t.Errorf("the queued reply arrived as %+v", turns)
	}
	if !requested(first, during, after) {
		w.t.Error("no request after the takeover holds what was said both before and during it")
	}
}
