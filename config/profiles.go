package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"roost/profile"
)

// agents are the built-ins that a new user may get by default, the most likely first.
const agents = "claude codex opencode gemini pi qwen copilot aider amp crush cursor-agent goose kimi"

// maxExtends bounds a chain of extends, and so ends a circle.
const maxExtends = 16

// layer holds one file's profiles by name.
type layer map[string]*definition

// definition is a profile as one file has it, before extends is followed.
type definition struct {
	own   profile.Profile
	keys  []string // those that it sets
	fault *Problem // why it was left out
}

// readProfile leaves out the whole profile for a bad value: half of one could run the wrong thing.
// An unknown key or a bad env entry is left out alone.
func (r *reader) readProfile(key string, e entry) {
	if !r.report(key, checkProfileName(e.key)) {
		return
	}
	d := r.define(key, e)
	if d.fault == nil {
		if err := d.own.Check(); err != nil {
			inner, cause, _ := strings.Cut(err.Error(), ": ")
			d.fail(r.settings, key+"."+inner, errors.New(cause))
		} else if len(d.own.Command) == 0 && (d.own.Extends == "" || slices.Contains(d.keys, "command")) {
			d.fail(r.settings, key, errors.New(`needs a "command", or "extends" to inherit one`))
		}
	}
	r.settings.layers[len(r.settings.layers)-1][e.key] = d
}

// define decodes a profile's keys. It compiles no pattern.
func (r *reader) define(key string, object entry) *definition {
	d := &definition{own: profile.Profile{Name: object.key, Source: r.file}}
	entries, err := entriesOf(object.value)
	d.fail(r.settings, key, err)
	r.nameRepeats(key+".", entries)
	fields := fieldsOf(&d.own)
	for _, e := range entries {
		f, known := fields[e.key]
		switch {
		case !known:
			r.unknown(key+".", e, fields)
			continue
		case e.key == "resume" && kindOf(e.value) == "null":
		case e.key == "env" && kindOf(e.value) == "an object":
			d.own.Env = r.readEnv(key+".env", e)
		default:
			d.fail(r.settings, key+"."+e.key, f.set(e.value))
		}
		d.keys = append(d.keys, e.key)
	}
	return d
}

func (r *reader) readEnv(key string, object entry) map[string]string {
	env := map[string]string{}
	r.each(key, object.value, func(key string, e entry) {
		var value string
		if r.report(key, decode(e.value, reflect.ValueOf(&value))) && r.report(key, checkVariable(e.key, value)) {
			env[e.key] = value
		}
	})
	return env
}

func checkProfileName(name string) error { return checkName(name, "shell", "off", "none") }

func checkVariable(name, value string) error {
	if name == "" || !madeOf(name, "_") || name[0] <= '9' {
		return errors.New("not the name of a variable")
	}
	if strings.Contains(value, "\x00") {
		return errors.New("a value cannot hold NUL")
	}
	return nil
}

// fail leaves the profile out, if err is not nil.
func (d *definition) fail(s *Settings, key string, err error) {
	if err == nil {
		return
	}
	p := Problem{d.own.Source, key, err.Error()}
	s.addProblem(p)
	if d.fault == nil {
		d.fault = &p
	}
}

func builtins() map[string]func() *definition {
	all := map[string]func() *definition{}
	for _, name := range profile.BuiltinNames() {
		all[name] = sync.OnceValue(func() *definition { return builtin(name) })
	}
	return all
}

// builtin decodes a built-in as a user's profile is decoded.
func builtin(name string) *definition {
	object, err := parseTOML(profile.BuiltinTOML(name))
	if err != nil {
		return &definition{fault: &Problem{profile.BuiltinSource, name, err.Error()}}
	}
	r := reader{settings: &Settings{}, file: profile.BuiltinSource}
	d := r.define(name, entry{name, object})
	if len(r.settings.Problems) > 0 {
		d.fault = &r.settings.Problems[0]
	}
	if shell := os.Getenv("SHELL"); name == "shell" && shell != "" {
		d.own.Command = []string{shell}
	}
	return d
}

// Builtin returns a profile as it ships, whatever the settings say.
func Builtin(name string) (profile.Profile, error) { return Defaults().Profile(name) }

// Profile returns the profile of that name, with what it inherits.
// A bad profile does not fall back to the one it shadows, which may run with other permissions.
func (s *Settings) Profile(name string) (profile.Profile, error) {
	p, err := s.resolve(name, len(s.layers), 0)
	switch {
	case err == nil:
		return p, nil
	case s.has(name):
		return p, fmt.Errorf("profile %q was left out: %w\nhint: mend it in that file", name, err)
	case s.Project.withholds(name):
		return p, fmt.Errorf("profile %q is in %s, which is not trusted\nhint: read and allow it with: roost trust", name, inert(s.Project.File))
	}
	return p, fmt.Errorf("no profile named %q%s\nhint: see them all with: roost profiles", name, didYouMean(name, s.names()))
}

// find looks for a name in the lowest n layers, and returns the layer that has it; -1 is the built-ins.
func (s *Settings) find(name string, n int) (*definition, int) {
	for i := n - 1; i >= 0; i-- {
		if d := s.layers[i][name]; d != nil {
			return d, i
		}
	}
	if define := s.builtins[name]; define != nil {
		return define(), -1
	}
	return nil, -1
}

