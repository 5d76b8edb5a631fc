package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"roost/session/host"
	"roost/session/store"
	"roost/signals"
)

// talker keeps each conversation in chats/ID, written from its first turn, and each start's argv in starts.
// Its turn lasts for as long as there is a file named busy, and it crashes in one if there is a file named crash.
const talker = `#!/bin/sh
echo "$*" >>starts
[ -e broken ] && { echo "error: bad flag"; exit 2; }
tell() { [ -z "$ROOST_BINARY" ] || sh -c '"$ROOST_BINARY" session-hook "$@" || true' sh "$@"; }
id=$2
[ "$1" = --open ] && [ ! -e "chats/$id" ] && { echo "error: no conversation $id"; exit 1; }
[ -e loading ] && { printf '> '; while [ -e loading ]; do sleep 0.05; done; echo; }
[ -e "chats/$id" ] && tell "$id" || tell --new "$id"
[ "$1" = --nested ] && { echo "{\"session_id\": \"$id\"}" | tell; exit; }
while printf '> ' && read -r line; do
	case $line in
	/clear) id=cleared-$$; tell --new "$id" ;;
	/open*) id=${line#* }; tell "$id" ;;
	/title*) id=${line#* }; printf '\033]0;topic #%.6s\007' "$id" ;;
	/nest) "$0" --nested nested ;;
	/exit) exit ;;
	*)	mkdir -p chats; echo "$line" >>"chats/$id"; tell "$id"
		printf 'thinking'; sleep 0.2
		while [ -e busy ]; do [ -e crash ] && exit 3; sleep 0.05; done
		printf '\r\033[K' ;;
	esac
	echo "in $id"
done
`

// talkerProfile is a profile for talker. Later keys in more replace the earlier.
func talkerProfile(more string) string {
	return `"agentProfiles": {
		"base": {"command": ["./talker", "--new", "{conversation}"], "task": "type", "args": ["--flag"], "model": ["--model", "{model}"],
			"resume": ["./talker", "--open", "{conversation}", "--model", "{model}"], "conversation": {"env": {"HOOKED": "1"}},
			"prompt": "^> ?(?![^])", "working": "^thinking(?![^])", "settleMs": 2000},
		"talker": {"extends": "base", ` + more + `}}`
}

func talkerWorld(t *testing.T, settings, more string) *world {
	w := newWorld(t, "{"+settings+talkerProfile(more)+"}")
	w.write("talker", talker)
	return w
}

// talk starts a talker named name, and returns its row once it has had a first turn.
func (w *world) talk(name string, flags ...string) store.Row {
	w.t.Helper()
	w.roost(slices.Concat([]string{"run", "--profile", "talker", "--name", name}, flags)...)
	return w.exchange(name, "hello "+name)
}

func (w *world) exchange(name, text string) store.Row {
	w.t.Helper()
	w.roost("send", name, text)
	return w.awaitRow(name, func(r store.Row) bool { return r.Alive && r.Queued == 0 && r.State == signals.Done })
}

// busy leaves the session in a turn, and returns its row.
func (w *world) busy(name string) store.Row {
	w.t.Helper()
	w.write("busy", "")
	w.roost("send", name, "work")
	return w.awaitRow(name, func(r store.Row) bool { return r.Turn && r.Reason == signals.ReasonWorking && r.Queued == 0 })
}

func (w *world) remove(names ...string) {
	for _, name := range names {
		check(w.t, os.RemoveAll(w.path(name)))
	}
}

func (w *world) awaitEnd(name string) store.Row {
	w.t.Helper()
	return w.awaitRow(name, func(r store.Row) bool { return !r.Alive })
}

// loseHost kills the session's host, once the disk has its row.
func (w *world) loseHost(row store.Row) {
	w.t.Helper()
	s := store.Home{Dir: w.home}.Session(row.ID)
	if !eventually(func() bool { stored, _ := s.Row(); return stored.Turn == row.Turn && stored.Queued == 0 }) {
		w.t.Fatal("the row was never stored")
	}
	w.kill(row.HostPID)
}

