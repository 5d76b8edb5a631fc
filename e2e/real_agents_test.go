package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"roost/session/store"
	"roost/signals"
)

// A realAgent is what differs between the CLIs that the same stories run on.
type realAgent struct {
	profile string
	asks    bool   // before it runs a command
	model   string // to switch to
	fresh   string // the command that starts another conversation
	picker  string // a pattern for what /resume shows, once it has its list
	nested  string // a command that runs the agent for one prompt
}

var realAgents = []realAgent{
	{"claude", true, "claude-haiku-4-5", "/clear", `ago(?s:.*)enter to resume`, "claude -p"},
	{"codex", true, "other", "/clear", `ago(?s:.*)enter resume`, "codex exec"},
	{"opencode", true, "scripted/other", "/new", `Sessions(?s:.*)Today`, "opencode run"},
	{"gemini", true, "gemini-2.5-flash", "/clear", `Chat Sessions \(2`, "gemini -p"},
	{"pi", false, "scripted/other", "/new", `Resume Session(?s:.*)first`, "pi -p"},
	{"qwen", true, "other", "/clear", `Resume Session(?s:.*)(ago|now)`, "qwen -p"},
	{"copilot", true, "other", "/new", `first(?s:.*)enter open`, "copilot --allow-all-tools -p"},
}

func TestRealAgents(t *testing.T) {
	for _, a := range realAgents {
		t.Run(a.profile, func(t *testing.T) {
			for _, story := range []struct {
				name string
				run  func(*realSession)
			}{
				{"replies", (*realSession).replies},
				{"burst", (*realSession).burst},
				{"approval", (*realSession).approval},
				{"keys", (*realSession).keys},
				{"pair", (*realSession).pair},
				{"crash", (*realSession).crash},
				{"switch", (*realSession).switches},
				{"reopen", (*realSession).reopen},
				{"nested", (*realSession).nests},
				{"unused", (*realSession).unused},
			} {
				t.Run(story.name, func(t *testing.T) {
					w := realWorld(t)
					s := &realSession{world: w, realAgent: a, tag: a.profile + "-" + story.name}
					t.Cleanup(s.explain)
					story.run(s)
				})
			}
		})
	}
}

// A realSession is one session of a real agent. Its tag makes each message unique in the model's log.
type realSession struct {
	*world
	realAgent
	id, tag string
}

func (s *realSession) explain() {
	if s.t.Failed() && s.id != "" {
		for _, verb := range []string{"show", "screen"} {
			out, _, _ := s.try("", verb, s.id)
			s.t.Logf("%s:\n%s", verb, out)
		}
	}
}

func (s *realSession) text(words string) string { return words + " " + s.tag + " end" }

func (s *realSession) launch(task ...string) {
	s.t.Helper()
	s.id = s.roost(append([]string{"run", "--profile", s.profile}, task...)...)
	s.rest()
}

func (s *realSession) start() {
	s.t.Helper()
	s.launch(s.text("first"))
	s.arrived(s.text("first"))
}

func (s *realSession) choice(row store.Row, pattern string) int {
	s.t.Helper()
	for i, label := range row.Choices {
		if matches(pattern, label) {
			return i + 1
		}
	}
	s.t.Fatalf("no choice like %s in %q", pattern, row.Choices)
	return 0
}

// rest waits as a script would, with one `roost wait`, and trusts the folder if the agent asks.
func (s *realSession) rest() store.Row {
	s.t.Helper()
	s.roost("wait", s.id, "--timeout", (3 * patience).String())
	row := s.row(s.id)
	if !matches(`(?i)trust`, row.Question) {
		return row
	}
	s.roost("answer", s.id, fmt.Sprint(s.choice(row, `(?i)^(yes, |trust folder|trust and|continue)`)))
	return s.rest()
}

// arrived checks, with no wait, that the model was sent text once.
func (s *realSession) arrived(text string) modelRequest {
	s.t.Helper()
	turns := modelTurns(s.t, text)
	if len(turns) != 1 {
		s.t.Fatalf("%.80q reached the model %d times, want once", text, len(turns))
	}
	return turns[0]
}

// say sends a reply, waits for its turn to end, and checks that it arrived once and whole.
func (s *realSession) say(text string) modelRequest {
	s.t.Helper()
	s.roost("send", s.id, text)
	if row := s.rest(); row.State != signals.Done || row.Queued+row.Unconfirmed > 0 {
		s.t.Fatalf("after %.80q the row is %+v", text, row)
	}
	return s.arrived(text)
}

