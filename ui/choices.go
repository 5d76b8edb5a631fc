package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"roost/config"
	"roost/profile"
	"roost/session"
	"roost/session/store"
)

// off is the argument that goes back to the default.
const off = "off"

func launchCommands() []command {
	return []command{
		{"profile", "[name]", "choose the agent for new sessions", inTasks, (*model).chooseProfile},
		{"model", "[id]", "choose the model", inBoth, (*model).chooseModel},
		{"thinking", "[level]", "choose how hard it thinks", inBoth, (*model).chooseThinking},
		{"preset", "[name]", "use a preset; also save NAME, rm NAME", inTasks, (*model).choosePreset},
	}
}

func offOption() option { return option{value: off, label: off, help: "back to the default"} }

func unlessOff(value string) string {
	if value == off {
		return ""
	}
	return value
}

func (m *model) chooseProfile(name string) error {
	if name == "" {
		m.pickProfile()
		return nil
	}
	if name = unlessOff(name); name != "" {
		if _, err := m.settings.Profile(name); err != nil && m.launcher.host == "" { // another machine has its own
			return err
		}
	}
	// Another agent has other models.
	if c := &m.launcher.choice; name != m.launcher.resolve(m).Profile {
		c.Model, c.Thinking, c.Preset = "", "", ""
	}
	m.launcher.choice.Profile = name
	return nil
}

func (m *model) pickProfile() {
	current := m.launcher.resolve(m).Profile
	var ready, missing []option
	for _, p := range m.settings.Profiles() {
		o := option{p.Name, p.Name, inert(p.Description), p.Name == current}
		if p.Untested {
			o.help += " (untested)"
		}
		if m.installed[p.Name] {
			ready = append(ready, o)
		} else {
			o.help = "not installed · " + o.help
			missing = append(missing, o)
		}
	}
	m.openPicker(&picker{title: "Profile", prompt: "search", options: slices.Concat(ready, missing, []option{offOption()}), pick: m.chooseProfile})
}

// subject returns the rows that /model and /thinking apply to, if any, and the choices in force.
// Without a reply panel or marks, they apply to new sessions.
func (m *model) subject() ([]*store.Row, session.Launch) {
	if m.replying() != nil || len(m.list.marked) > 0 {
		if rows := m.targets(); len(rows) > 0 {
			return rows, session.Launch{Profile: rows[0].Profile, Model: rows[0].Model, Thinking: rows[0].Thinking}
		}
	}
	return nil, m.launcher.resolve(m)
}

// A dial is a choice that an agent may take: its model, or its thinking level.
type dial struct {
	title   string
	takes   func(profile.Profile) bool
	check   func(string) error
	options func(profile.Profile) []profile.Model
	field   func(*session.Launch) *string
}

func modelDial() dial {
	return dial{"Model", profile.Profile.TakesModel, profile.CheckModel,
		func(p profile.Profile) []profile.Model { return p.Models },
		func(c *session.Launch) *string { return &c.Model }}
}

func thinkingDial() dial {
	return dial{"Thinking", profile.Profile.TakesThinking, profile.CheckThinking,
		func(profile.Profile) []profile.Model {
			return []profile.Model{{ID: "low"}, {ID: "medium"}, {ID: "high"}}
		},
		func(c *session.Launch) *string { return &c.Thinking }}
}

func (m *model) chooseModel(id string) error       { return modelDial().choose(m, id) }
func (m *model) chooseThinking(level string) error { return thinkingDial().choose(m, level) }
func (m *model) cycleModel()                       { m.status.report(modelDial().cycle(m)) }
func (m *model) cycleThinking()                    { m.status.report(thinkingDial().cycle(m)) }

// offered returns the values that a profile lists.
func (d dial) offered(m *model, name string) ([]profile.Model, error) {
	p, err := m.settings.Profile(name)
	if name == "" || err == nil && !d.takes(p) {
		return nil, fmt.Errorf("%s takes no choice of %s\nhint: /profile chooses another agent", cmp.Or(name, "a job"), strings.ToLower(d.title))
	}
	return d.options(p.WithModels(m.offers[name])), err
}