func (w *world) wantStarts(want ...string) {
	w.t.Helper()
	w.awaitFile("starts", strings.Join(want, "\n")+"\n")
}

func (w *world) countStarts() int { return strings.Count(w.read("starts"), "\n") }

func TestEachSessionResumesItsOwnCurrentConversation(t *testing.T) {
	w := talkerWorld(t, "", "")
	a, b := w.talk("a", "--model", "big"), w.talk("b")
	w.exchange("a", "/nest")
	w.exchange("b", "/clear")
	cleared := w.exchange("b", "after the clear").Conversation
	w.kill(a.PID)
	w.kill(b.HostPID)
	w.awaitEnd("a")

	elsewhere := *w
	elsewhere.dir = w.home
	elsewhere.exchange("a", "again a")
	elsewhere.exchange("b", "again b")
	w.awaitFile("chats/"+a.UUID, "hello a\nagain a\n")
	w.awaitFile("chats/"+cleared, "after the clear\nagain b\n")

	w.exchange("b", "/open "+b.UUID) // with no turn in it
	w.roost("stop", "b")
	w.exchange("b", "back")
	w.awaitFile("chats/"+b.UUID, "hello b\nback\n")
	w.wantStarts("--new "+a.UUID+" --flag --model big", "--new "+b.UUID+" --flag", "--nested nested",
		"--open "+a.UUID+" --model big --flag", "--open "+cleared+" --flag", "--open "+b.UUID+" --flag")
}

func TestAConversationWithNoTurnStartsAfresh(t *testing.T) {
	w := talkerWorld(t, "", "")
	w.roost("run", "--profile", "talker", "--name", "s", "--model", "big")
	w.awaitState("s", signals.Ready)
	w.roost("stop", "s")
	first := w.exchange("s", "one").Conversation
	w.exchange("s", "/clear")
	w.roost("stop", "s")
	row := w.exchange("s", "two")
	w.wantStarts("--new "+row.UUID+" --flag --model big", "--new "+first+" --flag --model big", "--new "+row.Conversation+" --flag --model big")
	w.awaitFile("chats/"+row.Conversation, "two\n")
}

func TestAUsersOwnResumeIsAlwaysUsed(t *testing.T) {
	w := talkerWorld(t, "", `"command": ["./talker", "--new", "x"], "resume": ["./talker", "--again", "x"]`)
	w.roost("run", "--profile", "talker", "--name", "s")
	w.awaitState("s", signals.Ready)
	w.roost("stop", "s")
	w.exchange("s", "one")
	w.wantStarts("--new x --flag", "--again x --flag")
}

func TestAConversationThatIsGoneIsAnError(t *testing.T) {
	w := talkerWorld(t, "", "")
	id := w.talk("s").Conversation
	w.roost("stop", "s")
	w.remove("chats")
	w.roost("send", "s", "are you there")
	row := w.awaitEnd("s")
	if row.State != signals.Failed || row.Text != "error: no conversation "+id || row.Problem != "it ended before this was typed: are you there" || w.countStarts() != 2 {
		t.Fatalf("after %d starts: %+v", w.countStarts(), row)
	}
	w.write("chats/"+id, "put back\n")
	w.roost("resume", "s")
	w.awaitFile("chats/"+id, "put back\nare you there\n")
}

