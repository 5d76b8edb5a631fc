package e2e

import (
	"slices"
	"testing"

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
	skipsArrow  = `head -c 3 >/dev/null; ` + readsKey
)

func TestOrdinaryMenusAreAnswered(t *testing.T) {
	const blocked = `\033]7501;state=blocked:kind=permission\007`
	for name, c := range map[string]struct{ profile, menu, moved, reads string }{
		"a line under a pointer":   {"asks", `Proceed?\n❯ 1. Yes\n  2. No\n`, "", readsLine},
		"a line at the question":   {"asks", `[1] Yes\n[2] No\nProceed? `, "", readsLine},
		"colons":                   {"asks", `Proceed?\n1: Yes\n2: No\n`, "", readsLine},
		"dashes":                   {"asks", `Proceed?\n1 - Yes\n2 - No\n`, "", readsLine},
		"one key":                  {"asks", `Proceed?\n1. Yes\n2. No\n`, "", readsKey},
		"a pointer that stays":     {"asks", `Proceed?\n❯ 1. Yes\n  2. No\n`, "", skipsArrow},
		"an echo at the question":  {"asks", `1) Yes\n2) No\nProceed? `, "", readsEchoed},
		"an echo ends the pattern": {"anchored", `1) Yes\n2) No\nChoice: `, "", readsEchoed},
		"a star":                   {"asks", `Proceed?\n* 1. Yes\n  2. No\n`, `Proceed?\n  1. Yes\n* 2. No\n`, readsArrow},
		"radio buttons":            {"asks", `Proceed?\n(*) Yes\n( ) No\n`, `Proceed?\n( ) Yes\n(*) No\n`, readsArrow},
		"generic, no numbers":      {"generic", `Proceed?\n❯ Yes\n  No\n`, `Proceed?\n  Yes\n❯ No\n`, readsArrow},
		"generic, no pointer":      {"generic", `Proceed?\n1. Yes\n2. No\nEnter a number: `, "", readsLine},
		"a report alone":           {"bare", `Proceed?\n1. Yes\n2. No\n` + blocked, "", readsLine},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, menuProfiles)
			script := `moved='` + c.moved + `'; printf '` + c.menu + `'; ` + c.reads
			if c.reads != readsLine {
				script = "stty -icanon -echo; " + script
			}
			w.write("agent", script+`; printf '\033]7501;state=clear\007\033[H\033[2Jok\n'; cat >rest`)
			w.roost("run", "--name", "a", "--profile", c.profile, "--", "sh", "agent")
			w.awaitState("a", signals.NeedsInput)
			if row := w.row("a"); !slices.Equal(row.Choices, []string{"Yes", "No"}) {
				t.Fatalf("row %+v", row)
			}
			w.roost("answer", "a", "2")
			w.awaitFile("got", "2")
			w.awaitScreen("a", "^ok")
			w.roost("keys", "a", "end of it", "Enter")
			w.awaitFile("rest", "end of it\n")
		})
	}
}

func TestAReportedQuestionTakesAReplyAndIsNotAskedTwice(t *testing.T) {
	w := newWorld(t, menuProfiles)
	w.write("agent", `printf '\033]7501;state=blocked:kind=question\007'; head -n 1 >got; cat`)
	w.roost("run", "--name", "a", "--profile", "bare", "--", "sh", "agent")
	w.awaitState("a", signals.NeedsInput)
	if out := w.roost("send", "a", "blue"); out != "submitted" {
		t.Fatal(out)
	}
	w.awaitFile("got", "blue\n")
	if row := w.row("a"); row.State != signals.Working {
		t.Fatalf("the answered question still counts: %+v", row)
	}
}
