package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"roost/session/store"
	"roost/signals"
)

func TestWorktreeIsReadyToRun(t *testing.T) {
	w := repoWorld(t, "")
	w.write(".roost/roost.json", `{"worktreeSetup": ["sh", "-c", "echo installing; until [ -e go.log ]; do sleep 0.02; done; cat .env > setup.log"]}`)
	w.sh(w.dir, "git add -A; git commit -qm settings; echo noise > debug.log")
	if untrusted := w.work("untrusted", "true"); present(untrusted.Dir + "/setup.log") {
		t.Fatal("an untrusted worktreeSetup ran")
	}
	w.roost("trust", "--yes")
	id := w.roost("run", "--worktree", "--dir", "src", "--name", "Café à l'été!", "cat ../setup.log > first")
	w.awaitScreen(id, "installing")
	if got := w.roost("send", id, "cat first > second"); got != "queued: the worktree is being set up" {
		t.Errorf("a reply during the setup was %s", got)
	}
	row := w.row(id)
	if !matches(`^roost/cafe-a-l-ete-[0-9a-f]{4}$`, row.Branch) || row.Dir != row.Worktree+"/src" || row.State != signals.Working {
		t.Fatalf("the row is %+v", row)
	}
	w.sh(row.Worktree, "touch go.log")
	w.awaitRow(id, func(r store.Row) bool { return r.Added == 2 })
	w.wantSh(row.Worktree, "cat src/second; ls *.log", "KEY=first\ngo.log\nsetup.log")
	w.wantSh(w.dir, "git status --porcelain", "")
	w.roost("stop", id)
	w.roost("resume", id)
	w.awaitScreen(id, "^>")
	if history := w.roost("screen", id, "--history"); strings.Count(history, "installing") != 1 {
		t.Errorf("the setup should show once:\n%s", history)
	}
}

func TestFailedSetupKeepsTheTaskForAResume(t *testing.T) {
	w := repoWorld(t, `"worktreeSetup": ["sh", "-c", "[ -e mended.log ]"],`)
	id := w.roost("run", "--worktree", "echo ran >> out")
	row := w.awaitRow(id, func(r store.Row) bool { return !r.Alive })
	if row.State != signals.Failed || !strings.Contains(row.Problem, "worktreeSetup") || present(row.Dir+"/out") {
		t.Fatalf("the row is %+v", row)
	}
	w.sh(row.Dir, "touch mended.log")
	w.roost("resume", id)
	w.awaitRow(id, func(r store.Row) bool { return r.Added == 1 })
	w.wantSh(row.Dir, "cat out", "ran")
}

func TestWhoGetsAWorktree(t *testing.T) {
	w := repoWorld(t, `"worktreeIsolation": "children", "presets": {"apart": {"worktree": true}},`)
	has := func(args ...string) bool { return w.row(w.roost(append([]string{"run"}, args...)...)).Worktree != "" }
	if has("true") || !has("--preset", "apart", "true") || has("--preset", "apart", "--worktree=false", "true") {
		t.Error("the flag should win over the preset, and that over the setting")
	}
	w.env = append(w.env, "ROOST_SESSION=00000000")
	if !has("true") || has("--", "true") {
		t.Error("an agent's child should get one, unless it is a job")
	}

	w.dir = t.TempDir()
	w.fails("not in a git repository", "run", "--worktree", "true")
	w.sh(w.dir, "git init -q -b main")
	w.fails("no commits yet", "run", "--worktree", "true")
	id, notice, _ := w.try("", "run", "echo new > first")
	if row := w.awaitRow(id, func(r store.Row) bool { return r.Added == 1 }); row.Branch != "main" || !strings.Contains(notice, "runs without one") {
		t.Errorf("with no commits the row is %+v, and the notice %q", row, notice)
	}
	if diff := w.roost("diff", id); !strings.HasSuffix(diff, "+new") {
		t.Errorf("the diff is %s", diff)
	}
}

func TestFailedLaunchLeavesNoWorktree(t *testing.T) {
	w := repoWorld(t, "")
	w.fails("not installed", "run", "--worktree", "--", "no-such-program")
	w.fails("claude is not installed", "run", "--fanout", "coder,claude", "true")
	w.wantSh(w.dir, "git worktree list | wc -l | tr -d ' '; git branch; ls .roost/worktrees", "1\n* main")
}