func (d dial) pickable(m *model, name, current string) (options []option, _ error) {
	offered, err := d.offered(m, name)
	for _, o := range offered {
		options = append(options, option{o.ID, inert(o.ID), inert(o.Description), o.ID == current})
	}
	return append(options, offOption()), err
}

func (d dial) choose(m *model, value string) error {
	rows, now := m.subject()
	options, err := d.pickable(m, now.Profile, *d.field(&now))
	if err != nil {
		return err
	}
	if value == "" {
		p := &picker{title: d.title + " for " + inert(now.Profile), prompt: "search, or type any", free: true, options: options}
		p.pick = func(value string) error { return d.choose(m, value) }
		if m.openPicker(p); d.field(&now) == &now.Model {
			m.askModels(now.Profile, now.Model, p)
		}
		return nil
	}
	if err := d.check(value); err != nil {
		return err
	}
	if rows == nil {
		// The profile is fixed along with it, since the default may change.
		m.launcher.choice.Profile, *d.field(&m.launcher.choice) = now.Profile, unlessOff(value)
		return nil
	}
	var c session.Launch
	*d.field(&c) = value
	for _, row := range rows {
		do(m, row.ID, session.SetModel{Session: row.ID, Model: c.Model, Thinking: c.Thinking}, func(set session.ModelSet, err error) {
			if err == nil {
				m.status.confirm(strings.TrimSuffix(strings.ToLower(d.title)+" set to "+value+": "+set.Held, ": "))
			}
		})
	}
	return nil
}

// cycle steps through the choices for new sessions. A session is switched only by name, since that restarts it.
func (d dial) cycle(m *model) error {
	rows, now := m.subject()
	offered, err := d.offered(m, now.Profile)
	if err != nil || rows != nil || len(offered) == 0 {
		return d.choose(m, "")
	}
	values := []string{off}
	for _, o := range offered {
		values = append(values, o.ID)
	}
	return d.choose(m, following(values, cmp.Or(*d.field(&m.launcher.choice), off)))
}

func (m *model) choosePreset(arg string) error {
	switch verb, name := firstWord(arg); {
	case arg == "":
		return m.pickPreset()
	case (verb == "save" || verb == "rm") && name == "":
		return fmt.Errorf("the preset needs a name\nhint: /preset %s NAME", verb)
	case verb == "save":
		c := m.launcher.resolve(m)
		preset := m.settings.Presets[c.Preset]
		preset.Profile, preset.Model, preset.Thinking = c.Profile, c.Model, c.Thinking
		preset.Worktree = cmp.Or(c.Worktree, preset.Worktree)
		m.changePresets("saved the preset "+name, func(s *config.Settings) error { return s.SavePreset(name, preset) })
	case verb == "rm":
		if m.launcher.choice.Preset == name {
			m.launcher.choice.Preset = ""
		}
		m.changePresets("removed the preset "+name, func(s *config.Settings) error { return s.RemovePreset(name) })
	default:
		if _, err := m.settings.Preset(arg); err != nil && arg != off {
			return err
		}
		m.launcher.choice = session.Launch{Preset: unlessOff(arg)}
	}
	return nil
}

func (m *model) changePresets(done string, edit func(*config.Settings) error) {
	settings := m.settings
	m.change("presets", func(context.Context) error { return edit(settings) }, func(err error) {
		if err == nil {
			m.reload(func() { m.status.say(done) })
		}
	})
}

func (m *model) pickPreset() error {
	if len(m.settings.Presets) == 0 {
		return errors.New("there are no presets yet\nhint: /preset save NAME keeps the present choices")
	}
	p := &picker{title: "Preset", prompt: "search", pick: m.choosePreset}
	for _, name := range slices.Sorted(maps.Keys(m.settings.Presets)) {
		s := m.settings.Presets[name]
		help := inert(strings.Join([]string{s.Profile, s.Model, s.Thinking, s.Dir}, " "))
		p.options = append(p.options, option{name, name, help, name == m.launcher.choice.Preset})
	}
	p.options = append(p.options, offOption())
	m.openPicker(p)
	return nil
}