func TestATitleNamesTheConversationAndItsFileCompletesIt(t *testing.T) {
	w := talkerWorld(t, "", `"command": ["./talker", "--new", "x"], "resume": ["./talker", "--open", "{conversation}"], "conversation": {"title": " #(?<text>\\w+)$", "stored": ["$UNSET/{conversation}*", "$HOME/chats/{conversation}*"]}`)
	w.roost("run", "--profile", "talker", "--name", "s")
	w.exchange("s", "/title abcdef123")
	if row := w.exchange("s", "one"); row.Text != "topic" {
		t.Errorf("the row's text is %q", row.Text)
	}
	w.roost("stop", "s")
	w.exchange("s", "two")
	w.awaitFile("chats/abcdef123", "one\ntwo\n")

	w.roost("stop", "s")
	w.remove("chats")
	w.fails("conversation, abcdef123, is gone", "resume", "s")
	if row := w.row("s"); !strings.Contains(row.Problem, "is gone") || w.countStarts() != 2 {
		t.Fatalf("after %d starts: %+v", w.countStarts(), row)
	}
}

func TestAReplyWaitsUntilTheAgentConfirmsItsConversation(t *testing.T) {
	w := talkerWorld(t, "", `"conversation": {"env": {"HOOKED": "1"}, "confirms": true}`)
	chat := "chats/" + w.talk("s").UUID
	w.roost("stop", "s")
	w.write("loading", "")
	w.roost("send", "s", "early")
	if row := w.awaitRow("s", func(r store.Row) bool { return r.Alive && r.Reason == signals.ReasonPrompt }); row.Held != store.HeldStarting || row.Queued != 1 {
		t.Fatalf("%+v", row)
	}
	w.remove("loading")
	w.awaitFile(chat, "hello s\nearly\n")
}

func TestAConversationThatWasNeverNamedIsNotReplaced(t *testing.T) {
	w := talkerWorld(t, "", `"command": ["./talker", "--new", "x"], "resume": ["./talker", "--open", "{conversation}"], "conversation": {}`)
	w.talk("s")
	w.roost("stop", "s")
	w.fails("never told which conversation", "send", "s", "kept")
	if row := w.row("s"); !strings.Contains(row.Problem, "never told") || row.Queued != 1 || w.countStarts() != 1 {
		t.Fatalf("after %d starts: %+v", w.countStarts(), row)
	}
}

func TestADamagedRecordKeepsItsConversation(t *testing.T) {
	w := talkerWorld(t, "", "")
	row := w.talk("s")
	w.roost("stop", "s")
	check(t, os.Truncate(store.Home{Dir: w.home}.Session(row.ID).Path("record.json"), 20))
	w.exchange("s", "again")
	w.awaitFile("chats/"+row.UUID, "hello s\nagain\n")
}

func TestAnAgentThatExitsFirstLeavesItsReplyOnTheRow(t *testing.T) {
	w := talkerWorld(t, "", "")
	w.talk("s")
	w.roost("send", "s", "/exit")
	w.awaitEnd("s")
	w.write("broken", "")
	w.roost("send", "s", "do this next")
	if row := w.awaitEnd("s"); row.Problem != "it ended before this was typed: do this next" || row.Queued != 1 || row.Text != "error: bad flag" {
		t.Fatalf("%+v", row)
	}
}

func TestAResumeUsesTheProfileAsNowConfiguredElseAsStored(t *testing.T) {
	w := talkerWorld(t, "", "")
	id := w.talk("s").Conversation
	for _, settings := range []string{"{" + talkerProfile(`"args": ["--edited"]`) + "}", "{}"} {
		w.roost("stop", "s")
		w.settings(settings)
		w.exchange("s", "again")
	}
	w.wantStarts("--new "+id+" --flag", "--open "+id+" --edited", "--open "+id+" --edited")
}

