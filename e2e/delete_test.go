package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"roost/session/store"
)

// collect drops every object that no ref reaches.
const collect = "git worktree prune; git reflog expire --expire=now --all; git gc -q --prune=now"

func (w *world) deletedNames() (names []string) {
	var rows []store.Row
	check(w.t, json.Unmarshal([]byte(w.roost("restore", "--json")), &rows))
	for _, row := range rows {
		names = append(names, row.Name)
	}
	slices.Sort(names)
	return names
}

func TestDeletingLeavesWhatIsNotRoostsAlone(t *testing.T) {
	w := repoWorld(t, "")
	w.sh(w.dir, "git worktree add -q ../own; git worktree add -q -b roost/lookalike-0000 .roost/worktrees/lookalike-0000")
	for _, dir := range []string{".", "../own", ".roost/worktrees/lookalike-0000"} {
		id := w.roost("run", "--dir", dir, "--", "touch", "made")
		w.roost("wait", id)
		before := w.sh(w.path(dir), gitState)
		w.roost("rm", id)
		w.roost("purge", id)
		w.wantSh(w.path(dir), gitState, before)
	}
	stays := func(name, why, dir string) {
		t.Helper()
		before := w.sh(dir, gitState)
		if _, notice, status := w.try("", "rm", name); status != 0 || !strings.Contains(notice, why) {
			t.Errorf("rm %s exited %d with %q", name, status, notice)
		}
		w.roost("purge", name)
		w.wantSh(dir, gitState, before)
	}
	linked := w.work("linked", "true")
	w.sh(w.dir, fmt.Sprintf("rm -rf %q; ln=$(command -v ln || echo /bin/ln); $ln -s %q %[1]q", linked.Dir, w.path("../own")))
	stays("linked", "no longer the one", w.path("../own"))
	stays("locked", "locked", w.work("locked", "git worktree lock .").Dir)
	stays("nest", "another worktree", w.work("nest", "git worktree add -q inner.log").Dir)

	// The last to leave a shared one takes it along.
	shared := w.work("shared", "echo work > work")
	w.roost("run", "--name", "guest", "--dir", shared.Dir+"/src", "--", "sleep", "1000")
	stays("shared", `"guest" uses it`, shared.Dir)
	if w.roost("rm", "guest"); present(shared.Dir) {
		t.Error("the worktree outlived its last session")
	}
	w.roost("restore", "guest")
	w.wantSh(shared.Dir, "cat work", "work")
}

func TestDeletedWorkComesBack(t *testing.T) {
	for name, script := range map[string]string{
		"files": `echo new > 'né w'; echo KEY=edited > .env; echo notes > notes.log; rm README
			echo staged > a.txt; git add a.txt; echo unstaged >> a.txt; echo soon > soon; git add -N soon`,
		"detached":     "git switch -q --detach; echo d > d; git add d; git commit -qm detached",
		"other branch": "git switch -qc mine; echo d > d; git add d; git commit -qm mine",
		"conflict": `git switch -qc side; echo side > a.txt; echo s > s; git add -A; git commit -qm side; git switch -q -
			echo ours > a.txt; git commit -qam ours; git merge side || git branch -D side`,
		"filtered": "git config filter.strip.clean 'sed /output/d'; echo 'a.txt filter=strip' > .gitattributes; echo output >> a.txt; git add -A",
		"hidden":   "git update-index --assume-unchanged a.txt; echo hidden > a.txt",
	} {
		t.Run(name, func(t *testing.T) {
			w := repoWorld(t, "")
			row := w.work(name, script+"; echo its last words")
			before := w.sh(row.Dir, gitState)
			w.roost("rm", name)
			if len(w.rows()) > 0 || present(row.Dir) {
				t.Fatal("the session or its worktree is still there")
			}
			w.wantSh(w.dir, `git worktree list | grep -c .; git status --porcelain; git log --all -p | grep -c KEY= || true`, "1\n0")
			w.sh(w.dir, "git branch -D "+row.Branch+" || true; "+collect)
			w.roost("restore", name)
			if name == "other branch" { // which is not roost's to make again
				before = strings.Replace(before, "\nmine\n", "\n", 1)
			}
			w.wantSh(row.Dir, gitState, before)
			w.wantSh(row.Dir, "git fsck --no-dangling; git for-each-ref refs/roost", "")
			w.awaitScreen(name, "its last words")
		})
	}
}

func TestRestoreWithNoWorktree(t *testing.T) {
	w := newWorld(t, "")
	first := w.roost("run", "--name", "same", "--", "sh", "-c", "echo first; sleep 1000")
	w.awaitScreen(first, "first")
	w.roost("rm", "same")
	second := w.roost("run", "--name", "same", "--", "true")
	w.roost("rm", "same")
	w.fails("no deleted session named", "restore", "other")
	if got := w.roost("restore", "same"); got != second {
		t.Errorf("restored %s, want the last deleted, %s", got, second)
	}
	w.roost("restore", first[:6])
	w.awaitScreen("same (2)", "first")
	w.roost("resume", first)
	w.fails("no deleted session", "purge", first)
}

