package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"roost/config"
	"roost/session"
	"roost/ui/look"
)

// off is the argument that goes back to the default.
const off = "off"

// isolated reports whether the next task gets a worktree.
func (l *launcher) isolated() bool {
	wanted, _ := l.choice.WantsWorktree(l.settings)
	return wanted
}

func (l *launcher) chooseWorktree(arg string) error {
	choice, ok := map[string]*bool{"": new(!l.isolated()), "on": new(true), off: new(false), "default": nil}[arg]
	if !ok {
		return errors.New("/worktree takes on, off or default")
	}
	l.choice.Worktree = choice
	return nil
}

func offOption() option { return option{value: off, label: off, help: "back to the default"} }

func unlessOff(value string) string {
	if value == off {
		return ""
	}
	return value
}

func (l *launcher) chooseProfile(name string) error {
	if name == "" {
		l.pickProfile()
		return nil
	}
	if name = unlessOff(name); name != "" {
		if _, err := l.settings.Profile(name); err != nil && l.host == "" { // another machine has its own
			return err
		}
	}
	// Another agent has other models.
	if c := &l.choice; name != l.resolve().Profile {
		c.Model, c.Thinking, c.Preset = "", "", ""
	}
	l.choice.Profile = name
	return nil
}

// pickProfile looks along PATH on the event loop, so that keys typed ahead find the picker open and in order.
// Doing that beforehand would decode every profile, which takes as long as all else before the first frame.
func (l *launcher) pickProfile() {
	current := l.resolve().Profile
	var ready, missing []option
	for _, p := range l.settings.Profiles() {
		o := option{p.Name, p.Name, look.Inert(p.Description), p.Name == current}
		if p.Untested {
			o.help += " (untested)"
		}
		if p.Installed(os.Getenv("PATH")) {
			ready = append(ready, o)
		} else {
			o.help = "not installed · " + o.help
			missing = append(missing, o)
		}
	}
	l.openPicker(&picker{title: "Profile", prompt: "search", options: slices.Concat(ready, missing, []option{offOption()}), pick: l.chooseProfile})
}

func (l *launcher) choosePreset(arg string) error {
	switch verb, name := firstWord(arg); {
	case arg == "":
		return l.pickPreset()
	case (verb == "save" || verb == "rm") && name == "":
		return fmt.Errorf("the preset needs a name\nhint: /preset %s NAME", verb)
	case verb == "save":
		c := l.resolve()
		preset := l.settings.Presets[c.Preset]
		preset.Profile, preset.Model, preset.Thinking = c.Profile, c.Model, c.Thinking
		preset.Worktree = cmp.Or(c.Worktree, preset.Worktree)
		l.changePresets("saved the preset "+name, func(s *config.Settings) error { return s.SavePreset(name, preset) })
	case verb == "rm":
		if l.choice.Preset == name {
			l.choice.Preset = ""
		}
		l.changePresets("removed the preset "+name, func(s *config.Settings) error { return s.RemovePreset(name) })
	default:
		if _, err := l.settings.Preset(arg); err != nil && arg != off {
			return err
		}
		l.choice = session.Launch{Preset: unlessOff(arg)}
	}
	return nil
}

func (l *launcher) changePresets(done string, edit func(*config.Settings) error) {
	settings := l.settings
	l.change("presets", func(context.Context) error { return edit(settings) }, func(err error) {
		if err == nil {
			l.reload(func() { l.status.say(done) })
		}
	})
}

func (l *launcher) pickPreset() error {
	if len(l.settings.Presets) == 0 {
		return errors.New("there are no presets yet\nhint: /preset save NAME keeps the present choices")
	}
	p := &picker{title: "Preset", prompt: "search", pick: l.choosePreset}
	for _, name := range slices.Sorted(maps.Keys(l.settings.Presets)) {
		s := l.settings.Presets[name]
		help := look.Inert(strings.Join([]string{s.Profile, s.Model, s.Thinking, s.Dir}, " "))
		p.options = append(p.options, option{name, name, help, name == l.choice.Preset})
	}
	p.options = append(p.options, offOption())
	l.openPicker(p)
	return nil
}