func TestTenWorktreesAtOnce(t *testing.T) {
	w := repoWorld(t, "")
	together := func(args func(i int) []string) []string {
		outs := make([]string, 10)
		var running sync.WaitGroup
		for i := range outs {
			running.Go(func() {
				out, errs, status := w.try("", args(i)...)
				if outs[i] = out; status != 0 {
					t.Errorf("%q: %s", args(i), errs)
				}
			})
		}
		running.Wait()
		return outs
	}
	ids := together(func(i int) []string {
		return []string{"run", "--worktree", "--name", "same", "--", "cp", ".env", fmt.Sprint("made", i)}
	})
	together(func(i int) []string { return []string{"wait", ids[i]} })
	w.wantSh(w.dir, "git status --porcelain; grep -c roost .git/info/exclude; git worktree list | grep -c roost/same", "1\n10")
	together(func(i int) []string { return []string{"rm", ids[i]} })
	together(func(i int) []string { return []string{"restore", ids[i]} })
	together(func(i int) []string { return []string{"merge", ids[i]} })
	together(func(i int) []string { return []string{"rm", ids[i]} })
	w.wantSh(w.dir, "git status --porcelain; git branch; cat made* | grep -c first", "* main\n10")
}

func TestSubmodulesComeAlong(t *testing.T) {
	w := repoWorld(t, "")
	w.sh(w.dir, `git init -q -b main ../upstream; cd ../upstream; echo one > lib.c; git add -A; git commit -qm one; cd - >/dev/null
		git submodule -q add ../upstream lib; git commit -qm lib; rm -rf ../upstream`)
	row := w.work("sub", "cd lib; echo two >> lib.c; git commit -qam two; echo loose > new.c")
	if stat := w.roost("diff", "--stat", "sub"); !matches(`lib/lib.c +modified +\+1`, stat) || !matches(`lib/new.c +added`, stat) {
		t.Errorf("the diff is:\n%s", stat)
	}
	w.fails("submodule lib has uncommitted changes: new.c", "merge", "sub")
	before := w.sh(row.Dir, gitState+"; cd lib; "+gitState)
	w.roost("rm", "sub")
	w.sh(w.dir, "git gc -q --prune=now")
	w.roost("restore", "sub")
	w.wantSh(row.Dir, gitState+"; cd lib; "+gitState, before)
	w.sh(row.Dir, "rm lib/new.c")
	w.roost("merge", "sub")
	w.roost("rm", "sub")
	w.roost("purge", "sub")
	w.wantSh(w.dir, "git submodule -q update; git status --porcelain; cat lib/lib.c", "one\ntwo")

	// A submodule is a repository to work in, too.
	w.dir = w.path("lib")
	w.sh(w.dir, "git switch -q main")
	w.work("inner", "echo inner > inner.c")
	w.roost("merge", "inner")
	w.wantSh(w.dir, "git status --porcelain; cat inner.c", "inner")
}

func TestDiffShowsEverythingAndLeavesTheIndex(t *testing.T) {
	w := repoWorld(t, "")
	w.sh(w.dir, "git config diff.noprefix true; git config diff.external false; git config color.ui always")
	row := w.work("all", `echo 4 >> a.txt; git commit -qam four; echo staged > staged; git add staged
		mv "src/été 1.go" "src/été 2.go"; printf 'tab\033[2J\n' > 'odd "name'; printf '\0' > binary; echo x > ignored.log; git init -q empty
		git rm -q --cached README; git -c core.symlinks=true update-index --add --cacheinfo 120000,$(printf a.txt | git hash-object -w --stdin),link; git checkout -q link; git rm -q --cached link`)
	index := `cat "$(git rev-parse --git-path index)" | git hash-object --stdin`
	before := w.sh(row.Dir, "touch README; "+index)
	w.sh(w.dir, "echo later > later; git add later; git commit -qm later")
	want := `^a.txt +modified +\+1 −0\nbinary +added\nlink +added +\+1 −0\n"odd \\"name" +added +\+1 −0\nsrc/été 2.go +renamed\nstaged +added +\+1 −0\z`
	if stat := w.roost("diff", "--stat", "all"); !matches(want, stat) || row.Added != 4 || row.Removed != 0 {
		t.Errorf("the row has %+v, and the diff is:\n%s", row.Count, stat)
	}
	w.wantSh(row.Dir, index, before)
	w.wantSh(w.dir, `roost diff all | git apply --exclude=binary; tail -n1 a.txt; cat "src/été 2.go"`, "4\ncode")
	w.fails("empty/ is a repository of its own", "merge", "all")
	term := w.open("diff", "all")
	term.await(`\+tab␛\[2J`)

	// With no worktree, it is since the commit of the launch.
	w.sh(w.dir, "git add -A; git commit -qm applied; git pack-refs --all")
	id := w.roost("run", "echo 5 >> a.txt; git commit -qam five; echo n > new")
	w.awaitRow(id, func(r store.Row) bool { return r.Added == 2 && r.Branch == "main" })
	w.fails("no worktree of its own", "merge", id)
}