func TestRestoreSetsUpAgainForItsCaches(t *testing.T) {
	w := repoWorld(t, `"worktreeSetup": ["sh", "-c", "mkdir node_modules; touch node_modules/pkg"],`)
	row := w.work("js", "ls node_modules/pkg")
	w.roost("rm", "js")
	w.sh(w.dir, fmt.Sprintf("mkdir %q", row.Dir))
	w.fails("something else is now at", "restore", "js")
	check(t, os.Remove(row.Dir))
	if _, notice, _ := w.try("", "restore", "js"); !strings.Contains(notice, "node_modules") || present(row.Dir+"/node_modules") {
		t.Errorf("the notice is %q", notice)
	}
	w.roost("resume", "js")
	w.roost("wait", "js", "--for", "done")
}

// Each run is killed one call of git later than the last, until one gets through.
func TestBeingKilledLosesNothing(t *testing.T) {
	for _, verb := range []string{"rm", "restore"} {
		t.Run(verb, func(t *testing.T) {
			w := repoWorld(t, "")
			row := w.work("k", "echo new > new; echo KEY=edited > .env; echo staged > a.txt; git add a.txt; echo more >> a.txt")
			before, fuse := w.sh(row.Dir, gitState), filepath.Join(w.home, "fuse")
			w.shimGit(fmt.Sprintf(`if [ -e %q ]; then read -r n < %[1]q; echo $((n-1)) > %[1]q; [ $n -gt 0 ] || { kill -9 $PPID; exit 1; }; fi`, fuse))
			for calls, status := 0, -1; status != 0; calls++ {
				if verb == "restore" {
					w.roost("rm", "k")
				}
				check(t, os.WriteFile(fuse, fmt.Appendln(nil, calls), 0o600))
				if _, _, status = w.try("", verb, "k"); status > 0 || status == 0 && calls < 3 {
					t.Fatalf("after %d calls it exited %d", calls, status)
				}
				check(t, os.Remove(fuse))
				w.sh(w.dir, collect)
				if verb == "rm" || status != 0 {
					w.roost("restore", "k")
				}
				w.wantSh(row.Dir, gitState, before)
			}
		})
	}
}

func TestDeletionCutShortBetweenItsRenames(t *testing.T) {
	w := repoWorld(t, "")
	row := w.work("k", "echo new > new")
	w.sh(w.home, "mkdir -p deleted/sessions deleted/rows; mv sessions/"+row.ID+" deleted/sessions")
	w.try("", "rm", "k")
	w.roost("restore", "k")
	if stat := w.roost("diff", "--stat", "k"); !strings.HasPrefix(stat, "new") {
		t.Errorf("the diff is %q", stat)
	}
}

func TestTimerNeverDiscardsUnmergedWork(t *testing.T) {
	w := repoWorld(t, "")
	const commit = "echo $$ > f$$; git add -A; git commit -qm one; echo two >> f$$; git commit -qam two"
	scripts := map[string]string{"committed": commit, "detached": "git switch -q --detach; " + commit, "env": "echo KEY=2 > .env", "untracked": "touch new"}
	for name, script := range scripts {
		w.work(name, script)
		w.work("deleted "+name, script)
		w.roost("rm", "deleted "+name)
	}
	w.work("idle", "true")
	squashed := w.work("squashed", commit)
	w.sh(w.dir, "git merge -q --squash "+squashed.Branch+"; git commit -qm squash; echo later > later; git add -A; git commit -qm later")
	if _, notice, _ := w.try("", "rm", "squashed"); notice != "" || present(squashed.Dir) {
		t.Errorf("deleting a squash-merged one said %q", notice)
	}
	w.wantSh(w.dir, "git branch --list "+squashed.Branch, "")

	w.settings(`{"cleanupDays": 0.00000001}`)
	openList(w)
	awaitRows(w, len(scripts))
	w.roost("rm", w.roost("run", "--name", "last", "--", "true"))
	if got, want := w.deletedNames(), []string{"deleted committed", "deleted detached", "deleted env", "deleted untracked", "last"}; !slices.Equal(got, want) {
		t.Errorf("the deleted are %q, want %q", got, want)
	}
	w.wantSh(w.dir, "git for-each-ref refs/roost | grep -c .; ls .roost/worktrees | grep -c .", "4\n4")
}

func TestASlowDeletionHoldsUpNoOtherWorktree(t *testing.T) {
	w := repoWorld(t, "")
	row := w.work("slow", "echo new > new")
	before := w.sh(row.Dir, gitState)
	w.shimGit(fmt.Sprintf(`case "$*" in *--modified) touch %q; until [ -e %q ]; do sleep 0.02; done; esac`, w.path("thinning.log"), w.path("go.log")))
	rm := w.command("rm", "slow")
	check(t, rm.Start())
	t.Cleanup(func() { _ = os.WriteFile(w.path("go.log"), nil, 0o600); _ = rm.Wait() })
	if !eventually(func() bool { return present(w.path("thinning.log")) }) {
		t.Fatal("the deletion never came to freeing space")
	}
	w.work("next", "touch other")
	w.roost("merge", "next")
	w.write("go.log", "")
	w.roost("restore", "slow")
	w.wantSh(row.Dir, gitState, before)
}
