package e2e

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/term"

	"roost/session/store"
	"roost/signals"
)

const scripted = `{"agentProfiles": {
	"any": {"command": ["true"], "settleMs": 500, "dialog": "Do you want to proceed", "working": "esc to interrupt", "waiting": "Your name"},
	"boxed": {"extends": "any", "inputBox": "^> ?(?<text>.*)$", "clear": "\u0015"},
}}`

const clearScreen = "\x1b[H\x1b[2J"

func TestFiftyRepliesToAFussyAgentLandOnceInOrder(t *testing.T) {
	for _, mode := range []string{"", "paste"} {
		t.Run("mode "+mode, func(t *testing.T) {
			w := newWorld(t, scripted)
			w.roost(strings.Fields("run --name a --profile any -- fussy 3s " + mode)...)
			var want strings.Builder
			for n := range store.MaxReplies {
				text := fmt.Sprintf("reply %d é", n)
				if n%7 == 3 {
					text += "\nwith\n\nmore lines"
				} else if n == 20 {
					text = strings.Repeat("twenty kB ", 2000) + "."
				}
				if _, errs, status := w.try(text, "send", "a", "-"); status != 0 {
					t.Fatal(errs)
				}
				want.WriteString(strconv.Quote(text) + "\n")
			}
			w.roost("wait", "a")
			if got := w.read("messages"); got != want.String() {
				t.Errorf("the agent got:\n%.3000s", got)
			}
		})
	}
}

func TestAReplyNeverAnswersAMenu(t *testing.T) {
	w := newWorld(t, scripted)
	w.keylog("a", "--profile", "any")
	w.say("a", clearScreen+"Do you want to proceed?\r\n❯ 1. Yes\r\n  2. No\r\n")
	w.awaitState("a", signals.NeedsInput)
	if out := w.roost("send", "a", "1 more thing"); out != "queued: a menu is showing" {
		t.Fatal(out)
	}
	if row := w.row("a"); row.Queued != 1 || row.Held == "" || w.roost("wait", "a") != "needs-input" || w.read("a.keys") != "" {
		t.Fatalf("the agent read %q; row %+v", w.read("a.keys"), row)
	}
	w.say("a", clearScreen+"done\r\n")
	w.awaitFile("a.keys", "1 more thing\r")
}

func TestAMenuThatComesUpWhileTypingGetsNoEnter(t *testing.T) {
	w := newWorld(t, scripted)
	w.write("agent", `stty raw -echo; echo up; head -c 5 >text; printf 'Do you want to proceed?\r\n> 1. Yes\r\n  2. No\r\n'; cat >keys`)
	w.roost("run", "--name", "a", "--profile", "any", "--", "sh", "agent")
	w.roost("wait", "a")
	if out := w.roost("send", "a", "hello"); out != "queued: a menu is showing" {
		t.Fatal(out)
	}
	w.roost("stop", "a")
	if row := w.row("a"); w.read("keys") != "" || row.Unconfirmed != 1 {
		t.Errorf("the menu read %q; row %+v", w.read("keys"), row)
	}
}

func TestATextQuestionTakesAReplyAtOnce(t *testing.T) {
	w := newWorld(t, scripted)
	w.roost("run", "--name", "a", "--profile", "any", "--", "sh", "-c", `printf 'Your name? '; read name; echo "hello $name"`)
	if row := w.awaitState("a", signals.NeedsInput); row.Question != "Your name?" {
		t.Fatalf("%+v", row)
	}
	if out := w.roost("send", "a", "\x1b\x03Ada\r\n"); out != "submitted" {
		t.Fatal(out)
	}
	w.awaitScreen("a", "hello Ada$")
}

func TestAJobAsksAndItsPasswordStaysOutOfTheLog(t *testing.T) {
	w := newWorld(t, "")
	w.roost("run", "--name", "a", "--", "sh", "-c",
		`printf 'Go on? [y/N] '; read go; stty -echo; printf 'Password: '; read word; stty echo; echo; echo "$go $word" > heard; read more`)
	w.awaitRow("a", func(r store.Row) bool { return r.State == signals.NeedsInput && len(r.Choices) == 2 })
	w.roost("answer", "a", "1")
	w.awaitRow("a", func(r store.Row) bool { return r.Question == "Password:" })
	w.roost("send", "a", "hunter2")
	w.awaitFile("heard", "y hunter2\n")
	w.awaitState("a", signals.Working)
	w.roost("send", "a", "no secret")
	w.awaitState("a", signals.Done)
	if log := w.roost("log", "a") + w.roost("log"); strings.Contains(log, "hunter2") || !strings.Contains(log, "reply: no secret") {
		t.Error(log)
	}
}

func TestAReplyIsNeverGluedToADraft(t *testing.T) {
	w := newWorld(t, scripted)
	w.keylog("a", "--profile", "boxed")
	w.say("a", clearScreen+"> an interrupt put this back")
	w.roost("wait", "a")
	if out := w.roost("send", "a", "next"); out != "queued: its input box holds a draft" || !w.row("a").Draft {
		t.Fatal(out)
	}
	clearing := w.command("replies", "a", "--clear")
	check(t, clearing.Start())
	for _, step := range []struct{ keys, box string }{{``, "> "}, {`next`, "> next"}, {`next\r`, "> "}} {
		if !eventually(func() bool { return matches(`\A\x15+`+step.keys+`\z`, w.read("a.keys")) }) {
			t.Fatalf("the agent read %q", w.read("a.keys"))
		}
		w.say("a", clearScreen+step.box)
	}
	check(t, clearing.Wait())
}