func TestFilesThatOnlyTheSourceIgnoresAreNeverMerged(t *testing.T) {
	w := repoWorld(t, "")
	w.sh(w.dir, `printf '\357\273\277secret key\r\n' > .worktreeinclude; echo 'secret key' >> .gitignore; echo hush > 'secret key'`)
	w.work("s", "grep -q hush 'secret key'; echo x > x")
	w.roost("merge", "s")
	w.wantSh(w.dir, "git show --format= --name-only", "x")
}

func TestBlockedMergeChangesNothing(t *testing.T) {
	w := repoWorld(t, "")
	row := w.work("m", "echo mine > a.txt; echo new > 'né w'; echo built > out.log; git add -f out.log; mkdir d; echo f > d/f")
	blocked := func(pattern string) {
		t.Helper()
		ours, theirs := w.sh(w.dir, gitState), w.sh(row.Dir, gitState)
		w.fails(pattern, "merge", "m")
		w.wantSh(w.dir, gitState, ours)
		w.wantSh(row.Dir, gitState, theirs)
	}
	w.sh(w.dir, "echo local > a.txt; touch 'né w' out.log d")
	blocked("local changes to a.txt, d/f, né w, out.log are in the way")
	w.sh(w.dir, "rm 'né w' out.log d; git commit -qam theirs")
	blocked("conflicts with main in a.txt; .*--hand-over")
	w.sh(w.dir, "git revert --no-edit HEAD; mkdir -p .git/hooks")
	w.write(".git/hooks/pre-commit", "#!/bin/sh\necho lint says no >&2; exit 1\n")
	blocked("lint says no")

	// Changes that are not in the way stay as they are, staged or not.
	w.sh(w.dir, "rm .git/hooks/pre-commit; echo staged >> README; git add README; echo loose >> README")
	w.roost("merge", "m", "-m", "#1 Make it mine")
	w.wantSh(w.dir, "git status --porcelain; cat a.txt; git log -1 --format=%s HEAD^2", "MM README\nmine\n#1 Make it mine")
	w.wantSh(row.Dir, "git status --porcelain; roost merge m; roost diff m", "nothing to merge into main")
	if got := w.row("m"); got.Added+got.Removed != 0 {
		t.Errorf("after the merge the row has %+v", got.Count)
	}

	// The base branch need not be checked out.
	w.sh(w.dir, "git switch -qc other")
	w.sh(row.Dir, "echo more > more")
	w.roost("merge", "m")
	w.wantSh(w.dir, "git show main:more; git branch --show-current; [ ! -e more ]", "more\nother")
}

func TestNoGitRunsWhileNothingChanges(t *testing.T) {
	w := repoWorld(t, "")
	log := filepath.Join(w.home, "git.log")
	w.shimGit(`echo "$*" >> '` + log + `'`)
	w.roost("wait", w.roost("run", "--", "true"))
	if present(log) {
		t.Fatal("a job with no worktree ran git")
	}
	id := w.roost("run", "--worktree", "echo x > x")
	w.awaitRow(id, func(r store.Row) bool { return r.Added == 1 && r.State == signals.Done })
	check(t, os.Remove(log))
	list := openList(w)
	list.await(`\+1 −0`)
	list.press("\x1b[B\x1b[A\x13")
	// A job's whole life gives a timer its chance.
	w.roost("wait", w.roost("run", "--", "sleep", "4"))
	w.roost("ls")
	if ran, err := os.ReadFile(log); err == nil {
		t.Errorf("git ran:\n%s", ran)
	}
}

func TestWorkingRowShowsItsLines(t *testing.T) {
	w := repoWorld(t, "")
	id := w.roost("run", "--worktree", "--", "sh", "-c", "seq 7 > new; for i in $(seq 1000); do echo step $i; sleep 0.1; done")
	w.awaitRow(id, func(r store.Row) bool { return r.Added == 7 && r.State == signals.Working })
}

