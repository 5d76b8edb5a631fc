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
	list.press("/fanout claude codex -- EDIT the notes\r")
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
			return r.State == signals.Done && r.Added > 0
		})
	}
	list.press("/compare\r")
	list.await(`▌claude +\+\d+ −0 │ codex +\+\d+ −0[\s\S]*A notes-.*A notes-`)
	t.Log("\n" + list.text())
	list.press("\x04")
	list.await(`Changes of claude[\s\S]*1 \+ `)
	list.press("\x1b[B\rplease shorten this\r")
	list.await(`┃ please shorten this`)
	w.awaitScreen(rows[0].ID, `You said: Review comment on notes-\S+:1`)
	if turns := modelTurns(t, "please shorten this"); len(turns) != 1 {
		t.Errorf("the comment reached the model %d times", len(turns))
	}

	list.press(listEsc)
	list.await(`Compare: `)
	list.press("\r\x1b[B\r")
	list.await(`deleted; ctrl\+z restores`)
	if log := w.sh(w.dir, "git status --porcelain; git show --format=%s --name-only"); !strings.HasPrefix(log, "EDIT the notes\n\nnotes-") || present(rows[1].Dir) {
		t.Fatalf("after the merge:\n%s", log)
	}
	list.press("\x1a")
	list.await(`restored "codex`)
	w.sh(rows[1].Dir, "ls notes-*")
	w.roost("send", rows[1].ID, "RECALL")
	w.awaitScreen(rows[1].ID, `Your first message was:.*EDIT the notes`)
}
