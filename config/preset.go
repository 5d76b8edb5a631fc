package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"roost/profile"
)

// Preset is a named set of launch choices. Every field is optional.
type Preset struct {
	Profile  string `json:"profile,omitempty"`
	Model    string `json:"model,omitempty"`
	Thinking string `json:"thinking,omitempty"`
	Worktree *bool  `json:"worktree,omitempty"` // nil leaves it to worktreeIsolation
	Dir      string `json:"dir,omitempty"`      // relative; see DirUnder

	Source string `json:"-"` // the file that holds it
}

// Preset returns the preset of that name.
func (s *Settings) Preset(name string) (Preset, error) {
	if p, ok := s.Presets[name]; ok {
		return p, nil
	}
	names := slices.Sorted(maps.Keys(s.Presets))
	if len(names) == 0 {
		return Preset{}, fmt.Errorf("no preset named %q\nhint: add it under \"presets\" in your settings file", name)
	}
	return Preset{}, fmt.Errorf("no preset named %q%s\nhint: the presets are: %s", name, didYouMean(name, names), strings.Join(names, ", "))
}

// DirUnder returns the directory that the preset launches in, which must not lead out of base.
func (p Preset) DirUnder(base string) (string, error) {
	if p.Dir == "" {
		return base, nil
	}
	root, err := filepath.EvalSymlinks(base)
	if err != nil {
		return "", err
	}
	dir, err := filepath.EvalSymlinks(filepath.Join(root, p.Dir))
	if err != nil {
		return "", fmt.Errorf("the preset's dir %q is not in %s\nhint: create it, or change it in %s", p.Dir, base, p.Source)
	}
	if inside, err := filepath.Rel(root, dir); err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("the preset's dir %q leads out of %s\nhint: change it in %s", p.Dir, base, p.Source)
	}
	return filepath.Join(base, p.Dir), nil
}

func (p Preset) check() error {
	if p.Dir != "" && (!filepath.IsLocal(p.Dir) || p.Dir[0] == '~' || strings.ContainsFunc(p.Dir, unicode.IsControl)) {
		return errors.New("must be a relative path that stays inside the directory")
	}
	return errors.Join(profile.CheckModel(p.Model), profile.CheckThinking(p.Thinking))
}

// readPreset leaves out a bad field and keeps the preset.
func (r *reader) readPreset(key string, preset entry) {
	if !r.report(key, checkPresetName(preset.key)) {
		return
	}
	p := Preset{Source: r.file}
	fields := fieldsOf(&p)
	r.each(key, preset.value, func(fieldKey string, e entry) {
		f, known := fields[e.key]
		switch {
		case e.key == "agent" || e.key == "fanout": // pi-roost's
		case !known:
			r.unknown(key+".", e, fields)
		case !r.report(fieldKey, f.set(e.value)) || !r.report(fieldKey, p.check()):
			f.value.SetZero()
		}
	})
	if kindOf(preset.value) == "an object" {
		r.settings.Presets[preset.key] = p
	}
}
