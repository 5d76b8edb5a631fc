package environ

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"roost/session/agent"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/worktree"
)

// workspaceTime bounds the loading of a directory's environment, the fallback included.
const workspaceTime = 8 * time.Second

// The files that direnv, mise, asdf and the version managers' shell hooks act on.
const (
	direnvFiles = ".envrc"
	shellFiles  = direnvFiles + " mise.toml .mise.toml mise.local.toml .tool-versions .nvmrc .node-version .python-version .ruby-version"
)

// LoadWorkspace gives Env what dir would add to it in the user's shell.
// In a directory with nothing to load, nothing is run. After an error, Env is as it was.
func (s *Source) LoadWorkspace(dir string) error {
	// What direnv loaded for the launcher's directory must not follow it to another.
	loaded := strings.TrimPrefix(agent.Getenv(s.Env, "DIRENV_DIR"), "-")
	foreign := loaded != "" && !worktree.Within(dir, loaded)
	useShell := s.WorkspaceEnv == "shell" && (foreign || s.finds(dir, shellFiles))
	if !useShell && (s.WorkspaceEnv != "direnv" || !foreign && !s.finds(dir, direnvFiles)) {
		return nil
	}
	start := time.Now()
	// A project's .envrc is not to see what its agent may not.
	w := workspace{dir: dir, env: s.Allowed(), deadline: start.Add(workspaceTime * 3 / 4)}
	var shellErr error
	if useShell {
		env, err := w.fromShell()
		if shellErr = err; env != nil {
			s.Env = env
			return nil
		}
	}
	w.deadline = start.Add(workspaceTime)
	env, err := w.fromDirenv()
	if env != nil {
		s.Env = env
	} else if err = errors.Join(shellErr, err); err != nil {
		return fmt.Errorf("the directory's own environment was not loaded: %s", store.Problem(err))
	}
	return nil
}

// finds looks from start up to the home directory, whose files the launcher's shell has read.
func (s *Source) finds(start, names string) bool {
	home := agent.Getenv(s.Env, "HOME")
	for dir := start; dir != filepath.Dir(dir) && (dir != home || dir == start); dir = filepath.Dir(dir) {
		for name := range strings.FieldsSeq(names) {
			if syscall.Access(dir+"/"+name, 0) == nil {
				return true
			}
		}
	}
	return false
}

// A workspace's methods return nil and no error when their program is not there.
type workspace struct {
	dir      string
	env      []string
	deadline time.Time
}

func (w workspace) fromShell() ([]string, error) {
	const variable, mark = "ROOST_WORKSPACE", "roost-environment\n"
	shell := agent.Getenv(w.env, "SHELL")
	// A cd, and then the hooks that would run before the next prompt.
	script := `cd "$` + variable + `"; `
	switch filepath.Base(shell) {
	case "bash":
		script += `for hook in "${PROMPT_COMMAND[@]}"; do eval "$hook"; done`
	case "zsh":
		script += `for hook in precmd $precmd_functions; do (( $+functions[$hook] )) && $hook; done`
	case "fish":
		script += `emit fish_prompt`
	case "tcsh", "csh":
		script += "eval `alias precmd`"
	default:
		return nil, nil
	}
	out, err := w.output("/", append(w.env, variable+"="+w.dir), shell, "-i", "-c", script+"; echo "+strings.TrimSpace(mark)+"; /usr/bin/env -0")
	_, dump, ok := strings.Cut(string(out), mark)
	if !ok || !strings.HasSuffix(dump, "\x00") && err != nil {
		return nil, errors.Join(err, fmt.Errorf("%s ended before it had run its hooks", shell))
	}
	entries := strings.Split(dump, "\x00")
	return slices.DeleteFunc(entries[:len(entries)-1], func(entry string) bool { return strings.HasPrefix(entry, variable+"=") }), nil
}

func (w workspace) fromDirenv() ([]string, error) {
	direnv, err := agent.Find("direnv", w.dir, w.env)
	if err != nil {
		return nil, nil
	}
	out, err := w.output(w.dir, w.env, direnv, "export", "json")
	if err != nil || len(out) == 0 {
		return nil, err
	}
	var changes map[string]*string // null unsets
	if err := json.Unmarshal(out, &changes); err != nil {
		return nil, fmt.Errorf("direnv: %w", err)
	}
	env := proc.Unset(w.env, func(name string) bool {
		_, changed := changes[name]
		return changed
	})
	for name, value := range changes {
		if value != nil {
			env = append(env, name+"="+*value)
		}
	}
	return env, nil
}

func (w workspace) output(dir string, env []string, program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithDeadline(context.Background(), w.deadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	// With no terminal, an interactive shell cannot take the user's. A daemon that it starts may keep the pipe.
	cmd.Dir, cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = dir, env, &syscall.SysProcAttr{Setsid: true}, 100*time.Millisecond
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return out, nil
	case ctx.Err() != nil:
		err = errors.New("it took too long")
	case exited && len(exit.Stderr) > 0:
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return out, fmt.Errorf("%s: %w", filepath.Base(program), err)
}
