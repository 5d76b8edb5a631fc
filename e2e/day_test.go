package e2e

import (
	"strings"
	"testing"

	"roost/session/store"
	"roost/signals"
)

// TestADayInTheList takes tasks to merged changes with nothing but the list's keys.
func TestADayInTheList(t *testing.T) {
	const down, diff, merge, undo, stop = "\x1b[B", "\x04", "\x1bm", "\x1a", "\x18"
	w := repoWorld(t, `"notify": "osc9",`)
	list := openList(w)

	list.press("/fanout coder:small coder:large\r")
	list.await(`runs coder:small \+ coder:large · worktree`)
	list.press("echo $MODEL > a.txt; echo wrote $MODEL\r")
	rows := awaitRows(w, 2)
	small, large := rows[0], rows[1]
	list.await(`Completed 2\s+.*\+1 −3.*\s+.*\+1 −3`)

	list.press("/worktree\r")
	list.await(`runs coder · plain · worktree`)
	list.press("echo rival > a.txt\r")
	rival := awaitRows(w, 3)[2]
	list.await(`Completed 3`)
	w.wantSh(w.dir, "git status --porcelain", "")

	list.press("/compare\r")
	list.await(`▌coder:small +\+1 −3 │ coder:large[\s\S]*1 \+ small .*1 \+ large[\s\S]*wrote small .*wrote large`)
	list.press("\t" + diff)
	list.await(`Changes of coder:large[\s\S]*3 - 3\s+1 \+ large`)
	list.press(strings.Repeat(down, 4) + "\r")
	list.await(`Comment on a.txt:1`)
	list.press("say why\r")
	list.await(`┃ say why[\s\S]*review.txt.*\s+1 \+ Review comment on a.txt:1 \(.large.\): say why`)

	list.press(listEsc)
	list.await(`Compare: `)
	list.press("\r" + down + "\r")
	awaitRows(w, 2)
	w.wantSh(w.dir, "git status --porcelain; cat a.txt; git log -1 --format=%s", "large\necho $MODEL > a.txt; echo wrote $MODEL")
	list.await(`deleted; ctrl\+z restores`)
	if present(small.Dir) || !present(large.Dir) {
		t.Fatal("the wrong worktree was removed")
	}

	list.press(undo)
	list.await(`restored "coder:small`)
	list.await(`▌ ■ coder:small.*\+1 −3`)
	w.wantSh(small.Dir, "cat a.txt .env", "small\nKEY=first")

	list.press("n:rival")
	list.await(`Completed 1\s+▌.*rival`)
	list.press("\t/merge\r")
	list.await(`conflicts with main in a.txt[\s\S]*Hand it to the agent`)
	w.wantSh(w.dir, "git status --porcelain; cat a.txt", "large")
	list.press("\r")
	w.awaitRow(rival.ID, func(r store.Row) bool { return r.State == signals.Done && r.Removed == 1 })
	list.press(merge + down + "\r")
	awaitRows(w, 2)
	w.wantSh(w.dir, "git status --porcelain; cat a.txt", "both")
	list.await(`deleted; ctrl\+z restores`)

	list.press(listEsc + "/mark\r" + stop + stop)
	list.await(`No sessions yet`)
	if !eventually(func() bool { return w.sh(w.dir, "ls .roost/worktrees; git branch") == "* main" }) {
		t.Errorf("the day left behind:\n%s", w.sh(w.dir, "ls .roost/worktrees; git branch"))
	}
	list.press("/restore\r")
	list.await(`─ Restore`)
	list.press("small\r")
	list.await(`restored "coder:small`)
	w.wantSh(small.Dir, "cat a.txt", "small")
}
