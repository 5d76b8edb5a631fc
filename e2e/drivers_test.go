package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"roost/session"
	"roost/session/driver"
	"roost/session/store"
	"roost/signals"
)

var peerModes = map[string]string{"claude": "claude-stream", "codex": "codex-server", "acp": "acp"}

// peerWorld returns a world whose profile "peer" is a scripted driven agent.
func peerWorld(t *testing.T, dialect, variant string) *world {
	return newWorld(t, fmt.Sprintf(`{"autoResume": "off", "agentProfiles": {"peer": {"mode": %q, "command": ["peer", %q, %q], "login": "peer login",
		"native": ["sh", "-c", "echo own interface on $0; read line", "{conversation}"]}}}`, peerModes[dialect], dialect, variant))
}

// eachPeer runs a test against each protocol, on a session that has had its first turn.
func eachPeer(t *testing.T, test func(w *world, id, dialect string)) {
	t.Parallel()
	for dialect := range peerModes {
		t.Run(dialect, func(t *testing.T) {
			w := peerWorld(t, dialect, "")
			test(w, w.startPeer(), dialect)
		})
	}
}

func (w *world) startPeer() string {
	id := w.roost("run", "--profile", "peer", "first")
	if state := w.roost("wait", id); state != "done" {
		w.t.Fatalf("after its task it is %s:\n%s", state, w.roost("log", id))
	}
	return id
}

// peerHeard fails unless the peer's log comes to match pattern.
func (w *world) peerHeard(pattern string) {
	w.t.Helper()
	if !eventually(func() bool { return matches(pattern, w.read("peer.log")) }) {
		w.t.Fatalf("the agent never read %q:\n%s", pattern, w.read("peer.log"))
	}
}

func TestDrivenApprovalsWaitForAPerson(t *testing.T) {
	want := map[string][]string{
		"claude": {`"behavior":"allow","updatedInput":\{[^}]*\}\}`, `"updatedPermissions":\[\{"destination":"session","rules":\[\],"type":"addRules"\}\]`, `"behavior":"deny"`},
		"codex":  {`"accept"`, `"acceptForSession"`, `"decline"`},
		"acp":    {`"optionId":"once"`, `"optionId":"ever"`, `"optionId":"no"`},
	}
	eachPeer(t, func(w *world, id, dialect string) {
		seen := map[string]bool{}
		for i, decision := range want[dialect] {
			row := w.turn(id, "TOOL", signals.NeedsInput)
			if !matches(`^touch .*hidden.* made$`, row.Subject) || len(row.Choices) != 3 || seen[row.Dialog] {
				w.t.Fatalf("the row must have the whole command, three choices and a new fingerprint: %+v", row)
			}
			seen[row.Dialog] = true
			w.fails("no choice 4", "answer", id, "4")
			if sent := w.roost("send", id, "1"); !strings.HasPrefix(sent, "queued") || matches(decision, w.read("peer.log")) {
				w.t.Fatalf("a reply at an approval was %s:\n%s", sent, w.read("peer.log"))
			}
			w.roost("answer", id, fmt.Sprint(i+1))
			w.peerHeard(decision)
			w.roost("wait", id, "--for", "done")
		}
		if n := strings.Count(w.roost("log", id), "heard by small: 1\n"); n != 3 {
			w.t.Errorf("%d of 3 queued replies arrived", n)
		}
	})
}

func TestDrivenInterruptThenModelThenQueue(t *testing.T) {
	eachPeer(t, func(w *world, id, dialect string) {
		before := w.turn(id, "TOOL", signals.NeedsInput)
		w.roost("interrupt", id)
		w.awaitState(id, signals.Done)
		w.turn(id, "WAIT", signals.Working)
		w.roost("model", id, "large")
		w.roost("send", id, "one")
		w.roost("send", id, "two")
		w.roost("interrupt", id)
		w.awaitScreen(id, `interrupted[\s\S]*heard by large: one[\s\S]*heard by large: two`)
		w.roost("wait", id)
		if sent := w.roost("send", id, "three"); sent != "submitted" || w.row(id).PID != before.PID {
			w.t.Errorf("a reply at rest was %s, to %+v", sent, w.row(id))
		}
		w.roost("wait", id)
		w.roost("model", id, "off")
		w.peerHeard(map[string]string{"claude": `"model":"default"`, "codex": `config/read`, "acp": `"value":"small"`}[dialect])
		if models := w.roost("models", "peer"); !strings.Contains(models, "large") {
			w.t.Errorf("the agent's own model is not in:\n%s", models)
		}
	})
}

