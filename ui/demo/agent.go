package demo

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"roost/signals"
	"roost/ui/editor"
	"roost/ui/look"
	"roost/ui/tty"
)

// agent behaves as real ones do: a transcript that scrolls, and below it a spinner and a box, or a menu.
type agent struct {
	look.Theme
	terminal *tty.Terminal

	beats  []beat // what is left of the turn
	due    time.Time
	asking bool
	choice int
	box    editor.Box
	queued []string // sent during a turn

	printed strings.Builder // transcript not yet drawn
	title   string
	cursor  int // the cursor's line in the part that is redrawn
	spin    int
}

// Agent runs the scripted agent on the terminal, until Ctrl+C or Ctrl+D.
func Agent(model, task string) error {
	terminal, err := tty.Open(os.Stdin, os.Stdout)
	if err != nil {
		return err
	}
	defer terminal.Close()
	terminal.Print(ansi.SetModeBracketedPaste)
	defer terminal.Print(ansi.ResetModeBracketedPaste + "\r\n\n")

	a := &agent{Theme: look.Basic(), terminal: terminal}
	a.print(a.Dotted(a.Accent.Bold().On("demo agent"), a.Muted.On(signals.Inert(model, 40)), a.Muted.On("scripted")), "")
	a.submit(task)
	for {
		a.advance()
		a.draw()
		tick := time.AfterFunc(200*time.Millisecond, terminal.Interrupt)
		if !a.working() {
			tick.Stop()
		}
		events, err := terminal.Read()
		if tick.Stop(); err != nil {
			return err
		}
		for _, event := range events {
			switch msg := event.Msg.(type) {
			case tea.PasteMsg:
				a.box.Insert(msg.Content)
			case tea.KeyPressMsg:
				if key := msg.String(); key == "ctrl+c" || key == "ctrl+d" {
					return nil
				}
				a.press(msg)
			}
		}
	}
}

func (a *agent) working() bool { return len(a.beats) > 0 && !a.asking }

func (a *agent) press(key tea.KeyPressMsg) {
	switch name := key.String(); {
	case name == "esc" && len(a.beats) > 0:
		a.giveUp("Interrupted")
	case a.asking:
		a.choose(name)
	case name == "enter":
		a.submit(a.box.Take())
	case name == "shift+enter" || name == "ctrl+j":
		a.box.Insert("\n")
	default:
		a.box.Press(key)
	}
}

func (a *agent) choose(key string) {
	choices := a.beats[0].menu.choices
	if n, err := strconv.Atoi(key); err == nil && 1 <= n && n <= len(choices) {
		a.choice, key = n-1, "enter"
	}
	switch {
	case key == "up":
		a.choice = max(0, a.choice-1)
	case key == "down":
		a.choice = min(len(choices)-1, a.choice+1)
	case key == "enter" && a.choice == len(choices)-1:
		a.giveUp("Declined")
	case key == "enter":
		a.print(a.Muted.On("  You chose: "+choices[a.choice]), "")
		a.finishBeat()
	}
}

func (a *agent) giveUp(why string) {
	a.beats, a.asking, a.title = nil, false, why
	a.print(a.Muted.On("  "+why+". What should I do instead?"), "")
}

func (a *agent) submit(text string) {
	if strings.TrimSpace(text) != "" {
		a.queued = append(a.queued, text)
	}
}

// advance plays the beats that are due.
func (a *agent) advance() {
	for !a.asking {
		switch {
		case len(a.beats) == 0 && len(a.queued) == 0, len(a.beats) > 0 && time.Now().Before(a.due):
			return
		case len(a.beats) == 0:
			for line := range strings.Lines(a.queued[0]) {
				a.print(a.Accent.On("> ") + look.Bold.On(signals.Inert(line, len(line))))
			}
			a.print("")
			a.beats, a.queued = turnFor(a.queued[0]), a.queued[1:]
			a.startBeat()
		case a.beats[0].menu != nil:
			a.asking, a.choice = true, 0
		default:
			a.finishBeat()
		}
	}
}

func (a *agent) startBeat() {
	a.due, a.title = time.Now().Add(a.beats[0].takes), cmp.Or(a.beats[0].doing, a.title)
}

func (a *agent) finishBeat() {
	var line string
	for line = range strings.SplitSeq(a.beats[0].print, "\n") {
		a.print(a.styled(line))
	}
	a.print("")
	if a.beats, a.asking = a.beats[1:], false; len(a.beats) > 0 {
		a.startBeat()
	} else {
		a.title = strings.TrimLeft(line, "✓✗ ")
	}
}

func (a *agent) styled(line string) string {
	switch mark, rest, _ := strings.Cut(line, " "); {
	case mark == "●":
		verb, object, _ := strings.Cut(rest, " ")
		return a.Working.On(mark) + " " + look.Bold.On(verb) + " " + object
	case mark == "✓":
		return a.Good.On(mark) + " " + rest
	case mark == "✗":
		return a.Bad.On(line)
	case strings.HasPrefix(line, "+"):
		return a.Good.On("  + " + line[1:])
	case strings.HasPrefix(line, "-"):
		return a.Bad.On("  - " + line[1:])
	}
	return a.Muted.On(" " + line)
}

func (a *agent) print(lines ...string) {
	for _, line := range lines {
		a.printed.WriteString(line + "\r\n")
	}
}

// draw replaces what is below the transcript. That part is kept narrow, so a resize seldom rewraps it.
func (a *agent) draw() {
	cols, _ := a.terminal.Size()
	width := max(10, min(cols, 60))
	lines, x, y := a.view(width)
	for i := range lines {
		lines[i] = look.Cut(lines[i], width)
	}
	a.terminal.Print(ansi.SetModeSynchronizedOutput + ansi.SetWindowTitle(a.title) +
		"\r" + strings.Repeat(ansi.CUU1, a.cursor) + ansi.EraseScreenBelow + a.printed.String() + strings.Join(lines, "\r\n") +
		strings.Repeat(ansi.CUU1, len(lines)-1-y) + ansi.CursorHorizontalAbsolute(x+1) + ansi.ResetModeSynchronizedOutput)
	a.printed.Reset()
	a.cursor = y
}

func (a *agent) view(width int) (lines []string, x, y int) {
	rule := strings.Repeat("─", width)
	if a.asking {
		m := a.beats[0].menu
		lines = []string{a.Asking.On(rule), "   " + m.subject, "", " " + look.Bold.On(m.question)}
		for i, choice := range m.choices {
			line := fmt.Sprintf("   %d. %s", i+1, choice)
			if i == a.choice {
				line, y = a.Accent.On(" ❯"+line[2:]), len(lines)
			}
			lines = append(lines, line)
		}
		return lines, 1, y
	}
	if a.working() {
		a.spin++
		lines = append(lines, a.Working.On(string([]rune("◐◓◑◒")[a.spin%4])+" "+a.title+"…")+a.Muted.On(" (esc to interrupt)"))
	}
	text, x, y := a.box.View(width-2, 6)
	y += len(lines) + 1
	text = look.Indent("  ", "", text)
	text[0] = "❯" + text[0][1:]
	return append(append(append(lines, a.Line.On(rule)), text...), a.Line.On(rule)), x + 2, y
}
