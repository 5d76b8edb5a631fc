//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const cols, rows, history = 120, 36, 10000

// A mux holds the command lines that drive one multiplexer. A session runs a script.
type mux struct {
	env    []string
	start  func(name, script string) []string // nil: a bare PTY
	attach func(name string) []string
	list   []string
	// poll is what a manager built on this multiplexer runs to learn a session's state.
	poll func(name string) []string
}

func newMux(name, dir string) mux {
	m := mux{env: []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8"}}
	config := func(file, text string) string {
		path := filepath.Join(dir, file)
		check(os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	switch name {
	case "bare":
	case "roost":
		config("roost.json", `{"defaultProfile": `+strconv.Quote(*patterns)+`, "agentProfiles": {"bench": {"command": ["/bin/sh"], "working": "esc to interrupt", "waiting": "Enter to confirm|Do you want to"}}}`)
		m.env = append(m.env, "ROOST_HOME="+dir)
		m.start = func(name, script string) []string {
			return []string{"roost", "run", "--profile", *patterns, "--name", name, "--size", fmt.Sprintf("%dx%d", cols, rows), "--", "/bin/sh", script}
		}
		m.attach = func(name string) []string { return []string{"roost", "attach", name} }
		m.list = []string{"roost", "ls"}
	case "tmux":
		conf := config("tmux.conf", fmt.Sprintf("set -g history-limit %d\nset -g status off\nset -s escape-time 0\nset -as terminal-features ',*:RGB'\n", history))
		tmux := func(args ...string) []string {
			return append([]string{"tmux", "-S", filepath.Join(dir, "tmux"), "-f", conf}, args...)
		}
		m.start = func(name, script string) []string {
			return tmux("new", "-d", "-s", name, "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows), "/bin/sh", script)
		}
		m.attach = func(name string) []string { return tmux("attach", "-t", "="+name) }
		m.list = tmux("ls")
		m.poll = func(name string) []string { return tmux("capture-pane", "-p", "-e", "-J", "-t", "="+name+":") }
	case "zellij":
		conf := config("zellij.kdl", fmt.Sprintf("show_startup_tips false\nshow_release_notes false\npane_frames false\nsession_serialization false\nscroll_buffer_size %d\ndefault_layout %q\n", history, config("layout.kdl", "layout { pane; }\n")))
		m.env = append(m.env, "ZELLIJ_CONFIG_FILE="+conf, "ZELLIJ_SOCKET_DIR="+dir)
		m.start = func(name, script string) []string {
			return []string{"env", "SHELL=" + script, "zellij", "attach", "--create-background", name}
		}
		m.attach = func(name string) []string { return []string{"zellij", "attach", name} }
		m.list = []string{"zellij", "ls"}
	default:
		panic("unknown multiplexer " + name)
	}
	return m
}

// A rig is one multiplexer in a scratch directory.
type rig struct {
	mux
	dir  string
	bare map[string]*terminal
}

func (r *rig) command(argv []string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Dir = r.env, r.dir
	return cmd
}

func (r *rig) run(argv []string) {
	if err := r.command(argv).Run(); err != nil {
		panic(fmt.Errorf("%s: %w", strings.Join(argv, " "), err))
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name string, data []byte) string {
	check(os.WriteFile(r.path(name), data, 0o700))
	return r.path(name)
}

// session starts a child in the given role and returns once it runs.
func (r *rig) session(name, role, file string) {
	script := r.write(name+".sh", fmt.Appendf(nil, "#!/bin/sh\nexec %s child %s %s %s\n", must(os.Executable()), role, r.path(name), file))
	if r.start != nil {
		r.run(r.start(name, script))
	} else {
		if r.bare == nil {
			r.bare = map[string]*terminal{}
		}
		r.bare[name] = openTerminal(r.command([]string{script}))
	}
	awaitFile(r.path(name + ".up"))
}

// view returns a terminal that shows the session.
func (r *rig) view(name string) *terminal {
	if r.start == nil {
		return r.bare[name]
	}
	return openTerminal(r.command(r.attach(name)))
}