func TestDrivenResumeKeepsConversationPermissionsAndUsage(t *testing.T) {
	reopened := map[string]string{
		"claude": `--resume=talk-1 --permission-mode=careful`,
		"codex":  `thread/resume.*"approvalPolicy":"careful".*talk-1`,
		"acp":    `session/load.*talk-1.*\n.*"modeId":"careful"`,
	}
	eachPeer(t, func(w *world, id, dialect string) {
		w.turn(id, "second", signals.Done)
		w.roost("stop", id)
		w.turn(id, "third", signals.Done)
		w.peerHeard(reopened[dialect])
		var report session.UsageReport
		check(w.t, json.Unmarshal([]byte(w.roost("usage", "--json")), &report))
		want := store.Usage{Tokens: store.Tokens{Input: 300}, Cost: map[string]store.Cost{"claude": 3}[dialect]}
		if report.Total != want || len(report.Models) != 1 || report.Models[0].Model != "small" {
			w.t.Errorf("usage is %+v, want %+v", report, want)
		}
		if row := w.roost("show", id, "--json"); strings.Contains(row, `"cost"`) != (want.Cost > 0) || strings.Contains(row, `"context"`) {
			w.t.Errorf("what is unknown must be left out of %s", row)
		}
		if log := w.roost("log", id); strings.Count(log, "› first") != 1 || matches(`replayed|──|context`, log) {
			w.t.Errorf("the log must hold the transcript once, and no more:\n%s", log)
		}
	})
}

func TestADrivenConversationOutlivesItsRecord(t *testing.T) {
	w := peerWorld(t, "claude", "")
	id := w.startPeer()
	w.roost("stop", id)
	check(t, os.Truncate(filepath.Join(w.home, "sessions", id, "record.json"), 20))
	w.roost("resume", id)
	w.peerHeard(`--resume=talk-1`)
	if row := w.awaitState(id, signals.Done); row.ReportedModel != "small" {
		t.Errorf("a resume forgot the model: %+v", row)
	}
}

func TestDriverSurvivesNoiseAndDeath(t *testing.T) {
	eachPeer(t, func(w *world, id, _ string) {
		w.turn(id, "NOISE", signals.Done)
		w.peerHeard(`roost does not know`)
		if log := w.roost("log", id); !strings.Contains(log, strings.Repeat(".", 3000)) || !strings.Contains(log, "survived") || strings.ContainsAny(log, "\x1b\a\u202e") {
			w.t.Errorf("the log is %q", log)
		}
		if row := w.turn(id, "DIE", signals.Failed); row.Alive || *row.ExitCode != 3 || row.Text != "out of memory" {
			w.t.Errorf("after dying in a turn it is %+v", row)
		}
		w.turn(id, "again", signals.Done)
	})
}

func TestDriverEndsAnAgentThatIgnoresAnInterrupt(t *testing.T) {
	w := peerWorld(t, "acp", "")
	id := w.startPeer()
	w.turn(id, "HANG", signals.Working)
	w.roost("interrupt", id)
	if row := w.awaitState(id, signals.Stopped); !strings.Contains(row.Problem, "ignored the interrupt") {
		t.Errorf("the row does not say why: %+v", row)
	}
}

func TestDriverSaysHowToLogIn(t *testing.T) {
	for dialect := range peerModes {
		t.Run(dialect, func(t *testing.T) {
			w := peerWorld(t, dialect, "logged-out")
			if row := w.awaitState(w.roost("run", "--profile", "peer", "task"), signals.Failed); !matches("not logged in.*`peer login`", row.Problem) {
				t.Errorf("the row is %+v", row)
			}
		})
	}
}

func TestRefusedModelHoldsReplies(t *testing.T) {
	w := peerWorld(t, "acp", "")
	id := w.roost("run", "--profile", "peer", "--model", "wrong", "task")
	if row := w.awaitState(id, signals.Failed); row.Queued != 1 || !strings.Contains(row.Text, "no such model") {
		t.Fatalf("the row is %+v", row)
	}
	w.roost("model", id, "large")
	w.awaitScreen(id, "heard by large: task")
	w.roost("wait", id)
	w.fails("no such model", "model", id, "wrong")
}

func TestTranscriptTakesAPersonsKeys(t *testing.T) {
	w := peerWorld(t, "claude", "")
	id := w.startPeer()
	term := w.open("attach", id)
	term.await(`heard by small: first`)
	term.press("half a draft")
	w.turn(id, "from a script", signals.Done)
	term.await(`heard by small: from a script[\s\S]*› half a draft`)
	term.press("\x15WAIT\r")
	term.await(`waiting`)
	term.press("ASK\r")
	term.await(`1 queued`)
	term.press("\x1b")
	term.await(`2\. Blue`)
	term.resize(40, 20)
	term.press("2\r")
	term.await(`Name\?`)
	term.press("Wren\r")
	w.peerHeard(`"answers":\{"Colour\?":"Blue","Name\?":"Wren"\}`)

	w.awaitState(id, signals.Done)
	term.press("1")
	term.await(`^› 1`)
	w.turn(id, "TOOL", signals.NeedsInput)
	term.press("\r")
	term.await(`question changed`)
	if row := w.row(id); row.State != signals.NeedsInput {
		t.Errorf("a digit typed before the approval showed answered it: %+v", row)
	}
}

