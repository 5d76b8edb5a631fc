package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// savedDir holds the presets saved from the list, one to a file. They are roost's own state,
// since it never edits the user's settings.
func savedDir() (string, error) {
	state, err := StateDir()
	return filepath.Join(state, "presets"), err
}

// loadSaved runs before any settings file is read, so a preset written there wins.
func (s *Settings) loadSaved() {
	dir, err := savedDir()
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(dir) // it is made by the first save
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok || !entry.Type().IsRegular() || checkPresetName(name) != nil {
			continue
		}
		p := Preset{Source: filepath.Join(dir, entry.Name())}
		data, err := os.ReadFile(p.Source)
		if err == nil {
			err = errors.Join(json.Unmarshal(data, &p), p.check())
		}
		if err != nil {
			s.Problems = append(s.Problems, Problem{p.Source, "presets." + name, err.Error()})
			continue
		}
		s.Presets[name] = p
	}
}

func checkPresetName(name string) error { return checkName(name, "off", "save", "rm") }

// savedPath returns a saved preset's file. It refuses the name of one that a settings file holds.
func (s *Settings) savedPath(name string) (string, error) {
	dir, err := savedDir()
	if err := errors.Join(err, checkPresetName(name)); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name+".json")
	if p, ok := s.Presets[name]; ok && p.Source != path {
		return "", fmt.Errorf("the preset %q is set in %s, which roost does not edit\nhint: change it there, or use another name", name, p.Source)
	}
	return path, nil
}

// SavePreset keeps a preset in roost's state. It takes effect at the next Load.
func (s *Settings) SavePreset(name string, p Preset) error {
	path, err := s.savedPath(name)
	if err != nil {
		return err
	}
	data, err := json.Marshal(p)
	if err := errors.Join(err, p.check(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// RemovePreset removes a preset that SavePreset kept.
func (s *Settings) RemovePreset(name string) error {
	if _, err := s.Preset(name); err != nil {
		return err
	}
	path, err := s.savedPath(name)
	if err != nil {
		return err
	}
	return os.Remove(path)
}