// parentLayers returns how many layers a profile at that level may find its parent in. It never looks
// above itself, so that a user's "generic" changes no built-in, and for its own name it looks beneath.
func parentLayers(d *definition, level int) int {
	if d.own.Extends == d.own.Name {
		return level
	}
	return level + 1
}

func (s *Settings) resolve(name string, layers, depth int) (profile.Profile, error) {
	d, level := s.find(name, layers)
	switch {
	case d == nil:
		return profile.Profile{}, fmt.Errorf("no profile named %q", name)
	case d.fault != nil:
		return profile.Profile{}, errors.New(d.fault.String())
	case depth > maxExtends:
		return profile.Profile{}, errors.New("the profiles extend each other in a circle")
	case d.own.Extends == "":
		return d.own, nil
	}
	p, err := s.resolve(d.own.Extends, parentLayers(d, level), depth+1)
	if err != nil {
		return profile.Profile{}, err
	}
	return d.over(p), nil
}

// over returns the parent with each key that d sets replaced whole, but for env, which merges by name.
// What else starts the agent follows a new command.
func (d *definition) over(parent profile.Profile) profile.Profile {
	p, own := parent, d.own
	p.Name, p.Source = own.Name, own.Source
	if len(own.Command) > 0 {
		p.Resume = profile.Rewrap(parent.Resume, parent.Command, own.Command)
		p.Native = profile.Rewrap(parent.Native, parent.Command, own.Command)
	}
	to, from := fieldsOf(&p), fieldsOf(&own)
	for _, key := range d.keys {
		to[key].value.Set(from[key].value)
	}
	if len(parent.Env) > 0 {
		p.Env = maps.Clone(parent.Env)
		maps.Copy(p.Env, own.Env)
	}
	return p
}

// checkReferences names each use of a profile that does not exist, once all files are read.
func (s *Settings) checkReferences() {
	for level, l := range s.layers {
		for _, name := range slices.Sorted(maps.Keys(l)) {
			d := l[name]
			if d.fault != nil || d.own.Extends == "" || s.extendsBuiltin(d, level) {
				continue
			}
			_, err := s.resolve(name, level+1, 0)
			if err != nil && !s.has(d.own.Extends) {
				err = fmt.Errorf("%w%s", err, s.nearProfile(d.own.Extends))
			}
			d.fail(s, profilesKey+"."+name+".extends", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Presets)) {
		s.checkReference(s.Presets[name].Source, "presets."+name+".profile", s.Presets[name].Profile)
	}
	if !s.checkReference(s.FileOf("defaultProfile"), "defaultProfile", s.DefaultProfile) {
		s.DefaultProfile = ""
	}
}

// extendsBuiltin tells the common case, which needs no check, without parsing the built-in.
func (s *Settings) extendsBuiltin(d *definition, level int) bool {
	return !defines(s.layers[:parentLayers(d, level)], d.own.Extends) && s.builtins[d.own.Extends] != nil
}

func (s *Settings) checkReference(file, key, name string) bool {
	if name == "" || s.has(name) || s.Project.withholds(name) {
		return true
	}
	s.addProblem(Problem{file, key, fmt.Sprintf("no profile named %.40q%s", name, s.nearProfile(name))})
	return false
}

// nearProfile is didYouMean for a problem. It does not search for one that is past being listed.
func (s *Settings) nearProfile(name string) string {
	if len(s.Problems) >= maxProblems {
		return ""
	}
	return didYouMean(name, s.names())
}

func defines(layers []layer, name string) bool {
	return slices.ContainsFunc(layers, func(l layer) bool { return l[name] != nil })
}

func (s *Settings) has(name string) bool {
	return defines(s.layers, name) || s.builtins[name] != nil
}

// names lists the user's and the project's profiles, then the agents by likelihood, then the other built-ins.
func (s *Settings) names() []string {
	own := layer{}
	for _, l := range s.layers {
		maps.Copy(own, l)
	}
	names := slices.Sorted(maps.Keys(own))
	for _, name := range slices.Concat(strings.Fields(agents), profile.BuiltinNames()) {
		if !slices.Contains(names, name) && s.has(name) {
			names = append(names, name)
		}
	}
	return names
}

// Profiles returns every usable profile, in the order for a picker.
func (s *Settings) Profiles() []profile.Profile {
	var all []profile.Profile
	for _, name := range s.names() {
		if p, err := s.Profile(name); err == nil {
			all = append(all, p)
		}
	}
	return all
}

// DefaultFor names the profile of a new session: defaultProfile, else the last one used
// if it can still run, else the first agent that is installed on path, else the shell.
func (s *Settings) DefaultFor(lastUsed, path string) string {
	if s.DefaultProfile != "" {
		return s.DefaultProfile
	}
	for _, name := range append([]string{lastUsed}, strings.Fields(agents)...) {
		// An agent's program bears its name, so one that is absent need not be parsed.
		if name != lastUsed && !defines(s.layers, name) && profile.LookPath(name, path) == "" || !s.has(name) {
			continue
		}
		// A broken profile is chosen all the same, for its error: a task meant for it must not go to a shell.
		if p, err := s.Profile(name); err != nil || p.Installed(path) {
			return name
		}
	}
	return "shell"
}
