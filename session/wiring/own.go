package wiring

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"

	"roost/session/agent"
)

// ownMark stands for each of an agent's own servers in turn, for one that shuts them out only by name.
const ownMark = "{ownServer}"

// ownServers returns the servers in an agent's own files, less those to keep.
func ownServers(files []string, c *agent.Config, keep []string) (own []string, errs []error) {
	for _, path := range files {
		path = expand(path, c.Env)
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(agent.Getenv(c.Env, "HOME"), rest)
		} else if path == "" {
			continue
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(c.Dir, path)
		}
		names, err := serversIn(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, fmt.Errorf("it keeps its own servers in %s: %w", path, err))
		}
		for _, name := range names {
			if strings.ContainsAny(name, ".={") { // which an argument would take for syntax
				errs = append(errs, fmt.Errorf("it keeps its own server %q", name))
			} else if !slices.Contains(keep, name) {
				own = append(own, name)
			}
		}
	}
	return own, errs
}

// repeatArgs gives each argument that holds the mark once for each server.
func repeatArgs(template, own []string) (args []string) {
	for _, arg := range template {
		if !strings.Contains(arg, ownMark) {
			args = append(args, arg)
			continue
		}
		for _, name := range own {
			args = append(args, strings.ReplaceAll(arg, ownMark, name))
		}
	}
	return args
}

// repeatMembers does the same for each member of a JSON object that is named by the mark.
func repeatMembers(template json.RawMessage, own []string) json.RawMessage {
	var members map[string]json.RawMessage
	if !bytes.Contains(template, []byte(ownMark)) || json.Unmarshal(template, &members) != nil {
		return template
	}
	out := map[string]json.RawMessage{}
	for key, value := range members {
		for _, name := range repeatArgs([]string{key}, own) {
			out[name] = repeatMembers(value, own)
		}
	}
	data, _ := json.Marshal(out)
	return data
}

// serversIn returns the names of the servers in a settings file of Codex, Copilot or opencode.
func serversIn(path string) ([]string, error) {
	var file struct {
		Servers map[string]struct{} `json:"mcpServers" toml:"mcp_servers"`
		MCP     map[string]struct{} `json:"mcp" toml:"-"`
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if filepath.Ext(path) == ".toml" {
		err = toml.Unmarshal(data, &file)
	} else if data, err = hujson.Standardize(append(bytes.TrimPrefix(data, []byte("\ufeff")), '\n')); err == nil {
		err = json.Unmarshal(data, &file)
	}
	return slices.Concat(slices.Sorted(maps.Keys(file.Servers)), slices.Sorted(maps.Keys(file.MCP))), err
}
