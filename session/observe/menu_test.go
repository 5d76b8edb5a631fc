package observe

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"roost/profile"
	"roost/signals"
)

func inverse(text string) string { return "\x1b[7m" + text + "\x1b[m" }

func TestMenusOfEveryLayoutAreRead(t *testing.T) {
	for _, c := range []struct {
		screen, question, choices string
		second                    string // the keys that lead to the second choice
		generic                   bool   // that profile finds it too
	}{
		{"rm x\nProceed? (y/n) ", "Proceed? (y/n)", "Yes|No", "n", true},
		{"1. plan\n2. build\nProceed? [Y/n]: ", "Proceed? [Y/n]:", "Yes|No", "n", true},
		{"Proceed? (y/n) y\nrm x\nProceed with this? [y/N] ", "Proceed with this? [y/N]", "Yes|No", "n", true},
		{"Proceed (yes/no/[fingerprint])? ", "Proceed (yes/no/[fingerprint])?", "Yes|No", "no", true},
		{"Proceed [y,n,j,J,?]? ", "Proceed [y,n,j,J,?]?", "Yes|No|j|J|?", "n", true},
		{"+b\n(1/1) Proceed [y,n]? ", "(1/1) Proceed [y,n]?", "Yes|No", "n", true},
		{"Proceed?\n[y/n] ", "Proceed?", "Yes|No", "n", true},
		{"Proceed with a question that is too long for one line of this screen? (y/n) ", "Proceed with a question that is too long for one line of this screen? (y/n)", "Yes|No", "n", true},
		{"Proceed? (Y)es/(N)o/(D)on't ask [Yes]: ", "Proceed? (Y)es/(N)o/(D)on't ask [Yes]:", "Yes|No|Don't ask", "n", true},
		{"Proceed? [a] Allow  [d] Deny", "Proceed? [a] Allow [d] Deny", "Allow|Deny", "d", false},
		{"Proceed? 1) Yes  2) No  3) Never", "Proceed?", "Yes|No|Never", "2", true},
		{"Proceed? [1] Yes, once [2] No: ", "Proceed?", "Yes, once|No", "2", true},
		{"Proceed?\n1. Yes   2. No\nChoice: ", "Proceed?", "Yes|No", "2", true},
		{"Proceed?\n❯ 1. Yes    2. No", "Proceed?", "Yes|No", right, true},
		{"Proceed?  ❯ Yes    No", "Proceed?", "Yes|No", right, false},
		{"◆  Proceed?\n│  ● Yes / ○ No\n└", "◆ Proceed?", "Yes|No", right, true},
		{"Proceed?\n\n  " + inverse(" Allow once ") + "  Deny\n\n←/→ move", "Proceed?", "Allow once|Deny", right, true},
		{"Proceed?\n" + inverse("[ Yes ]") + "  [ No ]", "Proceed?", "Yes|No", right, true},
		{"Proceed?\n" + inverse("Yes") + "\nNo\nEnter to select", "Proceed?", "Yes|No", down, true},
		{"Proceed with it\n\n  " + inverse("Yes") + "\n  No", "Proceed with it", "Yes|No", down, false},
		{"Proceed?\n\x1b[44mYes\x1b[m\nNo", "Proceed?", "Yes|No", down, false},
		{"Proceed?\n" + inverse("1. Yes") + "\n2. No", "Proceed?", "Yes|No", down, true},
		{"Proceed?\n\x1b[44m    1. Yes\x1b[m\n    2. No", "Proceed?", "Yes|No", down, false},
	} {
		readings := map[string]profile.Reading{"dialog": {Dialog: "Proceed(?![^]*Proceed)"}, "waiting": {Waiting: "Proceed"}}
		if c.generic {
			readings["generic"] = builtin(t, "generic")
		}
		for name, reading := range readings {
			b := newBench(t, 60, reading)
			b.draw(c.screen)
			way, err := b.Way(2)
			if way.Pointer {
				way.Key = strings.Join(way.Moves, "")
			}
			if strings.Join(b.Choices, "|") != c.choices || way.Key != c.second || err != nil || b.Dialog == "" ||
				name == "dialog" && (b.Question != c.question || !b.Menu) || name == "waiting" && b.Menu != way.Pointer {
				t.Errorf("%s, %q: got %+v, %+v, %v", name, c.screen, b.Status, way, err)
			}
			if before := b.Dialog; !way.Pointer && name == "dialog" && strings.HasSuffix(c.screen, " ") {
				if b.print(way.Key); b.Dialog != before || b.Highlighted() != 2 {
					t.Errorf("%q, after the echo: %+v", c.screen, b.Status)
				}
			}
		}
	}
}

