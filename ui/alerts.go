package ui

import (
	"cmp"
	"os"
	"strings"
	"sync"

	"roost/session/store"
	"roost/signals"
	"roost/ui/tty"
)

// alerts tells the user, through the terminal, that a session asks, has finished or has failed.
// It is used from the event loop and from follow.
type alerts struct {
	terminal *tty.Terminal

	mu    sync.Mutex
	style string
	lent  chan []byte // set while another part has the terminal
}

func (a *alerts) setStyle(style string) {
	if style == "auto" {
		style = autoStyle(os.Getenv)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.style = style
}

// autoStyle picks a notification that the terminal is known to show. Multiplexers pass on only the bell.
func autoStyle(getenv func(string) string) string {
	term, program := getenv("TERM"), getenv("TERM_PROGRAM")
	switch {
	case getenv("TMUX") != "" || getenv("STY") != "" || getenv("ZELLIJ") != "":
		return "bell"
	case program == "iTerm.app" || program == "ghostty" || program == "WezTerm" || term == "xterm-kitty" || term == "xterm-ghostty":
		return "osc9"
	case strings.HasPrefix(term, "foot"):
		return "osc777"
	}
	return "bell"
}

// raise notifies once for each row whose count of alerts has risen.
func (a *alerts) raise(before, after []store.Row) {
	counts := make(map[string]int, len(before))
	for i := range before {
		counts[before[i].ID] = before[i].Alerts
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for i := range after {
		// A machine's rows come with the alerts of before it was reached.
		if count, seen := counts[after[i].ID]; after[i].Alerts <= count || !seen && after[i].Host != "" || a.style == "off" {
			continue
		}
		sequence := notification(a.style, &after[i])
		if a.lent == nil {
			a.terminal.Print(sequence)
			continue
		}
		select {
		case a.lent <- []byte(sequence):
		default: // so many already wait that one more tells nothing
		}
	}
}

func notification(style string, row *store.Row) string {
	what := "finished"
	switch row.State {
	case signals.NeedsInput:
		what = "needs you: " + cmp.Or(row.Question, row.Text)
	case signals.Failed:
		what = "failed: " + row.Text
	}
	text := signals.Inert(row.Name+" "+strings.TrimSuffix(what, ": "), 200)
	switch style {
	case "osc9": // the prefix keeps a name such as "4;1" from being read as a command
		return "\x1b]9;roost: " + text + "\x1b\\"
	case "osc777":
		return "\x1b]777;notify;roost;" + strings.ReplaceAll(text, ";", ",") + "\x1b\\"
	}
	return "\a"
}

// lend sends notifications to the channel until reclaim, which writes those that were not taken.
func (a *alerts) lend() <-chan []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lent = make(chan []byte, 64)
	return a.lent
}

func (a *alerts) reclaim() {
	a.mu.Lock()
	defer a.mu.Unlock()
	close(a.lent)
	for sequence := range a.lent {
		a.terminal.Print(string(sequence))
	}
	a.lent = nil
}