func TestFanoutFromTheCommandLine(t *testing.T) {
	w := repoWorld(t, "")
	ids := strings.Fields(w.roost("run", "--fanout", "coder:2, :3", "--fanout", "coder:4", "--name", "count", "seq $MODEL > n; echo wrote $MODEL"))
	for i, id := range ids {
		w.awaitRow(id, func(r store.Row) bool { return r.Added == i+2 })
	}
	var attempts []struct {
		Row    store.Row
		Screen string
	}
	check(t, json.Unmarshal([]byte(w.roost("compare", "--json")), &attempts))
	if len(attempts) != 3 || attempts[1].Row.Name != "3 · count" || !strings.Contains(attempts[2].Screen, "wrote 4") {
		t.Fatalf("the attempts are %+v", attempts)
	}
	if table := w.roost("compare", ids[0]); !matches(`coder:4 · count +done +\d+s +1 +\+4 −0`, table) {
		t.Errorf("the comparison is:\n%s", table)
	}
	w.roost("compare", "--keep", ids[1])
	if rows := w.rows(); len(rows) != 1 || rows[0].ID != ids[1] || present(attempts[0].Row.Dir) {
		t.Errorf("what is left is %+v", rows)
	}
	twice := strings.Fields(w.roost("run", "--fanout", "coder,coder", "true"))
	if name := w.row(twice[1]).Name; name != "coder (2) · true" {
		t.Errorf("an agent's second try is named %q", name)
	}
}

func TestWorkspaceEnv(t *testing.T) {
	for _, shell := range []struct{ name, rc, hook string }{
		{"bash", ".bashrc", `load() { [ -e .envrc ] && . ./.envrc; }; PROMPT_COMMAND=load`},
		{"zsh", ".zshrc", `load() { [ -e .envrc ] && . ./.envrc; }; precmd_functions+=(load)`},
		{"fish", ".config/fish/config.fish", `function load --on-event fish_prompt; source .envrc; end`},
		{"tcsh", ".tcshrc", `alias precmd 'setenv TOOL "two words"'`},
	} {
		t.Run(shell.name, func(t *testing.T) {
			path, err := exec.LookPath(shell.name)
			if err != nil {
				t.Skip("needs " + shell.name)
			}
			w := newWorld(t, `{"envDenyList": ["AWS_*"]}`)
			w.env = append(w.env, "SHELL="+path, "AWS_OUTER=secret")
			w.write(shell.rc, "echo noise; touch ~/shell-ran\n"+shell.hook+"\n")
			w.write("plain/file", "")
			w.write("a project/.envrc", "export TOOL='two words' AWS_INNER=secret SAW=$AWS_OUTER")
			show := func(dir string) string {
				id := w.roost("run", "--dir", dir, "--", "sh", "-c", `echo "[$TOOL$AWS_INNER$AWS_OUTER$SAW]"`)
				w.roost("wait", id)
				return w.roost("screen", id)
			}
			if got := show("plain"); got != "[]" || present(w.path("shell-ran")) {
				t.Errorf("with nothing to load, a shell ran, or the agent saw %q", got)
			}
			if got := show("a project"); got != "[two words]" {
				t.Errorf("the agent saw %q", got)
			}
			w.write(shell.rc, "exec false\n")
			if _, notice, status := w.try("", "run", "--dir", "a project", "--", "true"); status != 0 || !strings.Contains(notice, "was not loaded") {
				t.Errorf("with a broken shell, the launch exited %d with %q", status, notice)
			}
		})
	}
}

func TestWorkspaceEnvFromDirenv(t *testing.T) {
	direnv, err := exec.LookPath("direnv")
	if err != nil {
		t.Skip("needs direnv")
	}
	w := repoWorld(t, `"workspaceEnv": "direnv", "worktreeSetup": ["direnv", "allow"],`)
	w.env = append(w.env, "PATH="+binDir+":"+filepath.Dir(direnv), "GONE=here")
	w.sh(w.dir, `echo 'export TOOL=$(basename "$PWD"); unset GONE' > .envrc; git add -A; git commit -qm envrc`)
	row := w.work("env", `echo "[$TOOL$GONE]"`)
	w.awaitScreen(row.ID, `^\[env-....\]$`)
}

func TestSetupRunsBeforeADrivenAgent(t *testing.T) {
	w := repoWorld(t, "")
	w.settings(`{"worktreeSetup": ["sh", "-c", "[ -t 0 ] && echo installed > peer.log"],
		"agentProfiles": {"peer": {"mode": "acp", "command": ["peer", "acp", ""]}}}`)
	id := w.roost("run", "--worktree", "--profile", "peer", "the task")
	w.dir = w.awaitRow(id, func(r store.Row) bool { return r.State == signals.Done && r.Queued == 0 }).Dir
	w.peerHeard(`^installed\nstarted[\s\S]*the task`)
	if n := strings.Count(w.read("peer.log"), "the task"); n != 1 {
		t.Errorf("the task arrived %d times", n)
	}
}