func TestAutoResumeBySettingAndCause(t *testing.T) {
	for _, c := range []struct {
		setting, cause string
		restarts       bool
	}{
		{"interrupted", "crash", true}, {"crash", "crash", true}, {"off", "crash", false},
		{"interrupted", "host", true}, {"crash", "host", false}, {"off", "host", false},
	} {
		t.Run(c.setting+"/"+c.cause, func(t *testing.T) {
			w := talkerWorld(t, fmt.Sprintf(`"autoResume": %q,`, c.setting), "")
			chat, cutOff := "chats/"+w.talk("busy").UUID, "hello busy\nwork\n"
			idle := w.talk("idle")
			row := w.busy("busy")
			if c.cause == "crash" {
				w.kill(row.PID)
				w.kill(idle.PID)
				w.remove("busy")
			} else {
				w.loseHost(row)
				w.loseHost(idle)
				w.remove("busy")
				w.open().await(`idle`)
			}
			if !c.restarts {
				if row := w.awaitEnd("busy"); row.State != signals.Failed || w.read(chat) != cutOff {
					t.Fatalf("%+v", row)
				}
				// Asking overrides the setting, for a lost host.
				if resumed := w.roost("resume", "--interrupted"); (resumed != "") != (c.cause == "host") {
					t.Fatalf("resume --interrupted printed %q", resumed)
				}
			}
			if c.restarts || c.cause == "host" {
				w.awaitFile(chat, cutOff+host.ContinueText+"\n")
				w.awaitState("busy", signals.Done)
			}
			if w.awaitEnd("idle"); w.read("chats/"+idle.UUID) != "hello idle\n" {
				t.Fatal("the idle session was told to continue")
			}
		})
	}
}

func TestAutoResumeGivesUpAfterItsBudgetUntilAReply(t *testing.T) {
	w := talkerWorld(t, "", "")
	chat := "chats/" + w.talk("s").UUID
	w.write("crash", "")
	w.write("busy", "")
	w.roost("send", "s", "work")
	nudges := strings.Repeat(host.ContinueText+"\n", host.MaxRestarts)
	w.roost("wait", "s", "--for", "failed", "--timeout", (3 * patience).String())
	if w.awaitEnd("s"); w.read(chat) != "hello s\nwork\n"+nudges {
		t.Fatalf("the conversation is %q", w.read(chat))
	}
	w.remove("crash", "busy")
	w.exchange("s", "again")
	w.kill(w.busy("s").PID)
	w.awaitFile(chat, "hello s\nwork\n"+nudges+"again\nwork\n"+host.ContinueText+"\n")
}

// crashUntilLongWait leaves a session in the longest wait for a restart, and returns its conversation's file and text.
func (w *world) crashUntilLongWait() (chat, text string) {
	row := w.talk("s")
	chat, text = "chats/"+row.UUID, "hello s\nwork\n"
	row = w.busy("s")
	for i := range host.MaxRestarts {
		w.kill(row.PID)
		if i == host.MaxRestarts-1 {
			break
		}
		text += host.ContinueText + "\n"
		w.awaitFile(chat, text)
		row = w.awaitRow("s", func(r store.Row) bool { return r.PID != row.PID && r.Reason == signals.ReasonWorking && r.Queued == 0 })
	}
	w.awaitRow("s", func(r store.Row) bool { return r.State == signals.Working && r.Text == "restarting after a crash" })
	w.remove("busy")
	return chat, text
}

func TestStopCancelsARestart(t *testing.T) {
	w := talkerWorld(t, "", "")
	w.crashUntilLongWait()
	w.roost("stop", "s")
	if row := w.row("s"); row.State != signals.Stopped || row.Alive || row.Queued > 0 || w.countStarts() != host.MaxRestarts {
		t.Fatalf("after %d starts: %+v", w.countStarts(), row)
	}
}

func TestAReplyReplacesTheRestartsText(t *testing.T) {
	w := talkerWorld(t, "", "")
	chat, text := w.crashUntilLongWait()
	w.exchange("s", "do this instead")
	w.awaitFile(chat, text+"do this instead\n")
}

