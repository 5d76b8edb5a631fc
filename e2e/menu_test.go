package e2e

import (
	"slices"
	"testing"

	"roost/session/store"
	"roost/signals"
)

const menuProfiles = `{"agentProfiles": {
	"bare": {"command": ["true"], "settleMs": 60000},
	"asks": {"extends": "bare", "dialog": "Proceed\\?"},
	"anchored": {"extends": "bare", "dialog": "Choice:$"},
}}`

// How a scripted menu reads its answer. Each leaves what it read in the file "got".
const (
	readsLine   = `read x; printf %s "$x" >got`
	readsKey    = `head -c 1 >got; sleep 0.3`
	readsEchoed = `head -c 1 >got; cat got; head -c 1 >/dev/null`
	readsArrow  = `head -c 3 >/dev/null; printf '\033[H\033[2J'; sleep 0.05; printf "$moved"; head -c 1 >/dev/null; printf 2 >got; sleep 0.3`
	readsDigit  = `until x=$(head -c 1 | tr -dc 0-9); [ "$x" ]; do printf "$moved"; done; printf $x >got; sleep 0.3`
)

func TestOrdinaryMenusAreAnswered(t *testing.T) {
	const blocked = `\033]7501;state=blocked:kind=permission\007`
	for name, c := range map[string]struct{ profile, menu, moved, reads string }{
		"a line under a pointer":   {"asks", `Proceed?\n❯ 1. Yes\n  2. No\n`, "", readsLine},
		"a line at the question":   {"asks", `[1] Yes\n[2] No\nProceed? `, "", readsLine},
		"colons":                   {"asks", `Proceed?\n1: Yes\n2: No\n`, "", readsLine},
		"dashes":                   {"asks", `Proceed?\n1 - Yes\n2 - No\n`, "", readsLine},
		"one key":                  {"asks", `Proceed?\n1. Yes\n2. No\n`, "", readsKey},
		"a pointer that stays":     {"asks", `Proceed?\n❯ 1. Yes\n  2. No\n`, "", readsDigit},
		"an echo at the question":  {"asks", `1) Yes\n2) No\nProceed? `, "", readsEchoed},
		"an echo ends the pattern": {"anchored", `1) Yes\n2) No\nChoice: `, "", readsEchoed},
		"a star":                   {"asks", `Proceed?\n* 1. Yes\n  2. No\n`, `Proceed?\n  1. Yes\n* 2. No\n`, readsArrow},
		"radio buttons":            {"asks", `Proceed?\n(*) Yes\n( ) No\n`, `Proceed?\n( ) Yes\n(*) No\n`, readsArrow},
		"generic, no numbers":      {"generic", `Proceed?\n❯ Yes\n  No\n`, `Proceed?\n  Yes\n❯ No\n`, readsArrow},
		"generic, no pointer":      {"generic", `Proceed?\n1. Yes\n2. No\nEnter a number: `, "", readsLine},
		"one line":                 {"generic", `Proceed? 1) Yes  2) No `, "", readsKey},
		"buttons":                  {"asks", `Proceed?  \033[7m Yes \033[m  No`, `Proceed?   Yes  \033[7m No \033[m`, readsArrow},
		"inverse alone":            {"asks", `Proceed?\n\033[7mYes\033[m\nNo\n`, `Proceed?\nYes\n\033[7mNo\033[m\n`, readsArrow},
		"a report alone":           {"bare", `Proceed?\n1. Yes\n2. No\n` + blocked, "", readsLine},
	} {
		t.Run(name, func(t *testing.T) {
			answerScript(t, c.profile, c.menu, c.moved, c.reads, "2", "2")
		})
	}
}

// answerScript makes a choice of a scripted menu, which must read want and nothing after it.
func answerScript(t *testing.T, profile, menu, moved, reads, choice, want string) {
	w := newWorld(t, menuProfiles)
	script := `moved='` + moved + `'; printf '` + menu + `'; ` + reads
	if reads != readsLine {
		script = "stty -icanon -echo; " + script
	}
	w.write("agent", script+`; printf '\033]7501;state=clear\007\033[H\033[2Jok\n'; cat >rest`)
	w.roost("run", "--name", "a", "--profile", profile, "--", "sh", "agent")
	w.awaitRow("a", func(r store.Row) bool { return slices.Equal(r.Choices, []string{"Yes", "No"}) })
	w.roost("answer", "a", choice)
	w.awaitFile("got", want)
	w.awaitScreen("a", "^ok")
	w.roost("keys", "a", "end of it", "Enter")
	w.awaitFile("rest", "end of it\n")
}

func TestTheChoiceUnderAFixedPointerIsTyped(t *testing.T) {
	const menu = `Proceed?\n❯ 1. Yes\n  2. No\n`
	for name, redraw := range map[string]string{"still": "", "drawn again at each key": `\033[H` + menu} {
		t.Run(name, func(t *testing.T) { answerScript(t, "asks", menu, redraw, readsDigit, "1", "1") })
	}
}

func TestYesOrNoIsAnswered(t *testing.T) {
	for name, reads := range map[string]string{"a line": readsLine, "one key": readsKey, "an echo": readsEchoed} {
		t.Run(name, func(t *testing.T) { answerScript(t, "generic", `Proceed? [Y/n] `, "", reads, "2", "n") })
	}
}

func TestYesOrNoTakesAReplyToo(t *testing.T) {
	w := newWorld(t, menuProfiles)
	w.roost("run", "--name", "a", "--profile", "generic", "--", "sh", "-c", `printf 'Proceed? (y/n) '; cat >got`)
	w.awaitState("a", signals.NeedsInput)
	if out := w.roost("send", "a", "yes"); out != "submitted" {
		t.Fatal(out)
	}
	w.awaitFile("got", "yes\n")
}

func TestAChoiceThatIsIgnoredIsNoSuccess(t *testing.T) {
	w := newWorld(t, menuProfiles)
	w.keylog("a", "--profile", "asks")
	w.say("a", "Proceed?\r\n❯ Yes\r\n  No\r\n")
	w.awaitState("a", signals.NeedsInput)
	w.fails("has not reacted", "answer", "a", "1")
	w.awaitFile("a.keys", "\r")
}

func TestAReportedQuestionTakesAReplyAndIsNotAskedTwice(t *testing.T) {
	for _, report := range []string{"blocked:kind=question", "blocked"} {
		t.Run(report, func(t *testing.T) {
			w := newWorld(t, menuProfiles)
			w.write("agent", `printf '\033]7501;state=`+report+`\007'; head -n 1 >got; cat`)
			w.roost("run", "--name", "a", "--profile", "bare", "--", "sh", "agent")
			w.awaitState("a", signals.NeedsInput)
			if out := w.roost("send", "a", "blue"); out != "submitted" {
				t.Fatal(out)
			}
			w.awaitFile("got", "blue\n")
			if row := w.row("a"); row.State != signals.Working {
				t.Fatalf("the answered question still counts: %+v", row)
			}
		})
	}
}