// recall checks that the session's conversation began with first.
func (s *realSession) recall(which, first string) modelRequest {
	s.t.Helper()
	turn := s.say(s.text("RECALL " + which))
	s.awaitScreen(s.id, `(?s)RECALL `+which+` .*Your first message was: `+s.text(first))
	return turn
}

// stall begins a turn in which the model is silent.
func (s *realSession) stall() {
	s.t.Helper()
	s.roost("send", s.id, s.text("STALL"))
	s.awaitTurns(s.text("STALL"), 1)
}

func (s *realSession) awaitTurns(text string, n int) {
	s.t.Helper()
	for range 3 {
		if eventually(func() bool { return len(modelTurns(s.t, text)) >= n }) {
			return
		}
	}
	s.t.Fatalf("%q never reached the model", text)
}

func (s *realSession) replies() {
	s.start()
	var texts []string
	for i := range 20 {
		text := s.text(fmt.Sprintf("reply %02d", i))
		switch i {
		case 5:
			text += "\nsecond line, <é> 日本語\n\n  fourth line"
		case 10:
			text += "\n" + strings.Repeat("forty bytes of a long reply, line after\n", 500) + "its last line"
		}
		texts = append(texts, text)
		s.say(text)
	}
	for _, text := range texts {
		s.arrived(text)
	}
}

// burst sends replies back to back, the first while the agent starts again. An agent
// may join those that wait for its turn into one message.
func (s *realSession) burst() {
	s.launch("--size", "120x150", s.text("first"))
	s.roost("stop", s.id)
	var texts []string
	for i := range 8 {
		texts = append(texts, s.text(fmt.Sprintf("reply %d", i)))
		s.roost("send", s.id, texts[i])
	}
	s.awaitTurns(texts[len(texts)-1], 1)
	if row := s.rest(); row.Queued+row.Unconfirmed > 0 {
		s.t.Fatalf("replies are left: %+v", row)
	}
	var all string
	for _, turn := range modelTurns(s.t, s.tag) {
		all += turn.Text + "\n"
	}
	rest := all
	for _, text := range texts {
		// Of two messages in one request, the log has only the last.
		if !strings.Contains(all, text) && strings.Count(s.roost("screen", s.id), text) == 1 {
			continue
		}
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found || strings.Count(all, text) != 1 || strings.Contains(all, "endreply") {
			s.t.Fatalf("%q did not arrive once, in order and apart:\n%s", text, all)
		}
	}
}

func (s *realSession) approval() {
	if !s.asks {
		s.t.Skip("it never asks")
	}
	s.start()
	s.roost("send", s.id, s.text("TOOL"))
	row := s.rest()
	n := s.choice(row, `^(Yes|Allow once)`)
	held := s.text("1 more thing")
	if out := s.roost("send", s.id, held); out != "queued: a menu is showing" {
		s.t.Fatalf("send printed %q", out)
	}
	list := s.open()
	list.await(`Needs input`)
	list.press(" ")
	list.await(fmt.Sprintf(`%d\W+%.3s`, n, row.Choices[n-1]))
	if made, _ := filepath.Glob(s.path("made-*")); len(made)+len(modelTurns(s.t, held)) > 0 || s.row(s.id).Dialog != row.Dialog {
		s.t.Fatal("the held reply answered the menu")
	}
	list.press(fmt.Sprint(n))
	list.press("\r")
	s.awaitScreen(s.id, `You said: `+held)
	s.rest()
	if made, _ := filepath.Glob(s.path("made-*")); len(made) != 1 {
		s.t.Fatalf("the approved step made %q", made)
	}
	s.arrived(held)
}

func (s *realSession) keys() {
	s.start()
	s.stall()
	s.roost("interrupt", s.id)
	s.roost("send", "--clear", s.id, s.text("instead"))
	s.awaitTurns(s.text("instead"), 1)
	if turn := s.arrived(s.text("instead")); strings.Contains(turn.Text, "endinstead") {
		s.t.Fatalf("the reply was glued to the prompt: %q", turn.Text)
	}
	s.rest()
	s.roost("keys", s.id, "C-z")
	s.roost("send", "--clear", s.id, s.text("awake")) // to some, the key is Undo
	s.rest()
	s.arrived(s.text("awake"))
}