func TestAMissingCredentialBlocksAutoResume(t *testing.T) {
	w := talkerWorld(t, "", "")
	launcher := *w
	launcher.env = append(slices.Clone(w.env), "TALKER_API_KEY=made-up")
	chat := "chats/" + launcher.talk("s").UUID
	w.loseHost(w.busy("s"))
	w.remove("busy")
	w.open().await(`TALKER_API_KEY`)
	if _, errs, _ := w.try("", "resume", "--interrupted"); !strings.Contains(errs, "TALKER_API_KEY") || w.row("s").Alive {
		t.Fatalf("resume --interrupted said %q of %+v", errs, w.row("s"))
	}
	launcher.roost("resume", "--interrupted")
	w.awaitFile(chat, "hello s\nwork\n"+host.ContinueText+"\n")
}

func TestCleanupDaysDeletesOnlyOldEndedSessions(t *testing.T) {
	for days, want := range map[int][]string{30: {"pinned", "recent", "running"}, 0: {"old", "pinned", "recent", "running"}} {
		t.Run(fmt.Sprint(days), func(t *testing.T) {
			w := talkerWorld(t, fmt.Sprintf(`"cleanupDays": %d,`, days), "")
			w.talk("running")
			for name, age := range map[string]time.Duration{"old": 31, "pinned": 31, "recent": 29} {
				s := store.Home{Dir: w.home}.Session(w.talk(name).ID)
				w.roost("stop", name)
				row := w.row(name)
				row.ChangedAt, row.Pinned = time.Now().Add(-age*24*time.Hour), name == "pinned"
				check(t, s.SaveRow(row))
			}
			w.loseHost(w.busy("running")) // its restart shows that the list has tidied
			w.open()
			w.awaitRow("running", func(r store.Row) bool { return r.Alive })
			var names []string
			for _, row := range w.rows() {
				names = append(names, row.Name)
			}
			chats, _ := filepath.Glob(w.path("chats/*"))
			if slices.Sort(names); !slices.Equal(names, want) || len(chats) != 4 {
				t.Fatalf("left %q with %d conversations, want %q with 4", names, len(chats), want)
			}
		})
	}
}

func TestAModelSwitchKeepsTheConversationAndCutsNoTurn(t *testing.T) {
	w := talkerWorld(t, "", "")
	id := w.talk("s").UUID
	w.roost("model", "s", "live")
	if row := w.exchange("s", "one"); row.Model != "live" {
		t.Fatalf("%+v", row)
	}
	before := w.busy("s")
	if out := w.roost("model", "s", "later"); !strings.Contains(out, "at rest") {
		t.Errorf("in a turn it printed %q", out)
	}
	if row := w.row("s"); row.PID != before.PID || row.Model != "live" || !row.Turn {
		t.Fatalf("the turn was cut: %+v", row)
	}
	w.remove("busy")
	w.awaitRow("s", func(r store.Row) bool { return r.Model == "later" && r.State == signals.Done })
	w.roost("stop", "s")
	if out := w.roost("model", "s", "kept"); !strings.Contains(out, "next resume") || w.row("s").Alive {
		t.Errorf("stopped, it printed %q", out)
	}
	w.exchange("s", "two")
	open := "--open " + id + " --model "
	w.wantStarts("--new "+id+" --flag", open+"live --flag", open+"later --flag", open+"kept --flag")
	w.awaitFile("chats/"+id, "hello s\none\nwork\ntwo\n")
}

func TestAModelSwitchReachesEachOfAGroup(t *testing.T) {
	w := talkerWorld(t, "", "")
	a, b := w.talk("a", "--group", "team"), w.talk("b", "--group", "team")
	outsider := w.talk("c")
	w.roost("model", "team", "big")
	for _, member := range []store.Row{a, b} {
		if w.exchange(member.ID, "again"); !strings.Contains(w.read("starts"), "--open "+member.UUID+" --model big") {
			t.Errorf("%s did not switch:\n%s", member.Name, w.read("starts"))
		}
	}
	if row := w.row("c"); row.PID != outsider.PID || row.Model != "" {
		t.Errorf("%+v", row)
	}
}
