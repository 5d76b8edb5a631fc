package session

import (
	"context"
	"errors"
	"fmt"

	"roost/profile"
	"roost/session/store"
	"roost/session/wire"
)

// Label renames, pins or marks a session. Nil parts are left alone.
type Label struct {
	Session        string
	Name           *string
	Pinned, Unread *bool
}

func (a Label) run(ctx context.Context, home store.Home) (Done, error) {
	if a.Name != nil {
		name, err := cleanName(*a.Name)
		if err != nil {
			return Done{}, err
		}
		names, err := home.LockNames()
		if err != nil {
			return Done{}, err
		}
		defer names.Close()
		row, err := Show{a.Session}.run(ctx, home)
		if err != nil {
			return Done{}, err
		}
		if free, err := freeName(home, name, row.Group, row.ID); err != nil {
			return Done{}, err
		} else if free != name {
			return Done{}, fmt.Errorf("another session is named %q\nhint: choose another name", name)
		}
		a.Session, a.Name = row.ID, &name
	}
	_, err := edit(ctx, home, a.Session, store.Edit{Name: a.Name, Pinned: a.Pinned, Unread: a.Unread})
	return Done{}, err
}

// SetModel changes a session's model, thinking level or both, on the same conversation and
// never in a turn. An ended session keeps them for its next resume. "off" goes back to the agent's own.
type SetModel struct{ Session, Model, Thinking string }

// ModelSet is what became of a SetModel.
type ModelSet struct {
	Held string `json:"held"` // why it is not in effect yet
}

func (a SetModel) run(ctx context.Context, home store.Home) (ModelSet, error) {
	s, err := Resolve(home, a.Session)
	if err != nil {
		return ModelSet{}, err
	}
	record, err := s.Record()
	if err != nil {
		return ModelSet{}, err
	}
	if len(record.Command) > 0 {
		return ModelSet{}, errors.New("the session runs a command of your own, which roost cannot give a model")
	}
	var e store.Edit
	e.Model, a.Model = choice(a.Model)
	e.Thinking, a.Thinking = choice(a.Thinking)
	if row, _ := s.Row(); row.SwitchesModel && s.Locked() { // whatever its profile says
		err = errors.Join(profile.CheckModel(a.Model), profile.CheckThinking(a.Thinking))
	} else {
		err = checkChoices(record.Profile, a.Model, a.Thinking)
	}
	if err != nil {
		return ModelSet{}, err
	}
	response, err := edit(ctx, home, s.ID, e)
	if err == nil && response.Held == "" && record.Profile.Driven() && a.Model != "" && e.Thinking == nil {
		err = modelTaken(ctx, s)
	}
	return ModelSet{response.Held}, err
}

// choice returns the edit that a word asks for, and the value to check.
func choice(word string) (*string, string) {
	switch word {
	case "":
		return nil, ""
	case "off":
		return new(""), ""
	}
	return &word, word
}

func edit(ctx context.Context, home store.Home, name string, e store.Edit) (wire.Response, error) {
	s, err := Resolve(home, name)
	if err != nil {
		return wire.Response{}, err
	}
	return askOr(ctx, s, wire.Request{Op: wire.OpEdit, Edit: &e}, func(l *store.Ledger) (wire.Response, error) {
		if err := l.Apply(e); err != nil {
			return wire.Response{}, err
		}
		if l.Row.Queued == 0 {
			l.Row.Held = ""
		}
		return wire.Response{Held: "it is kept for the next resume"}, l.SaveRow(l.Row)
	})
}
