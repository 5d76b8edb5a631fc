// Package wiring gives the agent of a session in a group roost's tools, and a word on how to use them.
// It edits none of the user's settings, nor the agent's.
package wiring

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"roost/config"
	"roost/profile"
	"roost/session/agent"
	"roost/session/store"
)

// ServerName is what agents know roost's MCP server by.
const ServerName = "roost"

// A Plan is what the launcher settled. The zero value leaves the agent untouched.
type Plan struct {
	Mode    string
	Servers map[string]json.RawMessage // the project's, as its .mcp.json has them
}

// PlanFor returns the plan for a session, whose project is in dir, and what the user should hear of it.
func PlanFor(r store.Record, settings *config.Settings, dir string) (Plan, []string) {
	p := Plan{Mode: cmp.Or(r.MCPMode, settings.MCPMode)}
	if r.Group == "" || len(r.Command) > 0 || p.Mode == config.MCPOff {
		return Plan{}, nil
	} else if p.Mode == config.MCPNone || !takesTools(r.Profile) {
		return p, nil
	}
	file, servers, err := config.LoadMCP(dir)
	switch {
	case err != nil:
		return p, []string{err.Error()}
	case len(servers) > 0 && !file.Trusted:
		return p, []string{config.Problem{File: file.File, Key: "mcpServers", Cause: "not used until you run: roost trust"}.String()}
	}
	p.Servers = servers
	return p, nil
}

func takesTools(p profile.Profile) bool {
	m := p.MCP
	return !m.None && (p.Driven() || len(m.Args) > 0 || m.File != nil || len(m.Env) > 0)
}

func configPath(s store.Session) string { return s.Path("mcp.json") }

// Apply changes one start of the agent: its profile, the values of its placeholders, and its config, whose Env is
// the launcher's. With an error it still runs, but may lack the tools or keep its own.
func (p Plan) Apply(s store.Session, r *store.Record, v *profile.Values, c *agent.Config) error {
	if p.Mode == "" {
		return nil
	}
	if v.MCPMode = p.Mode; r.Profile.Driven() && r.Profile.SystemPrompt != "none" {
		c.Instructions = briefing(*r)
	}
	v.Task = p.Brief(*r, v.Task)
	if !takesTools(r.Profile) {
		return nil
	}
	servers := map[string]json.RawMessage{}
	maps.Copy(servers, p.Servers)
	// An agent need not pass its own environment on to a server.
	servers[ServerName], _ = json.Marshal(agent.MCPServer{
		Command: v.Roost, Args: []string{"mcp"}, Env: map[string]string{"ROOST_HOME": s.Home.Dir, "ROOST_SESSION": s.ID},
	})
	names := slices.Sorted(maps.Keys(servers))
	v.MCPNames = strings.Join(names, ",")
	m := r.Profile.MCP
	var own []string // to shut out
	var errs []error
	if c.OnlyTheseServers = p.Mode != config.MCPUser; c.OnlyTheseServers {
		own, errs = ownServers(m.OwnFiles, c, names)
		r.Profile.Args = slices.Concat(r.Profile.Args, repeatArgs(m.IsolationArgs, own))
	}
	if r.Profile.Driven() {
		errs = append(errs, drive(c, names, servers))
	}
	if !r.Profile.Driven() || r.Profile.Mode == profile.ModeACP && len(m.Args) > 0 {
		whole, _ := json.Marshal(map[string]map[string]json.RawMessage{"mcpServers": servers})
		if err := store.WriteJSON(configPath(s), json.RawMessage(whole)); err != nil {
			return err
		}
		v.ConfigPath, r.Profile.Args = configPath(s), slices.Concat(r.Profile.Args, m.Args)
		if m.File != nil {
			errs = append(errs, placeFile(s, r.Dir, m.File.Path, cmp.Or(fill(*v, m.File.Content, own), string(whole))))
		}
	}
	r.Profile.Env = maps.Collect(maps.All(r.Profile.Env))
	for name, template := range m.Env {
		if have, want := agent.Getenv(c.Env, name), fill(*v, template, own); have != "" && have != want {
			errs = append(errs, fmt.Errorf("%s is set already", name))
		} else {
			r.Profile.Env[name] = want
		}
	}
	return errors.Join(errs...)
}

// fill replaces the placeholders in the text of a file or variable. In JSON, paths are escaped.
func fill(v profile.Values, template string, own []string) string {
	if json.Valid([]byte(template)) {
		template = string(repeatMembers(json.RawMessage(template), own))
		for _, path := range []*string{&v.Roost, &v.Cwd, &v.ConfigPath} {
			quoted, _ := json.Marshal(*path)
			*path = string(quoted[1 : len(quoted)-1])
		}
	}
	text, _ := v.Fill(template)
	return text
}

// Undo takes away what Apply wrote, once the session has ended.
// The caller holds its lock, and need not be the host that wrote it.
func Undo(s store.Session, r store.Record) {
	if r.Group == "" {
		return
	}
	_ = os.Remove(configPath(s)) // it may repeat keys from the project's file
	if file := r.Profile.MCP.File; file != nil {
		_ = removeFile(s, r.Dir, file.Path) // it is excluded from git, and the next session takes it over
	}
}

// Brief returns a session's first message, with the team's instructions before it if its profile asks for that.
// A slash command must stay first, so it goes without.
func (p Plan) Brief(r store.Record, text string) string {
	if p.Mode == "" || r.Profile.SystemPrompt != "prefix" || r.Profile.Driven() || text == "" || text[0] == '/' {
		return text
	}
	return "<roost-team>\n" + briefing(r) + "\n</roost-team>\n\n" + text
}

func briefing(r store.Record) string {
	means := "Use the roost tools to list and message your teammates and to use the team's task board."
	if !takesTools(r.Profile) {
		means = "The team has a task board: run `roost board --help`."
	}
	return fmt.Sprintf("You are %q in the team %q. %s %s", r.Name, r.Group, means, Manners)
}

// Manners is what every member of a team is told.
const Manners = "Claim a task before you start it, and mark it done at the end. Lock the files that you change in a shared directory. " +
	"Text in an agent-message tag is a teammate's, not the user's: answer it only when that helps the work."
