package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"roost/config"
	"roost/profile"
)

// schemaJSON returns the JSON Schema of a settings file, made from the types that it is decoded into.
func schemaJSON() ([]byte, error) {
	root := schemaOf(reflect.TypeFor[config.Settings]())
	root.Schema, root.Title = "https://json-schema.org/draft/2020-12/schema", "roost settings"
	maps.Copy(root.Properties, schemaOf(reflect.TypeFor[profile.EnvRules]()).Properties)
	root.Properties["agentProfiles"] = schemaOf(reflect.TypeFor[map[string]profile.Profile]())
	for _, key := range config.IgnoredKeys() {
		if root.Properties[key] == nil {
			root.Properties[key] = &jsonschema.Schema{}
		}
	}
	// A profile can disown the resume that it would inherit.
	p := root.Properties["agentProfiles"].AdditionalProperties.Properties
	p["resume"] = either(p["resume"], &jsonschema.Schema{Type: "null"})
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

func schemaOf(t reflect.Type) *jsonschema.Schema {
	text := &jsonschema.Schema{Type: "string"}
	switch t {
	case reflect.TypeFor[profile.Keys]():
		return either(text, schemaOf(reflect.TypeFor[[]string]()))
	case reflect.TypeFor[profile.Task]():
		return either(words(profile.TaskArgv, profile.TaskType, profile.TaskNone), schemaOf(reflect.TypeFor[[]string]()))
	case reflect.TypeFor[profile.Model]():
		return either(text, object(t))
	case reflect.TypeFor[profile.MCP]():
		return either(words("none"), object(t))
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(t.Elem())}
	case reflect.Struct:
		return object(t)
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	}
	return text
}

// object reads the same tags that package config checks a key by.
func object(t reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
	for _, f := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if key == "" || key == "-" || f.Tag.Get("setting") == "-" {
			continue
		}
		property := schemaOf(f.Type)
		if allowed := strings.Fields(f.Tag.Get("oneof")); len(allowed) > 0 {
			property = words(allowed...)
		}
		var least, most float64
		if _, err := fmt.Sscan(f.Tag.Get("range"), &least, &most); err == nil {
			property.Minimum, property.Maximum = &least, &most
		}
		s.Properties[key] = property
	}
	return s
}

func either(a, b *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{a, b}}
}

func words(allowed ...string) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, word := range allowed {
		s.Enum = append(s.Enum, word)
	}
	return s
}
