package observe

import (
	"slices"
	"strings"
	"testing"

	"roost/signals"
)

// An agent is the bottom of the screen as one of the built-ins draws it.
type agent struct {
	box, draft, working, failed string
	indent                      string // of an answer's lines
	message                     string // the user's, in the transcript
	dialogs                     []dialog
}

type dialog struct {
	screen, question, subject, choices string
	toSecond                           string // the key that moves from the first choice to the second
}

const (
	down, right = "\x1b[B", "\x1b[C"

	claudeBox   = "\n─\n❯\u00a0\x1b[2mTry \"fix the tests\"\x1b[m\n─\n  ? for shortcuts"
	codexBox    = "\n\n› \x1b[2mAsk Codex to do anything\x1b[m\n\n  GPT default · ~/project\n  ? for shortcuts"
	copilotBox  = "\n ~/project\n─\n❯\n─\n"
	geminiBox   = "\n─\n Shift+Tab to accept edits\n\n > \x1b7\x1b[7m \x1b[m \x1b[90mType your message\x1b[m\n\n workspace\n ~/project\x1b8"
	opencodeBox = "\n  ┃\n  ┃" + panelGap + "  ~/project:main\n  ┃\n  ┃  Build · demo\n  ╹▀▀▀▀▀▀▀▀▀▀▀▀\n"
	piBox       = "\n─\n\n─\n~/project (main)"
	qwenBox     = "\n─\n> \x1b7\x1b[90mRun the tests\x1b[m\n─\n  ➜ project\x1b8"
)

var agents = map[string]agent{
	"claude": {
		box: claudeBox, indent: "  ", message: "❯ go",
		draft:   "─\n❯\u00a0\n  1. two\n─\n  manual mode on",
		working: "✶ Swooping… (3s)\n  ⎿  Tip: start small\n" + claudeBox,
		failed:  "∷ API Error: 400 out of\n  luck\n" + claudeBox,
		dialogs: []dialog{
			{"─\n Bash command\n Make a file\n╌\n touch x\n╌\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n tab to amend · esc to cancel", "Do you want to proceed?", "touch x", "Yes|No", down},
			{"─\n Bash command · from the general-purpose agent\n Make a file\n\n╌\n touch x\n╌\n\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n esc to cancel", "Do you want to proceed?", "touch x", "Yes|No", down},
			{"─\n Trust this folder?\n\n /project\n\n Files here can run code.\n\n ❯ No, exit\n   Yes\n\n enter to confirm · esc to cancel", "Trust this folder?", "/project", "No, exit|Yes", down},
			{"  1. Old\n  2. List\n─\n  Ask\n\n  Which colour?\n  ❯ 1. Red\n       A red one\n    2. Blue\n\n  enter to select", "Which colour?", "", "Red|Blue", down},
		},
	},
	"codex": {
		box: codexBox, indent: "  ", message: "› go",
		draft:   "› hi\n\n• Hello\n\n› one\n  two\n\n  GPT default · ~/project",
		working: "• Working (4s • esc to interrupt)" + codexBox,
		failed:  "■ {\"error\": {\"message\":\n\"400 out of luck\"}}" + codexBox,
		dialogs: []dialog{
			{"  Would you like to run the following\n  command?\n\n  Reason: Make a file?\n\n  $ touch x\n\n› 1. Yes (y)\n  2. No (esc)\n\n  Press enter to confirm or esc to cancel", "Would you like to run the following command?", "touch x", "Yes (y)|No (esc)", down},
		},
	},
	"copilot": {
		box: copilotBox + " / commands", indent: "   ", message: " ❯ go",
		draft:   "╻▄▄▄▄▄\n┃ one\n╹▀▀▀▀▀\n @ files",
		working: copilotBox + " ◎ Working esc esc edit prompt",
		failed:  " ✗ 400 out of luck      ┃\n" + copilotBox + " / commands",
		dialogs: []dialog{
			{"╭──────╮\n│ Make │\n│ ──── │\n│ ╭───────╮ │\n│ │touch x│ │\n│ ╰───────╯ │\n│\n│ Do you want to run this command? │\n│\n│ ❯ 1. Yes │\n│   2. No  │\n╰──────╯", "Do you want to run this command?", "touch x", "Yes|No", down},
			{"─\n Copilot needs information.\n Which colour?\n\n colour:\n ❯ Red\n   Blue\n\n ↑/↓ select · enter accept\n─", "Which colour?", "", "Red|Blue", down},
		},
	},
	"gemini": {
		box: geminiBox, indent: "  ", message: " > go",
		draft:   "─\n Shift+Tab to accept edits\n\n > one\n   two\n\n workspace",
		working: " ⠧ Thinking... (esc to cancel, 2s)" + geminiBox,
		failed:  "✕ [API Error: 400 out of luck]\n\nℹ This request failed.\n" + geminiBox,
		dialogs: []dialog{
			{"╭──────╮\n│ ? Shell  touch… │\n│ ╭───────╮ │\n│ │touch x│ │\n│ ╰───────╯ │\n│ Allow execution of [Shell]? │\n│\n│ ● 1. Allow once │\n│   2. No │\n╰──────╯", "Allow execution of [Shell]?", "touch x", "Allow once|No", down},
		},
	},
	"opencode": {
		box: opencodeBox + "   ctrl+p commands", indent: "     ", message: "  ┃  go\n\n     ▣  Build",
		draft:   "  ┃\n  ┃  one\n  ┃\n  ┃  Build · demo\n  ╹▀▀▀▀▀▀",
		working: opencodeBox + "   ⬝⬝■■■■■■  esc\n             interrupt",
		failed:  "  ┃\n  ┃  400 out of luck\n  ┃\n\n     ▣  Build · demo\n" + opencodeBox,
		dialogs: []dialog{
			{"  ┃  △ Permission required\n  ┃    # Shell command\n  ┃\n  ┃  $ touch x\n  ┃\n  ┃  \x1b[43m Allow once \x1b[m  Allow always   Reject\n  ┃", "Permission required", "touch x", "Allow once|Allow always|Reject", right},
			{"  ┃  Which colour?\n  ┃\n  ┃  \x1b[44m1. Red\x1b[m\n  ┃     A red one\n  ┃  2. Blue\n  ┃\n  ┃  ↑↓ select  enter submit", "Which colour?", "", "Red|Blue", down},
		},
	},
	"pi": {
		box: piBox, indent: " ",
		draft:   "─\none\n─\n~/project (main)",
		working: " ⠧ Working...\n" + piBox,
		failed:  " Error: 400 out of luck\n" + piBox,
	},
	"qwen": {
		box: qwenBox, indent: "    ", message: "  > go",
		draft:   "─\n> one \u200b\n─\n  ➜ project",
		working: "  ⠙ Warming up...\n  (2s · esc to cancel)" + qwenBox,
		failed:  "  ✕ [API Error: 400 out of luck]\n" + qwenBox,
		dialogs: []dialog{
			{"  ? Shell touch… ←\n\n     touch x\n\n   Allow execution of: 'touch'?\n\n   › 1. Yes\n     2. No\n\n  ⠏ Waiting for user confirmation...", "Allow execution of: 'touch'?", "touch x", "Yes|No", down},
		},
	},
}

