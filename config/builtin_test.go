package config

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"roost/profile"
)

// Load does not check the built-ins, to save time at every launch, so this must.
func TestBuiltinsAreValidAndRoundTrip(t *testing.T) {
	for _, name := range profile.BuiltinNames() {
		p, err := Builtin(name)
		if err == nil {
			err = p.Check()
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if p.Name != name || p.Source != profile.BuiltinSource || p.Description == "" {
			t.Errorf("%s: name %q, source %q, description %q", name, p.Name, p.Source, p.Description)
		}
		if slices.Contains(strings.Fields(agents), name) && p.Command[0] != name {
			t.Errorf("%s runs %s, but DefaultFor looks for it by its name", name, p.Command[0])
		}
		data, err := json.Marshal(p)
		if err != nil {
			t.Fatal(err)
		}
		var back profile.Profile
		if err := json.Unmarshal(data, &back); err != nil {
			t.Fatal(err)
		}
		if again, _ := json.Marshal(back); string(again) != string(data) || !reflect.DeepEqual(back.Task, p.Task) {
			t.Errorf("%s came back as %s, from %s", name, again, data)
		}
	}
}

func TestBuiltinsPassTheirChoicesOnEveryStart(t *testing.T) {
	all := profile.Values{Model: "MODEL", Thinking: "LEVEL", UUID: "u", Cwd: "/", Session: "s", Roost: "roost"}
	for _, p := range Defaults().Profiles() {
		start, _ := p.StartArgv(all)
		for _, argv := range [][]string{start, p.ResumeArgv(all)} {
			line := strings.Join(slices.Concat(argv, p.Environ(all)), " ")
			if !p.Driven() && (p.TakesModel() != strings.Contains(line, "MODEL") || p.TakesThinking() != strings.Contains(line, "LEVEL")) {
				t.Errorf("%s loses its model or thinking level in: %s", p.Name, line)
			}
		}
	}
}
