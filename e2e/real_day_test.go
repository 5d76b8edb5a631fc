package e2e

import (
	"strings"
	"testing"

	"roost/session/store"
	"roost/signals"
)

// TestRealDay fans a task out to real agents, and then compares, comments, merges, deletes and restores from the list.
func TestRealDay(t *testing.T) {
	w := realWorld(t)
	w.sh(w.dir, "git config user.name Test; git config user.email test@example.com")
	list := openList(w)
	list.press("/fanout claude codex -- TOOL please\r")
	rows := awaitRows(w, 2)
	for _, row := range rows {
		w.awaitRow(row.ID, func(r store.Row) bool {
			for i, choice := range r.Choices {
				if matches(`(?i)^(yes|trust)`, choice) {
					t.Logf("%s asks: %s", r.Profile, r.Question)
					w.try("", "answer", r.ID, string(rune('1'+i)))
					break
				}
			}
			return r.State == signals.Done && strings.Contains(w.roost("diff", "--stat", r.ID), "made-")
		})
	}
	w.sh(rows[0].Dir, `for f in made-*; do echo a line > "$f"; done`) // the model's command makes an empty file
	list.press("/compare\r")
	list.await(`▌claude +\+1 −0 │ codex[\s\S]*A made-.*A made-`)
	t.Log("\n" + list.text())
	list.press("\x04")
	list.await(`Changes of claude[\s\S]*1 \+ `)
	list.press("\x1b[B\rplease shorten this\r")
	list.await(`┃ please shorten this`)
	w.awaitScreen(rows[0].ID, `You said: Review comment on made-\S+:1`)
	if turns := modelTurns(t, "please shorten this"); len(turns) != 1 {
		t.Errorf("the comment reached the model %d times", len(turns))
	}

	list.press(listEsc)
	list.await(`Compare: `)
	list.press("\r\x1b[B\r")
	list.await(`deleted; ctrl\+z restores`)
	if log := w.sh(w.dir, "git status --porcelain; git show --format=%s --name-only"); !strings.HasPrefix(log, "TOOL please\n\nmade-") || present(rows[1].Dir) {
		t.Fatalf("after the merge:\n%s", log)
	}
	list.press("\x1a")
	list.await(`restored "codex`)
	w.sh(rows[1].Dir, "ls made-*")
	w.roost("send", rows[1].ID, "RECALL")
	w.awaitScreen(rows[1].ID, `Your first message was:.*TOOL please`)
}
