package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSavedPresetsLeaveTheSettingsAlone(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	t.Setenv("ROOST_HOME", home)
	const mine = `{"presets": {"mine": {"model": "opus"}}}`
	file := filepath.Join(home, "roost.json")
	if err := os.WriteFile(file, []byte(mine), 0o600); err != nil {
		t.Fatal(err)
	}
	reload := func() *Settings {
		s, err := Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}

	if err := reload().SavePreset("quick", Preset{Profile: "claude", Model: "haiku"}); err != nil {
		t.Fatal(err)
	}
	if p, err := reload().Preset("quick"); err != nil || p.Model != "haiku" {
		t.Errorf("the saved preset is %+v, %v", p, err)
	}
	for _, name := range []string{"mine", "off", "../roost", ""} {
		if reload().SavePreset(name, Preset{}) == nil || reload().RemovePreset(name) == nil {
			t.Errorf("the name %q was taken", name)
		}
	}
	if err := reload().RemovePreset("quick"); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(file); string(got) != mine || len(reload().Presets) != 1 {
		t.Errorf("the settings are now %s, with presets %v", got, reload().Presets)
	}

	if err := os.WriteFile(filepath.Join(home, "presets", "cut.json"), []byte(`{"mod`), 0o600); err != nil {
		t.Fatal(err)
	}
	if notices := strings.Join(reload().Notices(), "\n"); !strings.Contains(notices, "cut.json") {
		t.Errorf("a damaged preset is not named in %q", notices)
	}
}