func TestTakeoverHandsBack(t *testing.T) {
	for way, leave := range map[string]func(*world, *terminal, string){
		"exit":   func(_ *world, term *terminal, _ string) { term.press("\r") },
		"detach": func(_ *world, term *terminal, _ string) { term.press("\x1d") },
		"lost terminal": func(w *world, term *terminal, id string) {
			w.kill(term.cmd.Process.Pid)
			w.awaitState(id, signals.Native)
			w.roost("resume", id)
		},
	} {
		t.Run(way, func(t *testing.T) {
			w := peerWorld(t, "codex", "")
			id := w.startPeer()
			w.turn(id, "TOOL", signals.NeedsInput)
			w.open("attach", "--native", id).await(`waiting for an answer`)
			term := w.open("attach", "--native", "--force", id)
			term.await(`own interface on talk-1`)
			if sent := w.roost("send", id, "meanwhile"); w.roost("wait", id) != "native" || !strings.HasPrefix(sent, "queued") {
				t.Fatalf("in a takeover a reply is %s: %+v", sent, w.row(id))
			}
			leave(w, term, id)
			term.awaitExit()
			w.roost("wait", id, "--for", "done")
			w.turn(id, "later", signals.Done)
			if log := w.read("peer.log"); strings.Count(log, driver.VisitNote) != 1 || !strings.Contains(log, driver.VisitNote+`\n\nmeanwhile`) {
				t.Errorf("the agent must be told once, with the queued reply:\n%s", log)
			}
		})
	}
}

func TestBillingChoosesByEnvironmentAlone(t *testing.T) {
	w := peerWorld(t, "claude", "")
	w.fails("without a key", "run", "--profile", "peer", "--billing", "api")
	w.fails("no way to choose how sh bills", "run", "--billing", "api", "--", "sh")
	w.fails("no kind of billing", "run", "--profile", "peer", "--billing", "free")
	w.env = append(w.env, "ANTHROPIC_API_KEY=k")
	keyWith := func(billing string) string {
		w.write("peer.log", "")
		w.roost("wait", w.roost("run", "--profile", "peer", "--billing", billing))
		_, rest, _ := strings.Cut(w.read("peer.log"), "key=")
		key, _, _ := strings.Cut(rest, "\n")
		return key
	}
	got := []string{keyWith("auto"), keyWith("subscription")}
	w.write(".claude/.credentials.json", "{}")
	got = append(got, keyWith("auto"), keyWith("api"))
	w.env = append(w.env, "ANTHROPIC_BASE_URL=http://gateway.invalid")
	if got := strings.Join(append(got, keyWith("auto")), ","); got != "k,,,k,k" {
		t.Errorf("the keys that the agent got are %q", got)
	}
}

func TestListShowsDrivenSessions(t *testing.T) {
	w := peerWorld(t, "claude", "")
	w.startPeer()
	term := w.open()
	term.resize(120, 30)
	term.await(`peer small +– +100 +\$1\.00`)
	term.press("/usage\r")
	term.await(`total +100 +– +\$1\.00`)
	term.press("\x1b")
	term.await(`peer small`)
	term.press("/profile peer\r/model\r")
	term.await(`large`)
	term.press("large\r/native\r")
	term.await(`own interface on talk-1`)
	term.press("\r")
	term.await(`peer small`)
}

func TestModelsStartsNoAgentUnlessItIsNamed(t *testing.T) {
	w := peerWorld(t, "acp", "")
	if models := w.roost("models"); !strings.Contains(models, "roost models peer") || w.read("peer.log") != "" {
		t.Errorf("it printed:\n%s\nand the agent read:\n%s", models, w.read("peer.log"))
	}
}

func TestAReplyThatADrivenAgentNeverReadIsKept(t *testing.T) {
	eachPeer(t, func(w *world, id, _ string) {
		pid := w.turn(id, "DEAF", signals.Done).PID
		send := w.command("send", id, "never read")
		check(w.t, send.Start())
		w.awaitState(id, signals.Working)
		w.kill(pid)
		_ = send.Wait()
		w.awaitRow(id, func(r store.Row) bool { return !r.Alive && r.Unconfirmed == 1 })
	})
}