func (s *realSession) pair() {
	other := &realSession{world: s.world, realAgent: s.realAgent, tag: s.tag + "2"}
	s.t.Cleanup(other.explain)
	s.start()
	other.start()
	s.roost("stop", s.id, other.id)
	s.recall("one", "first")
	s.roost("stop", s.id)
	other.recall("two", "first")

	// With its files gone, a resume fails, and starts no blank conversation.
	s.roost("stop", other.id)
	for _, dir := range []string{".claude/projects", ".codex/sessions", ".local/share/opencode", ".gemini/tmp", ".pi/agent/sessions", ".qwen/projects", ".copilot/session-state"} {
		check(s.t, os.RemoveAll(filepath.Join(os.Getenv("HOME"), dir)))
	}
	s.try("", "send", s.id, s.text("too late"))
	row := s.rest()
	if row.Alive || row.Problem == "" || row.Queued != 1 || len(modelTurns(s.t, s.text("too late"))) > 0 {
		s.t.Fatalf("with no conversation the row is %+v", row)
	}
	s.t.Logf("the row says %q and %q", row.Text, row.Problem)
}

func (s *realSession) crash() {
	const nudge = "Continue where you left off."
	s.start()
	before := len(modelTurns(s.t, nudge))
	s.stall()
	s.kill(s.awaitState(s.id, signals.Working).PID)
	s.awaitTurns(nudge, before+1)
	s.rest()
	s.recall("killed", "first")

	// Its host goes too, so that nothing is learned from how it ends.
	row := s.row(s.id)
	s.kill(row.HostPID)
	s.recall("lost", "first")
	if turns := len(modelTurns(s.t, nudge)) - before; turns != 1 {
		s.t.Fatalf("it was told to continue %d times", turns)
	}
}

func (s *realSession) switches() {
	s.start()
	s.roost("send", s.id, s.fresh)
	s.rest()
	s.say(s.text("second"))
	s.kill(s.row(s.id).PID)
	s.awaitRow(s.id, func(r store.Row) bool { return !r.Alive })
	s.recall("cleared", "second")

	s.roost("model", s.id, s.model)
	if turn := s.recall("switched", "second"); !strings.HasSuffix(s.model, turn.Model) {
		s.t.Fatalf("the model was %q, want %q", turn.Model, s.model)
	}
}

// reopen goes back to an earlier conversation from inside the agent.
func (s *realSession) reopen() {
	s.start()
	s.roost("send", s.id, s.fresh)
	s.rest()
	s.say(s.text("second"))
	s.roost("send", s.id, "/resume")
	s.awaitScreen(s.id, s.picker)
	s.roost("keys", s.id, "Down")
	if s.profile == "gemini" { // it takes an Enter that comes with another key for a line break
		s.awaitScreen(s.id, `❯ #2`)
	}
	s.roost("keys", s.id, "Enter")
	s.awaitScreen(s.id, "You said: "+s.text("first"))
	// The row follows the screen, and wait would return at the picker that has just closed.
	s.awaitRow(s.id, func(r store.Row) bool { return r.State != signals.NeedsInput })
	s.say(s.text("back"))
	s.roost("stop", s.id)
	s.recall("reopened", "first")
}

// nests has the model's one command, touch, run a second agent that inherits the first one's environment.
func (s *realSession) nests() {
	script := "#!/bin/sh\n"
	for _, entry := range os.Environ() { // some agents keep the scripted model's settings from their commands
		script += "export '" + entry + "'\n"
	}
	s.write("bin/touch", fmt.Sprintf("%sexec %s '%s' </dev/null\n", script, s.nested, s.text("inner")))
	path := "PATH=" + s.path("bin") + ":" + os.Getenv("PATH")
	s.env = append(s.env, path)
	login := filepath.Join(os.Getenv("HOME"), ".bash_profile") // Codex runs a login shell, which resets PATH
	check(s.t, os.WriteFile(login, []byte(path+"\n"), 0o600))
	defer os.Remove(login)
	s.start()
	s.roost("send", s.id, s.text("TOOL"))
	if row := s.rest(); s.asks {
		s.roost("answer", s.id, fmt.Sprint(s.choice(row, `^(Yes|Allow once)`)))
	}
	s.awaitTurns(s.text("inner"), 1)
	s.rest()
	s.roost("stop", s.id)
	s.recall("outer", "first")
}

// unused stops a session that never had a turn, and so has no conversation to reopen.
func (s *realSession) unused() {
	s.launch()
	s.roost("stop", s.id)
	s.say(s.text("first"))
	s.roost("stop", s.id)
	s.recall("again", "first")
}