func TestTheQuestionIsTheLatestAndNotItsFooter(t *testing.T) {
	b := newBench(t, 60, profile.Reading{Waiting: "Do you want|Enter to confirm"})
	if b.draw("Do you want tea? y\nok\nDo you want milk?\nEnter to confirm"); b.Question != "Do you want milk?" {
		t.Errorf("got %+v", b.Status)
	}
}

func TestADialogThatHasJustLeftNoLongerShows(t *testing.T) {
	b := newBench(t, 60, profile.Reading{Dialog: "Proceed"})
	const menu = "Proceed?\n❯ 1. Yes\n  2. No"
	b.draw(menu)
	dialog := b.Dialog
	if b.write([]byte("\x1b[2J")); b.Dialog != dialog || b.Shows(dialog) {
		t.Errorf("amid a repaint: %+v", b.Status)
	}
	if b.draw(menu); !b.Shows(dialog) {
		t.Errorf("after it: %+v", b.Status)
	}
}

func TestWhatIsNoMenuHasNoChoices(t *testing.T) {
	for _, text := range []string{
		"Name? (first/last) ",
		"Proceed? (y/n) y\nName? ",
		"Name? (y/n) y\n",
		"Name?\n" + inverse("T") + "ype it here\nor not",
		"Name?\n\n\n\nsome output\n" + inverse("a status bar"),
		"Name?\n" + inverse("Tab") + " to send  Esc to leave",
		"Name?\n> some  words",
	} {
		b := newBench(t, 60, builtin(t, "generic"))
		if b.draw(text); b.Menu {
			t.Errorf("generic, %q: got %+v", text, b.Status)
		}
		b = newBench(t, 60, profile.Reading{Waiting: `Name\?`})
		if b.draw(text); b.Choices != nil || b.Menu || b.State != signals.NeedsInput {
			t.Errorf("%q: got %+v", text, b.Status)
		}
	}
}

func TestAReportOfNoKindTakesTextOnlyWhereThatIsSafe(t *testing.T) {
	for _, c := range []struct {
		kind, screen string
		lines, menu  bool
	}{
		{"", "Which file? ", true, false},
		{":kind=other", "Which file? ", true, false},
		{"", "Which file? ", false, true},
		{"", "Remove it? (y/n) ", true, true},
		{"", "Remove it?\n1. Yes\n2. No\n", true, true},
		{":kind=permission", "Remove it? ", true, true},
		{":kind=auth", "Key: ", true, true},
	} {
		b := newBench(t, 60, profile.Reading{})
		b.readsLines = func() bool { return c.lines }
		b.draw(c.screen + report("blocked"+c.kind))
		if b.want(signals.NeedsInput, signals.ReasonReport); b.Menu != c.menu {
			t.Errorf("%+v: got %+v", c, b.Status)
		}
	}
}

func TestAnyScreenGivesChoicesThatCanBeMadeOrAnError(t *testing.T) {
	parts := []string{"\n", "\n", " ", "  ", "?", ":", "1. ", "2) ", "[1] ", "❯ ", "○ ", "/", "(y/n)", "[", "]", "(Y)es", "[n]o", "<", ">", "Yes", "你", "\x1b[7m", "\x1b[m", "│", "─"}
	rapid.Check(t, func(rt *rapid.T) {
		b := newBench(t, rapid.IntRange(2, 40).Draw(rt, "cols"), rapid.SampledFrom([]profile.Reading{{Dialog: `\?`}, {Waiting: `\?|$`}, {InverseMenus: true}}).Draw(rt, "reading"))
		b.draw("?" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 40).Draw(rt, "screen"), ""))
		for n := range b.Choices {
			if way, err := b.Way(n + 1); err == nil && way.Key == "" && way.Moves == nil && way.Away == nil || len(b.Choices) < 2 {
				rt.Fatalf("choice %d of %q: %+v", n+1, b.Choices, way)
			}
		}
	})
}
