package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// checkTerminal goes by what terminals and multiplexers put in the environment.
func checkTerminal(ctx context.Context) []Finding {
	const fallback = "; Enter on an empty box also attaches, and Ctrl+] detaches"
	term, program := os.Getenv("TERM"), os.Getenv("TERM_PROGRAM")
	found := []Finding{{OK, strings.TrimSpace("TERM=" + term + " " + program), ""}}
	if term == "" || term == "dumb" {
		found[0] = Finding{Warn, fmt.Sprintf("TERM is %q, which cannot show the list", term), "use a terminal, or: export TERM=xterm-256color"}
	}
	switch {
	case program == "Apple_Terminal" || program == "iTerm.app":
		found = append(found, Finding{Note, "Option+arrows may not arrive as Alt+arrows" + fallback,
			`in the terminal's key settings, make Option+← send ESC [1;3D and Option+→ send ESC [1;3C, or choose others under "keys"`})
	case program == "vscode":
		found = append(found, Finding{Note, "VS Code may keep Alt+arrows, or send them as word keys" + fallback,
			`remove its terminal bindings for them, or choose others under "keys"`})
	case os.Getenv("WT_SESSION") != "":
		found = append(found, Finding{Note, "Windows Terminal uses Alt+arrows to move between its panes" + fallback,
			`unbind them under Settings, Actions, or choose others under "keys"`})
	}
	if os.Getenv("ZELLIJ") != "" {
		found = append(found, Finding{Note, "Zellij uses Alt+arrows to move between its panes" + fallback,
			`lock Zellij with Ctrl+G, or choose others under "keys"`})
	}
	if os.Getenv("TMUX") != "" {
		found = append(found, checkTmux(ctx)...)
	}
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"))
	if !strings.Contains(strings.ReplaceAll(strings.ToLower(locale), "-", ""), "utf8") {
		found = append(found, Finding{Note, fmt.Sprintf("the locale %q is not UTF-8, so agents may draw badly", locale), "export LANG=C.UTF-8"})
	}
	return found
}

// checkTmux asks the tmux around roost about the two options that spoil agents' keys.
func checkTmux(ctx context.Context) []Finding {
	option := func(name string) string {
		value, _ := probe(ctx, os.Environ(), "tmux", "show-options", "-sv", name) // no answer, no finding
		return value
	}
	var found []Finding
	if option("extended-keys") == "off" {
		found = append(found, Finding{Warn, "tmux passes Shift+Enter on as Enter", "add to tmux.conf: set -s extended-keys on"})
	}
	if ms, _ := strconv.Atoi(option("escape-time")); ms > 50 {
		found = append(found, Finding{Warn, fmt.Sprintf("tmux holds Esc back for %d ms", ms), "add to tmux.conf: set -s escape-time 10"})
	}
	return found
}
