package e2e

import (
	"testing"

	"roost/session/store"
)

func TestStoppingARestartedAgentCancelsTheTextToContinue(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"p": {"command": ["sh", "-c", "sleep 0.2; exit 1"], "resume": ["cat"], "settleMs": 60000}}}`)
	w.roost("run", "--name", "a", "--profile", "p", "a task")
	w.awaitRow("a", func(r store.Row) bool { return r.Queued == 1 })
	w.roost("stop", "a")
	if row, replies := w.row("a"), w.roost("replies", "a", "--json"); row.Queued != 0 || row.Held != "" || replies != "[]" {
		t.Fatalf("row %+v, replies %s", row, replies)
	}
}
