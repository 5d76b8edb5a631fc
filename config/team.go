package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"roost/profile"
)

// The values of mcpMode: which MCP servers a session in a group gets.
const (
	MCPProject = "project" // roost and the project's
	MCPNone    = "none"    // roost alone
	MCPUser    = "user"    // the agent's own too
	MCPOff     = "off"     // not even roost: it is launched as if it had no group
)

// CheckMCPMode refuses a word that is no mode. An empty one is no choice, and passes.
func CheckMCPMode(mode string) error {
	if modes := []string{MCPProject, MCPNone, MCPUser, MCPOff}; mode != "" && !slices.Contains(modes, mode) {
		return fmt.Errorf("an MCP mode is %s, not %.40q", anyOf(modes), mode)
	}
	return nil
}

// A Team is the sessions that `roost up` starts in one group.
type Team struct {
	Name    string // empty where `team` is a bare array
	Root    string // the project that declares it; empty for the user's own
	Members []Member
}

// A Member is one of a team's sessions. Only its name is required.
type Member struct {
	Name     string `json:"name"`
	Preset   string `json:"preset"`
	Profile  string `json:"profile"`
	Model    string `json:"model"`
	Thinking string `json:"thinking"`
	Worktree *bool  `json:"worktree"`
	Task     string `json:"task"`
	MCPMode  string `json:"mcpMode"`
}

// TeamsFor returns the team with that name, or with none the project's teams, else the user's.
// A team with no name of its own takes the one given, else its directory's.
func (s *Settings) TeamsFor(name, dir string) (teams []Team, err error) {
	if t, ok := s.Teams[name]; ok && name != "" {
		teams = []Team{t}
	} else if t, ok := s.Teams[""]; ok && name != "" && len(s.Teams) == 1 {
		t.Name = name
		return []Team{t}, nil
	}
	var names []string
	for _, key := range slices.Sorted(maps.Keys(s.Teams)) {
		t := s.Teams[key]
		if t.Name == "" && t.Root != "" {
			t.Name = filepath.Base(t.Root)
		} else if t.Name == "" {
			t.Name = filepath.Base(repositoryRoot(dir))
		}
		if names = append(names, t.Name); name == "" || key == "" && t.Name == name && teams == nil {
			teams = append(teams, t)
		}
	}
	if own := func(t Team) bool { return t.Root == "" }; slices.ContainsFunc(teams, func(t Team) bool { return !own(t) }) {
		teams = slices.DeleteFunc(teams, own)
	}
	switch {
	case s.AwaitsTrust() && slices.ContainsFunc(s.Project.gated, func(e entry) bool { return e.key == "team" }) && (name == "" || teams == nil):
		return nil, errors.New("the project's team is not trusted yet\nhint: read it, and allow it, with: roost trust")
	case len(names) == 0:
		return nil, errors.New("no team is declared\nhint: add one under \"team\" in .roost/roost.json")
	case len(teams) == 0:
		return nil, fmt.Errorf("no team named %q%s\nhint: the teams are: %s", name, didYouMean(name, names), strings.Join(names, ", "))
	}
	return teams, nil
}

// readTeams reads an array of members, or an object of such arrays by team.
func (r *reader) readTeams(e entry) {
	if kindOf(e.value) == "an array" {
		r.readTeam(e.key, entry{value: e.value})
		return
	}
	r.each(e.key, e.value, func(key string, team entry) {
		if r.report(key, checkName(team.key)) {
			r.readTeam(key, team)
		}
	})
}

// readTeam leaves out a bad member whole: with a key missing, it would be another agent or work in another place.
func (r *reader) readTeam(key string, e entry) {
	var members []json.RawMessage
	if !r.report(key, decode(e.value, reflect.ValueOf(&members))) {
		return
	}
	team := Team{Name: e.key}
	if r.project != nil {
		team.Root = filepath.Dir(filepath.Dir(r.file))
	}
	for i, raw := range members {
		var m Member
		err := decode(raw, reflect.ValueOf(&m))
		switch {
		case err != nil:
		case m.Name == "":
			err = errors.New("it needs a name")
		case slices.ContainsFunc(team.Members, func(other Member) bool { return other.Name == m.Name }):
			err = fmt.Errorf("another member is named %.40q", m.Name)
		default:
			err = errors.Join(profile.CheckModel(m.Model), profile.CheckThinking(m.Thinking), CheckMCPMode(m.MCPMode))
		}
		if r.report(fmt.Sprintf("%s[%d]", key, i), err) {
			team.Members = append(team.Members, m)
		}
	}
	r.settings.Teams[team.Name] = team
}

// LoadMCP returns the project's .mcp.json and its servers, or nil if it has none.
// They run commands, so the file needs trust of its own.
func LoadMCP(dir string) (*Project, map[string]json.RawMessage, error) {
	dir, err := projectDir(dir)
	if err != nil {
		return nil, nil, err
	}
	paths := append(present(dir, ".mcp.json"), present(repositoryRoot(dir), ".mcp.json")...)
	if len(paths) == 0 {
		return nil, nil, nil
	}
	var file struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	text, object, err := readFile(paths[0])
	if err == nil && json.Unmarshal(object, &file) != nil {
		err = errors.New("mcpServers must be an object")
	}
	if err != nil {
		return nil, nil, errors.New(inert(paths[0] + ": " + err.Error()))
	}
	p := newProject(paths[0], text)
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		p.gated = append(p.gated, entry{name, file.Servers[name]})
	}
	return p, file.Servers, nil
}
