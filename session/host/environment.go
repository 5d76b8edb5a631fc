package host

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"roost/profile"
	"roost/session/agent"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wire"
)

// SessionVariable holds the id of the session that a process runs in.
const SessionVariable = "ROOST_SESSION"

const sshVariable = "SSH_AUTH_SOCK"

// allowedEnv returns what the settings let through of the launcher's environment.
func (s *Spec) allowedEnv() []string { return s.EnvRules.Apply(s.Env, nil) }

// envFor is allowedEnv with a profile's own variables.
func (s *Spec) envFor(p profile.Profile, v profile.Values) []string {
	return s.EnvRules.Apply(s.Env, p.Environ(v))
}

// environment returns the agent's, and notes in the record what may be kept of it.
func (h *host) environment(p profile.Profile, v profile.Values) []string {
	h.Record.Env, h.Record.EnvNames = profile.Keep(h.spec.allowedEnv())
	env := h.spec.envFor(p, v)
	own := map[string]string{"TERM": "xterm-256color", "PWD": h.Record.Dir, SessionVariable: h.ID}
	if agent.Getenv(env, "COLORTERM") == "" {
		own["COLORTERM"] = "truecolor"
	}
	if socket := agent.Getenv(env, sshVariable); socket != "" {
		own[sshVariable] = linkSSHAgent(h.Home, socket)
	}
	env = proc.Unset(env, func(name string) bool { return own[name] != "" })
	for name, value := range own {
		env = append(env, name+"="+value)
	}
	return env
}

// linkSSHAgent returns a link to socket. The socket goes with the SSH login that made it,
// and the link can then be turned to a later login's.
func linkSSHAgent(home store.Home, socket string) string {
	if filepath.Dir(socket) == home.Path("ssh") {
		return socket
	}
	sum := sha256.Sum256([]byte(socket))
	link := home.Path("ssh", fmt.Sprintf("%x", sum[:4]))
	short, err := wire.ShortPath(link)
	if errors.Join(err, os.MkdirAll(filepath.Dir(link), 0o700), renameio.Symlink(socket, link)) != nil {
		return socket
	}
	return short
}

// RenewSSHAgent turns the links whose SSH agent has gone to the caller's own.
func RenewSSHAgent(home store.Home) {
	socket, err := filepath.EvalSymlinks(os.Getenv(sshVariable))
	if err != nil || !filepath.IsAbs(socket) {
		return
	}
	links, _ := os.ReadDir(home.Path("ssh"))
	for _, entry := range links {
		link := home.Path("ssh", entry.Name())
		if target, _ := os.Readlink(link); target == socket {
			continue
		}
		if c, err := wire.Dial(link); err == nil {
			c.Close()
		} else if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
			_ = renameio.Symlink(socket, link) // at worst it stays as it was
		}
	}
}
