package ui

import (
	"cmp"
	"os"
	"strings"
	"sync"
	"time"

	"roost/session/store"
	"roost/signals"
)

// alerts tells the user, through the terminal, that a session asks, has finished or has failed.
// It is used from the event loop and from follow.
type alerts struct {
	print  func(sequences string)
	opened time.Time
	counts map[string]int // by session, also one that is deleted; follow's alone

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
func (a *alerts) raise(rows []store.Row) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i := range rows {
		row := &rows[i]
		count, seen := a.counts[row.ID]
		a.counts[row.ID] = row.Alerts
		// A session that is restored, or whose machine has just been reached, comes with its old alerts.
		if row.Alerts <= count || !seen && (row.Host != "" || row.CreatedAt.Before(a.opened)) || a.style == "off" {
			continue
		}
		sequence := notification(a.style, row)
		if a.lent == nil {
			a.print(sequence)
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
		a.print(string(sequence))
	}
	a.lent = nil
}
