// Package config finds, decodes and checks roost's settings, and keeps the user's trust in projects.
package config

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"roost/profile"
)

// Settings are the built-in defaults, then the user's file, then the project's.
// They do not change after Load, and may be read from any goroutine.
//
// A new key is a new field: see field for the tags. With no scope only the user's file may set it;
// with "project" any project's may too, and with "trusted" a project's may once the user trusts it.
type Settings struct {
	DefaultProfile string                  `json:"defaultProfile" scope:"trusted"`
	Presets        map[string]Preset       `json:"presets" scope:"project"`
	HistoryLines   int                     `json:"historyLines" range:"0 1000000"`
	AutoResume     string                  `json:"autoResume" oneof:"interrupted crash off"`
	CleanupDays    float64                 `json:"cleanupDays" range:"0 3650"` // 0 is never
	Keys           map[string]profile.Keys `json:"keys"`                       // by action; only those that the user set
	Notify         string                  `json:"notify" oneof:"auto osc9 osc777 bell off" scope:"project"`
	OnNotify       Command                 `json:"onNotify"`
	GroupBy        string                  `json:"groupBy" oneof:"state directory group" scope:"project"`
	RowDetails     bool                    `json:"rowDetails" scope:"project"`
	WorkspaceEnv   string                  `json:"workspaceEnv" oneof:"shell direnv off"`
	Hosts          []string                `json:"hosts"`

	WorktreeIsolation string  `json:"worktreeIsolation" oneof:"off children all" scope:"project"`
	WorktreeSetup     Command `json:"worktreeSetup" scope:"trusted"`

	Teams   map[string]Team `json:"team" scope:"trusted"`
	MCPMode string          `json:"mcpMode" oneof:"project none user off" scope:"trusted"`

	Env profile.EnvRules `json:"-"` // its keys are at the top level of a file

	UserFiles []string  `json:"-"` // the user's files that were read
	Project   *Project  `json:"-"` // nil if there is no project file
	Problems  []Problem `json:"-"`

	builtins map[string]func() *definition // each is decoded at its first use, and once: the list asks at every frame
	layers   []layer                       // each file's agentProfiles, the one that wins last
	files    map[string]string             // by top-level key, the last file that set it
}

// Command is an argv that starts with its program.
type Command []string

// Check is called when the key is decoded.
func (c Command) Check() error { return profile.CheckCommand(c) }

// Defaults returns the settings of someone who has no files.
func Defaults() *Settings {
	return &Settings{
		Presets:           map[string]Preset{},
		Teams:             map[string]Team{},
		MCPMode:           MCPProject,
		HistoryLines:      10000,
		AutoResume:        "interrupted",
		CleanupDays:       30,
		Keys:              map[string]profile.Keys{},
		Notify:            "auto",
		GroupBy:           "state",
		RowDetails:        true,
		WorkspaceEnv:      "shell",
		WorktreeIsolation: "off",
		builtins:          builtins(),
		files:             map[string]string{},
	}
}

// FileOf returns the file that set a top-level key, or "" if it has its default.
// It is for a Problem that only the key's user can find, such as an unknown action under keys.
func (s *Settings) FileOf(key string) string { return s.files[key] }

// Load returns the settings for sessions in dir. A bad entry is left out and listed in Problems.
// An error means that a file could not be understood, so nothing may launch: it may hold an envDenyList.
func Load(dir string) (*Settings, error) {
	dir, err := projectDir(dir)
	if err != nil {
		return nil, err
	}
	s := Defaults()
	s.loadSaved()
	if s.UserFiles, err = userFiles(); err != nil {
		return nil, err
	}
	for _, path := range s.UserFiles {
		if err := s.loadFile(path, false); err != nil {
			return nil, unusable(path, err)
		}
	}
	// With ROOST_HOME=~/.roost, the user's file looks like the home directory's project file.
	path := projectFile(dir)
	if path != "" && !slices.ContainsFunc(s.UserFiles, func(user string) bool { return sameFile(user, path) }) {
		if err := s.loadFile(path, true); err != nil {
			return nil, unusable(path, err)
		}
	}
	if !s.Env.Inherits() {
		s.WorkspaceEnv = "off"
	}
	s.checkReferences()
	return s, nil
}

func (s *Settings) loadFile(path string, isProject bool) error {
	text, object, err := readFile(path)
	if err != nil {
		return err
	}
	r := reader{settings: s, file: path}
	if isProject {
		s.Project = newProject(path, text)
		r.project = s.Project
	}
	return r.read(object)
}

// readFile returns a file's text, and the plain JSON that it stands for.
func readFile(path string) (text, object []byte, err error) {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, errors.New("not a regular file")
	}
	if text, err = readText(path); err == nil {
		object, err = parse(path, text)
	}
	return text, object, err
}

func unusable(path string, err error) error {
	return fmt.Errorf("%s\nhint: mend or move that file; until then no session starts, as it may hold an envDenyList",
		inert(path+": "+err.Error()))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
