package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"roost/session/store"
	"roost/signals"
)

// coderScript is an agent that runs its task, and each reply, as a shell line. It notes review comments, and resolves conflicts.
const coderScript = `MODEL=$1; line=$2
while :; do
	case $line in
	"Review comment"*) printf '%s\n' "$line" >> review.txt ;;
	"Your work conflicts"*) git commit -qam mine; git merge -q main; echo both > a.txt; git commit -qam resolved ;;
	*) eval "$line" ;;
	esac
	printf '> '; read -r line || exit
done
`

// repoWorld returns a world whose directory is a repository, with a space and accents in its path.
// more is further settings, each followed by a comma.
func repoWorld(t *testing.T, more string) *world {
	w := newWorld(t, "")
	script := filepath.Join(w.home, "coder.sh")
	check(t, os.WriteFile(script, []byte(coderScript), 0o600))
	w.settings(`{` + more + `"defaultProfile": "coder", "agentProfiles": {"coder": {"command": ["sh", "` + script + `", "{model}", "{task}"],
		"defaultModel": "plain", "prompt": "^> ?$", "settleMs": 500}}}`)
	w.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[protocol \"file\"]\nallow = always\n")
	w.env = append(w.env, "GIT_CONFIG_NOSYSTEM=1")
	w.dir = w.path("mon dépôt")
	w.write("README", "")
	w.sh(w.dir, `git init -q -b main; seq 3 > a.txt; mkdir src; echo code > "src/été 1.go"
		printf '.env\n*.log\nnode_modules/\n' > .gitignore; echo .env > .worktreeinclude; echo KEY=first > .env
		git add -A; git commit -qm start`)
	return w
}

// sh runs a script that must succeed, and returns its output, trimmed.
func (w *world) sh(dir, script string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, w.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// wantSh fails unless the script prints want.
func (w *world) wantSh(dir, script, want string) {
	w.t.Helper()
	if got := w.sh(dir, script); got != want {
		w.t.Fatalf("%s printed:\n%s\nwant:\n%s", script, got, want)
	}
}

// work runs a script to its end, as a job in a new worktree.
func (w *world) work(name, script string) store.Row {
	w.t.Helper()
	id := w.roost("run", "--worktree", "--name", name, "--", "sh", "-ec", script)
	row := w.awaitRow(id, func(r store.Row) bool { return !r.Alive })
	if row.State != signals.Done {
		w.t.Fatalf("%s failed:\n%s", script, w.roost("screen", id))
	}
	return row
}

// gitState prints all that git knows of a checkout, and the text of its files.
const gitState = `git rev-parse HEAD; git branch --show-current; git --no-optional-locks status --porcelain --ignored; git ls-files --stage
	for f in * .[e]nv src/* lib/*; do if [ -f "$f" ]; then echo "$f:"; cat "$f"; fi; done`

// shimGit puts a script before git, which gets git's arguments.
func (w *world) shimGit(script string) {
	dir := w.t.TempDir()
	check(w.t, os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\n"+script+"\nexec "+filepath.Join(binDir, "git")+` "$@"`+"\n"), 0o755))
	w.env = append(w.env, "PATH="+dir+":"+binDir)
}

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
