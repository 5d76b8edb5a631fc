package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/jsonschema-go/jsonschema"

	"roost/profile"
)

var update = flag.Bool("update", false, "rewrite docs/roost.schema.json")

const published = "../../docs/roost.schema.json"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestThePublishedSchemaIsThatOfTheTypes(t *testing.T) {
	want, err := schemaJSON()
	check(t, err)
	if *update {
		check(t, os.WriteFile(published, want, 0o644))
	}
	if got, _ := os.ReadFile(published); !bytes.Equal(got, want) {
		t.Error("it is out of date: run go test ./release/extras -update")
	}
}

func TestTheSchemaTakesEveryBuiltinAndRefusesMistakes(t *testing.T) {
	text, err := schemaJSON()
	check(t, err)
	var schema jsonschema.Schema
	check(t, json.Unmarshal(text, &schema))
	resolved, err := schema.Resolve(nil)
	check(t, err)
	validate := func(settings string) error {
		var value any
		check(t, json.Unmarshal([]byte(settings), &value))
		return resolved.Validate(value)
	}
	for _, name := range profile.BuiltinNames() {
		var keys any
		check(t, toml.Unmarshal(profile.BuiltinTOML(name), &keys))
		asJSON, err := json.Marshal(keys)
		check(t, err)
		if err := validate(`{"fullscreen": true, "agentProfiles": {"p": ` + string(asJSON) + `}}`); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, bad := range []string{
		`{"autoResume": "always"}`, `{"cleanupDays": -1}`, `{"envDenyList": "AWS_*"}`, `{"histroyLines": 5}`,
		`{"agentProfiles": {"p": {"command": "claude"}}}`, `{"agentProfiles": {"p": {"task": "paste"}}}`,
	} {
		if validate(bad) == nil {
			t.Errorf("it takes %s", bad)
		}
	}
}
