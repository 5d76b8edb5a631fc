// Package environ works out the environment that an agent runs in, from its launcher's.
package environ

import (
	"roost/profile"
	"roost/session/agent"
	"roost/session/proc"
	"roost/session/store"
)

// A Source is the launcher's environment, and the settings that bear on it.
type Source struct {
	Env          []string
	EnvRules     profile.EnvRules
	WorkspaceEnv string
}

// Allowed returns what the settings let through.
func (s *Source) Allowed() []string { return s.EnvRules.Apply(s.Env, nil) }

// With is Allowed with a profile's own variables.
func (s *Source) With(p profile.Profile, v profile.Values) []string {
	return s.EnvRules.Apply(s.Env, p.Environ(v))
}

// OfAgent is With, and what roost tells every agent of its terminal and its session.
func (s *Source) OfAgent(session store.Session, p profile.Profile, v profile.Values) []string {
	env := s.With(p, v)
	own := map[string]string{"TERM": "xterm-256color", "PWD": v.Cwd, SessionVariable: session.ID}
	if agent.Getenv(env, "COLORTERM") == "" {
		own["COLORTERM"] = "truecolor"
	}
	if socket := agent.Getenv(env, sshVariable); socket != "" {
		own[sshVariable] = linkSSHAgent(session.Home, socket)
	}
	env = proc.Unset(env, func(name string) bool { return own[name] != "" })
	for name, value := range own {
		env = append(env, name+"="+value)
	}
	return env
}

// SessionVariable holds the id of the session that a process runs in.
const SessionVariable = "ROOST_SESSION"