func init() {
	// boxer has an input box that Ctrl+U empties, and appends each message to the file "messages".
	agents["boxer"] = func([]string) {
		_, _ = term.MakeRaw(0)
		for box, keys := "", bufio.NewReader(os.Stdin); ; {
			fmt.Print("\r\x1b[K> " + box)
			switch c, err := keys.ReadByte(); {
			case err != nil:
				return
			case c == '\r':
				appendTo("messages", []byte(box+"\n"))
				box = ""
			case c == 0x15:
				box = ""
			default:
				box += string(c)
			}
		}
	}
}

func TestClearingADraftNeverErasesTheReplyThatWaitedForIt(t *testing.T) {
	w := newWorld(t, scripted)
	w.roost("run", "--name", "a", "--profile", "boxed", "--", "boxer")
	w.awaitScreen("a", "^>")
	var want string
	for i := range 5 {
		w.roost("keys", "a", "unsent")
		w.awaitScreen("a", "> unsent")
		reply := fmt.Sprint("reply ", i)
		w.roost("send", "a", reply)
		var clearing sync.WaitGroup
		for range 4 { // an impatient user
			clearing.Go(func() { w.try("", "replies", "a", "--clear") })
			time.Sleep(40 * time.Millisecond)
		}
		clearing.Wait()
		want += reply + "\n"
		w.awaitFile("messages", want)
		w.awaitRow("a", func(r store.Row) bool { return r.Queued == 0 })
	}
}

func TestAChangedDialogIsNotAnswered(t *testing.T) {
	w := newWorld(t, scripted)
	w.keylog("a", "--profile", "any")
	menu := func(command string) store.Row {
		w.say("a", clearScreen+"Do you want to proceed with "+command+"?\r\n❯ 1. Yes\r\n  2. No\r\n")
		return w.awaitRow("a", func(r store.Row) bool { return strings.Contains(r.Question, command) })
	}
	w.fails("no menu is showing", "answer", "a", "1")
	seen := menu("ls")
	menu("rm")
	w.fails("has changed", "answer", "a", "1", "--dialog", seen.Dialog)
	w.fails("3", "answer", "a", "3")
	if keys := w.read("a.keys"); keys != "" {
		t.Fatalf("the agent read %q", keys)
	}
}

func TestRepliesWaitForTheTurnAndForAPerson(t *testing.T) {
	w := newWorld(t, scripted)
	w.keylog("a", "--profile", "any")
	w.say("a", "esc to interrupt")
	w.awaitRow("a", func(r store.Row) bool { return r.Reason == signals.ReasonWorking })
	for _, text := range []string{"one", "two", "three"} {
		if out := w.roost("send", "a", text, "--after-turn"); out != "queued: waiting for the turn to end" {
			t.Fatal(out)
		}
	}
	w.roost("replies", "a", "--cancel", "1")
	w.roost("replies", "a", "--edit", "2", "second")
	term := w.attachToA()
	w.say("a", clearScreen)
	w.awaitRow("a", func(r store.Row) bool { return r.State.AtRest() && r.Held == "someone is attached" })
	term.press(ctrlBracket)
	w.awaitFile("a.keys", "second\rthree\r")
}

func TestRepliesSurviveTheirHostAndAreNeverTypedTwice(t *testing.T) {
	w := newWorld(t, scripted)
	w.keylog("a", "--profile", "any")
	w.roost("wait", "a")
	row := w.row("a")
	check(t, syscall.Kill(row.PID, syscall.SIGSTOP))
	if out := w.roost("send", "a", "in doubt"); out != "queued: the agent is not reading its input" {
		t.Fatal(out)
	}
	w.roost("send", "a", "safe")
	w.kill(row.HostPID)
	w.roost("resume", "a")
	if !eventually(func() bool { return strings.HasSuffix(w.read("a.keys"), "safe\r") }) || strings.Count(w.read("a.keys"), "in doubt") > 1 {
		t.Errorf("the agent read %q", w.read("a.keys"))
	}
	if out := w.roost("replies", "a"); !matches(`^1 +unconfirmed +in doubt$`, out) {
		t.Error(out)
	}
}

func TestALongLineIsNotCutForALineReader(t *testing.T) {
	w := newWorld(t, scripted)
	w.roost("run", "--name", "a", "--profile", "any", "--", "sh", "-c", "cat >got")
	text := strings.Repeat("0123456789", 3000) + "\nand a second line"
	w.try(text, "send", "a", "-")
	w.awaitFile("got", text+"\n")
}

func TestALaterLineNeverAnswersTheMenuOfAnEarlierOne(t *testing.T) {
	w := newWorld(t, scripted)
	w.write("agent", `read a; printf 'Do you want to proceed?\n1. Yes\n2. No\n'; read b; printf '\033[H\033[2J'; read c; echo "$a $b $c" >got`)
	w.roost("run", "--name", "a", "--profile", "any", "--", "sh", "agent")
	w.roost("send", "a", "go\n1")
	w.awaitRow("a", func(r store.Row) bool { return r.Held == "a menu is showing" })
	w.roost("answer", "a", "2")
	w.awaitFile("got", "go 2 1\n")
}

func TestRepliesPastALimitAreRefused(t *testing.T) {
	w := newWorld(t, scripted)
	w.keylog("a", "--profile", "any")
	w.attachToA()
	if _, errs, status := w.try(strings.Repeat("x", store.MaxText+1), "send", "a", "-"); status != 1 || !strings.Contains(errs, "1 MiB") {
		t.Errorf("status %d: %s", status, errs)
	}
	w.fails("empty", "send", "a", " \x07")
	for range store.MaxReplies {
		w.roost("send", "a", "more")
	}
	w.fails("50 replies", "send", "a", "more")
}
