package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"roost/profile"
)

const (
	profilesKey = "agentProfiles"
	denyKey     = "envDenyList"
	inheritKey  = "inheritEnv"

	// ignoredKeys draw no complaint: pi-roost's files hold them, and editors add $schema.
	ignoredKeys = "$schema taskMerge agentExternalMessages agentMaxDepth agentMaxChildren agentMaxTree agentMaxTotal " +
		"reapIdleMinutes dispatchModel dispatchThinking dispatchAgent summaryModel concierge fullscreen " +
		"leftArrowOpensAgents agentTools subagentPanel subagentAutoClose defaultToAgentsView subagentPanelRows " +
		"agentViewSubagents"

	// maxKeyDepth is more than any key of the schema has parents.
	maxKeyDepth = 8

	// maxProblems keeps a file full of nonsense from burying the screen.
	maxProblems = 100
)

// IgnoredKeys returns the top-level keys that are accepted and have no effect.
func IgnoredKeys() []string { return strings.Fields(ignoredKeys) }

// reader applies one file to the settings, entry by entry.
type reader struct {
	settings *Settings
	file     string
	project  *Project // nil for the user's file
	topLevel map[string]field
}

// read returns an error only for what must stop every launch.
func (r *reader) read(object json.RawMessage) error {
	entries, err := entriesOf(object)
	if err != nil {
		return fmt.Errorf("the settings %w", err)
	}
	s := r.settings
	s.layers = append(s.layers, layer{})
	r.topLevel = fieldsOf(s)
	maps.Copy(r.topLevel, fieldsOf(&s.Env))
	r.topLevel[profilesKey] = field{}
	r.nameRepeats("", entries)
	r.rescueDenyLists("", entries)

	for _, e := range entries {
		f, known := r.topLevel[e.key]
		if !known && !slices.Contains(IgnoredKeys(), e.key) {
			r.unknown("", e, r.topLevel)
		}
		if !known || !r.permitted(e, f) {
			continue
		}
		err := r.apply(e, f)
		if err != nil && (e.key == denyKey || e.key == inheritKey) {
			return fmt.Errorf("%s: %w", e.key, err)
		}
		if r.report(e.key, err) {
			s.files[e.key] = r.file
		}
	}
	return nil
}

// apply sets a top-level key. The few that are not replaced whole merge with the files before.
func (r *reader) apply(e entry, f field) error {
	switch e.key {
	case profilesKey:
		r.each(e.key, e.value, r.readProfile)
	case "presets":
		r.each(e.key, e.value, r.readPreset)
	case "team":
		r.readTeams(e)
	case "keys":
		r.each(e.key, e.value, r.readBinding)
	case "hosts":
		return r.readHosts(e.key, e.value)
	case denyKey:
		return r.deny(e.value)
	default:
		return f.set(e.value)
	}
	return nil
}

// permitted reports whether this file may set the key. What awaits trust is kept to be shown.
func (r *reader) permitted(e entry, f field) bool {
	scope := f.tag.Get("scope")
	switch {
	case r.project == nil || scope == "project":
		return true
	case scope == "trusted" || e.key == profilesKey || e.key == denyKey:
		r.project.gated = append(r.project.gated, e)
		return r.project.Trusted
	}
	r.problem(e.key, "only your own settings file can set this, not a project's")
	return false
}

// deny adds to envDenyList. No file takes anything off it.
func (r *reader) deny(value json.RawMessage) error {
	var names []string
	if err := decode(value, reflect.ValueOf(&names)); err != nil {
		return err
	}
	for _, name := range names {
		if name == "" || strings.ContainsAny(strings.TrimSuffix(name, "*"), "*?, =$") {
			r.problem(denyKey, fmt.Sprintf("%q matches nothing: write one name, or a prefix with a final *", name))
			continue
		}
		r.settings.Env.Deny = append(r.settings.Env.Deny, name)
	}
	return nil
}

func (r *reader) readBinding(key string, e entry) {
	var keys profile.Keys
	if r.report(key, decode(e.value, reflect.ValueOf(&keys))) {
		r.settings.Keys[e.key] = keys
	}
}

// each visits the entries of the object under key, giving each one's full key.
func (r *reader) each(key string, object json.RawMessage, visit func(key string, e entry)) {
	entries, err := entriesOf(object)
	r.report(key, err)
	r.nameRepeats(key+".", entries)
	for _, e := range entries {
		visit(key+"."+e.key, e)
	}
}

func (r *reader) nameRepeats(prefix string, entries []entry) {
	seen := make(map[string]bool, len(entries))
	for _, e := range entries {
		if seen[e.key] {
			r.problem(prefix+e.key, "set twice; keep one")
		}
		seen[e.key] = true
	}
}

// rescueDenyLists obeys a deny list that is misspelt, or that slid under a TOML table's header:
// leaving it out would hand its secrets to the agent.
func (r *reader) rescueDenyLists(prefix string, entries []entry) {
	for _, e := range entries {
		if children, err := entriesOf(e.value); err == nil && strings.Count(prefix, ".") < maxKeyDepth {
			r.rescueDenyLists(prefix+e.key+".", children)
		} else if prefix+e.key != denyKey && r.rescued(e) {
			r.problem(prefix+e.key, fmt.Sprintf("taken for the top-level key %q; write it so", denyKey))
			_ = r.deny(e.value) // rescued has checked its type
		}
	}
}

func (r *reader) rescued(e entry) bool {
	return r.project == nil && closest(e.key, []string{denyKey}) != "" && json.Unmarshal(e.value, new([]string)) == nil
}

// unknown names a key that fields lacks.
func (r *reader) unknown(prefix string, e entry, fields map[string]field) {
	_, misplaced := r.topLevel[e.key]
	switch {
	case r.rescued(e):
	case misplaced:
		r.problem(prefix+e.key, "belongs at the top level of the file")
	case len(r.settings.Problems) <= maxProblems:
		r.problem(prefix+e.key, "unknown key"+didYouMean(e.key, slices.Sorted(maps.Keys(fields))))
	}
}

// report names the error, if there is one, and returns whether all was well.
func (r *reader) report(key string, err error) bool {
	if err != nil {
		r.problem(key, err.Error())
	}
	return err == nil
}

func (r *reader) problem(key, cause string) { r.settings.addProblem(Problem{r.file, key, cause}) }

func (s *Settings) addProblem(p Problem) {
	switch n := len(s.Problems); {
	case n < maxProblems:
		s.Problems = append(s.Problems, p)
	case n == maxProblems:
		s.Problems = append(s.Problems, Problem{p.File, p.Key, "from here on, problems are too many to list"})
	}
}

// checkName checks the name of a profile or a preset.
func checkName(name string, reserved ...string) error {
	if slices.Contains(reserved, name) {
		return fmt.Errorf("the name %q is reserved", name)
	}
	if name == "" || len(name) > 32 || strings.ContainsAny(name[:1], "_.-") || !madeOf(name, "_.-") {
		return fmt.Errorf("a name has up to 32 letters, digits and %q, and starts with a letter or digit", "_.-")
	}
	return nil
}

// madeOf reports whether text has only ASCII letters, digits and the extra characters.
func madeOf(text, extra string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"+extra) == ""
}
