package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"roost/profile"
)

// ImportNid turns the agents of a nid YAML file into the text of a roost.json.
// The problems name all that it could not carry over as it was.
func ImportNid(path string) ([]byte, []Problem, error) {
	top, err := readYAML(path)
	if err != nil {
		return nil, nil, errors.New(inert(fmt.Sprintf("%s: %v", path, err)))
	}
	var agents map[string]yaml.Node
	node := top["agents"]
	if err := node.Decode(&agents); err != nil {
		return nil, nil, errors.New(inert(fmt.Sprintf("%s: agents: %v", path, yamlError(err))))
	}
	if len(agents) == 0 {
		return nil, nil, fmt.Errorf("%s has no agents\nhint: give a nid file, with an \"agents:\" map at its top level", path)
	}

	im := importer{file: path}
	for _, key := range slices.Sorted(maps.Keys(top)) {
		if key != "agents" {
			im.note(key, "left out: only agents are imported")
		}
	}
	profiles := map[string]importedProfile{}
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		node := agents[name]
		p, err := im.agent(name, &node)
		if _, taken := agents[p.Name]; err == nil && p.Name != name && taken {
			err = fmt.Errorf("%q is taken too", p.Name)
		}
		if err != nil {
			im.note("agents."+name, "left out: "+err.Error())
			continue
		}
		profiles[p.Name] = importedProfile{Profile: p}
	}
	if len(profiles) == 0 {
		return nil, im.problems, fmt.Errorf("no agent in %s could be carried over", path)
	}

	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false) // patterns are full of ">"
	enc.SetIndent("", "  ")
	err = enc.Encode(map[string]map[string]importedProfile{profilesKey: profiles})
	return out.Bytes(), im.problems, err
}

// importedProfile hides the two keys of a stored profile that are not for a settings file.
type importedProfile struct {
	profile.Profile
	Name   string `json:"name,omitempty"`
	Source string `json:"source,omitempty"`
}

func readYAML(path string) (map[string]yaml.Node, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var top map[string]yaml.Node
	return top, yamlError(yaml.Unmarshal(text, &top))
}

// yamlError keeps the line and the cause, on one line and without Go's types.
func yamlError(err error) error {
	if err == nil {
		return nil
	}
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		text = typeErr.Errors[0]
	}
	if line, _, ok := strings.Cut(text, "cannot unmarshal"); ok {
		text = line + "the wrong type of value"
	}
	if strings.HasSuffix(text, "cannot start any token") {
		text += ", such as a tab in the indentation"
	}
	return errors.New(text)
}

type importer struct {
	file     string
	problems []Problem
}

func (im *importer) note(key, cause string) {
	im.problems = append(im.problems, Problem{im.file, key, cause})
}

// agent converts one agent. A key that decides what runs must carry over; any other may be left out.
func (im *importer) agent(name string, node *yaml.Node) (profile.Profile, error) {
	p := profile.Profile{Name: name, Task: profile.Task{How: profile.TaskType}}
	var keys map[string]yaml.Node
	if err := errors.Join(checkName(name), yamlError(node.Decode(&keys))); err != nil {
		return p, err
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		next, value := p, keys[key]
		if value.ShortTag() == "!!null" {
			continue
		}
		err := im.convert(&next, "agents."+name+".", key, &value)
		if err == nil {
			err = next.Check()
		}
		switch {
		case err == nil:
			p = next
		case key == "command" || key == "args" || key == "mode":
			return p, fmt.Errorf("%s: %w", key, err)
		default:
			im.note("agents."+name+"."+key, "left out: "+err.Error())
		}
	}

	switch {
	case checkProfileName(name) != nil:
		p.Name = "nid-" + name
		im.note("agents."+name, fmt.Sprintf("renamed to %q, since roost reserves the name", p.Name))
	case profile.BuiltinTOML(name) != nil && len(p.Command) > 0:
		im.note("agents."+name, "takes the place of roost's built-in profile; rename it to keep both")
	}
	switch {
	case len(p.Command) > 0:
		p.Command, p.Args = slices.Concat(p.Command, p.Args), nil
	case profile.BuiltinTOML(name) != nil:
		p.Extends = name
	default:
		return p, errors.New("it has no command")
	}
	return p, p.Check()
}

// convert carries one key over.
func (im *importer) convert(p *profile.Profile, prefix, key string, value *yaml.Node) error {
	var err error
	switch key {
	case "command":
		p.Command, err = words(value)
	case "args":
		err = value.Decode(&p.Args)
	case "modelArgs":
		err = value.Decode(&p.Model)
		if len(p.Model) > 0 && !strings.Contains(strings.Join(p.Model, " "), "{model}") {
			p.Model = append(p.Model, "{model}")
			im.note(prefix+key, `places no {model}, so the model goes after it`)
		}
	case "promptPattern":
		err = value.Decode(&p.Prompt)
	case "busyPattern":
		err = value.Decode(&p.Working)
	case "description":
		err = value.Decode(&p.Description)
	case "interrupt":
		p.Interrupt, err = words(value)
		p.Interrupt = slices.DeleteFunc(p.Interrupt, func(key string) bool { return key == "" })
	case "quietMs":
		var ms int
		err = value.Decode(&ms)
		if p.SettleMs = min(max(ms, 500), 60000); err == nil && p.SettleMs != ms {
			im.note(prefix+key, fmt.Sprintf("%d became %d, the nearest that settleMs allows", ms, p.SettleMs))
		}
	case "env":
		p.Env, err = im.env(prefix+"env.", value)
	case "mode", "models", "defaultModel", "mcp", "systemPrompt":
		err = setFromYAML(fieldsOf(p)[key], value)
	default:
		err = errors.New("roost has no such key")
	}
	return yamlError(err)
}

func (im *importer) env(prefix string, value *yaml.Node) (map[string]string, error) {
	var env map[string]string
	if err := value.Decode(&env); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if err := checkVariable(name, env[name]); err != nil {
			im.note(prefix+name, "left out: "+err.Error())
			delete(env, name)
		} else if strings.Contains(env[name], "${") {
			im.note(prefix+name, "kept as written: roost does not expand ${…}")
		}
	}
	return env, nil
}

// words decodes a scalar or a sequence of them.
func words(value *yaml.Node) ([]string, error) {
	list := make([]string, 1)
	if value.Decode(&list[0]) == nil {
		return list, nil
	}
	err := value.Decode(&list)
	return list, err
}

// setFromYAML is for a key that is spelt and shaped alike in both schemas.
func setFromYAML(f field, value *yaml.Node) error {
	var generic any
	if err := value.Decode(&generic); err != nil {
		return err
	}
	raw, err := json.Marshal(generic)
	if err != nil {
		return errors.New("the wrong type of value")
	}
	return f.set(raw)
}
