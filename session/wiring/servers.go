package wiring

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"roost/profile"
	"roost/session/agent"
)

// drive lists the servers for a driver.
func drive(c *agent.Config, names []string, servers map[string]json.RawMessage) error {
	var errs []error
	for _, name := range names {
		s := agent.MCPServer{Name: name, Approved: name == ServerName}
		if json.Unmarshal(servers[name], &s) != nil || (s.Command == "") == (s.URL == "") {
			errs = append(errs, fmt.Errorf("the server %q must have a command or a url", name))
			continue
		} else if s.URL != "" && s.Type != "sse" {
			s.Type = "http"
		}
		// Claude gets them in a file, where no secret may go, and fills them in itself.
		if name != ServerName && c.Profile.Mode != profile.ModeClaudeStream {
			expandServer(&s, c.Env)
		}
		c.MCPServers = append(c.MCPServers, s)
	}
	return errors.Join(errs...)
}

func expandServer(s *agent.MCPServer, env []string) {
	s.Command, s.URL = expand(s.Command, env), expand(s.URL, env)
	for i, arg := range s.Args {
		s.Args[i] = expand(arg, env)
	}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for name, value := range values {
			values[name] = expand(value, env)
		}
	}
}

// expand replaces ${NAME} and ${NAME:-default}, as readers of .mcp.json do. os.Expand would take $NAME too.
func expand(text string, env []string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text
		}
		name, fallback, _ := strings.Cut(inside, ":-")
		out.WriteString(before + cmp.Or(agent.Getenv(env, name), fallback))
		text = after
	}
}
