package profile

import (
	"embed"
	"strings"
)

// One file holds one profile, so that a launch parses no other.
//
//go:embed builtin/*.toml
var builtins embed.FS

// BuiltinNames lists the profiles that ship with roost, sorted by file name.
func BuiltinNames() []string {
	files, _ := builtins.ReadDir("builtin") // embedded, so it cannot fail
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".toml")
	}
	return names
}

// BuiltinTOML returns a built-in profile's keys as TOML, or nil. Package config decodes them.
func BuiltinTOML(name string) []byte {
	text, _ := builtins.ReadFile("builtin/" + name + ".toml")
	return text
}