// eachAgent runs test on each built-in in the middle of its first turn.
func eachAgent(t *testing.T, test func(t *testing.T, b *bench, a agent)) {
	for name, a := range agents {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, 60, builtin(t, name))
			b.draw(a.box)
			if b.want(signals.Ready, signals.ReasonPrompt); !b.Up || !b.Boxed || b.Draft {
				t.Fatalf("at its first prompt: %+v", b.Status)
			}
			b.submit()
			b.draw(a.working)
			b.want(signals.Working, signals.ReasonWorking)
			test(t, b, a)
		})
	}
}

func TestQuotedWordsAndDialogsAreOnlyAnAnswer(t *testing.T) {
	eachAgent(t, func(t *testing.T, b *bench, a agent) {
		quotes := []string{`It asks "Do you want to proceed?"` + "\nand shows esc to interrupt"}
		for _, d := range a.dialogs {
			quotes = append(quotes, d.screen)
		}
		for _, quote := range quotes {
			b.draw(a.indent + strings.ReplaceAll(quote, "\n", "\n"+a.indent) + "\n" + a.box)
			b.want(signals.Done, signals.ReasonPrompt)
		}
		if b.turns != 1 {
			t.Errorf("%d turns ended", b.turns)
		}
	})
}

func TestErrorEndsTheTurnAndIsShown(t *testing.T) {
	eachAgent(t, func(t *testing.T, b *bench, a agent) {
		b.draw(a.failed)
		if b.want(signals.Failed, signals.ReasonPrompt); !strings.Contains(b.Text, "400 out of luck") {
			t.Errorf("the row shows %q", b.Text)
		}
	})
}

func TestDraftIsSeen(t *testing.T) {
	eachAgent(t, func(t *testing.T, b *bench, a agent) {
		b.draw(a.draft)
		if b.want(signals.Done, signals.ReasonPrompt); !b.Draft {
			t.Error("no draft")
		}
	})
}

func TestDialogIsReadAndPicked(t *testing.T) {
	eachAgent(t, func(t *testing.T, b *bench, a agent) {
		for _, d := range a.dialogs {
			// Under an answer that quotes another, and the user's next message.
			quote := strings.ReplaceAll("\n"+strings.ReplaceAll(a.dialogs[0].screen, "touch x", "rm y"), "\n", "\n"+a.indent)
			b.draw(quote + "\n\n" + a.message + "\n\n" + d.screen)
			b.want(signals.NeedsInput, signals.ReasonDialog)
			if b.Question != d.question || b.Subject != d.subject || strings.Join(b.Choices, "|") != d.choices || b.Dialog == "" || b.Draft || !b.Turn {
				t.Errorf("got %+v, want %q %q %q", b.Status, d.question, d.subject, d.choices)
			}
			if way, err := b.Way(2); !slices.Equal(way.Moves, []string{d.toSecond}) || !b.Menu || err != nil {
				t.Errorf("%s: Way(2) = %+v, %v", d.question, way, err)
			}
		}
	})
}
