package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"roost/profile"
	"roost/session"
	"roost/session/store"
	"roost/ui/look"
)

// subject returns the rows that /model and /thinking apply to, if any, and the choices in force.
// Without a reply panel or marks, they apply to new sessions.
func (l *launcher) subject() ([]*store.Row, session.Launch) {
	if l.replying() != nil || len(l.list.Marked()) > 0 {
		if rows := l.targets(); len(rows) > 0 {
			return rows, session.Launch{Profile: rows[0].Profile, Model: rows[0].Model, Thinking: rows[0].Thinking}
		}
	}
	return nil, l.resolve()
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

func (l *launcher) chooseModel(id string) error       { return modelDial().choose(l, id) }
func (l *launcher) chooseThinking(level string) error { return thinkingDial().choose(l, level) }
func (l *launcher) cycleModel()                       { l.status.report(modelDial().cycle(l)) }
func (l *launcher) cycleThinking()                    { l.status.report(thinkingDial().cycle(l)) }

// offered returns the values that a profile lists.
func (d dial) offered(l *launcher, name string) ([]profile.Model, error) {
	p, err := l.settings.Profile(name)
	if name == "" || err == nil && !d.takes(p) {
		return nil, fmt.Errorf("%s takes no choice of %s\nhint: /profile chooses another agent", cmp.Or(name, "a job"), strings.ToLower(d.title))
	}
	return d.options(p.WithModels(l.offers[name])), err
}

func (d dial) pickable(l *launcher, name, current string) (options []option, _ error) {
	offered, err := d.offered(l, name)
	for _, o := range offered {
		options = append(options, option{o.ID, look.Inert(o.ID), look.Inert(o.Description), o.ID == current})
	}
	return append(options, offOption()), err
}

func (d dial) choose(l *launcher, value string) error {
	rows, now := l.subject()
	options, err := d.pickable(l, now.Profile, *d.field(&now))
	if err != nil {
		return err
	}
	if value == "" {
		p := &picker{title: d.title + " for " + look.Inert(now.Profile), prompt: "search, or type any", free: true, options: options}
		p.pick = func(value string) error { return d.choose(l, value) }
		if l.openPicker(p); d.field(&now) == &now.Model {
			l.askModels(now.Profile, now.Model, p)
		}
		return nil
	}
	if err := d.check(value); err != nil {
		return err
	}
	if rows == nil {
		// The profile is fixed along with it, since the default may change.
		l.choice.Profile, *d.field(&l.choice) = now.Profile, unlessOff(value)
		return nil
	}
	var c session.Launch
	*d.field(&c) = value
	for _, row := range rows {
		do(l.loop, row.ID, session.SetModel{Session: row.ID, Model: c.Model, Thinking: c.Thinking}, func(set session.ModelSet, err error) {
			if err == nil {
				l.status.confirm(strings.TrimSuffix(strings.ToLower(d.title)+" set to "+value+": "+set.Held, ": "))
			}
		})
	}
	return nil
}

// cycle steps through the choices for new sessions. A session is switched only by name, since that restarts it.
func (d dial) cycle(l *launcher) error {
	rows, now := l.subject()
	offered, err := d.offered(l, now.Profile)
	if err != nil || rows != nil || len(offered) == 0 {
		return d.choose(l, "")
	}
	values := []string{off}
	for _, o := range offered {
		values = append(values, o.ID)
	}
	return d.choose(l, following(values, cmp.Or(*d.field(&l.choice), off)))
}

// askModels has a driven agent asked for its models, once, and then adds them to the picker.
func (l *launcher) askModels(name, current string, open *picker) {
	if _, asked := l.offers[name]; asked {
		return
	} else if p, err := l.settings.Profile(name); err != nil || !p.Driven() {
		return
	}
	l.status.say("asking " + name + " for its models")
	ask := session.AskModels{Profile: name, Dir: l.dir}
	l.background(func() step {
		models, err := session.Do(l.ctx, l.home, ask)
		return func() {
			if l.status.confirm(fmt.Sprint(name, " offers ", len(models), " models")); err != nil {
				l.status.report(err)
				return
			}
			l.offers[name] = models
			before, at := open.matches(), open.menu.at
			open.options, _ = modelDial().pickable(l, name, current)
			if at < len(before) { // Enter must still take what the user has selected
				open.menu.at = max(0, slices.IndexFunc(open.matches(), func(o option) bool { return o.value == before[at].value }))
			}
		}
	})
}
