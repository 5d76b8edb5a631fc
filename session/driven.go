package session

import (
	"context"
	"errors"
	"fmt"
	"os"

	"roost/config"
	"roost/profile"
	"roost/session/agent"
	"roost/session/driver"
	"roost/session/store"
	"roost/session/wire"
)

// TakeOver swaps a driven session's driver for the agent's own interface, on the same conversation.
// It is handed back when that exits, when the last terminal detaches from it, or by a Resume.
type TakeOver struct {
	Session string
	Force   bool // even in a turn, or at a question
}

func (a TakeOver) run(ctx context.Context, home store.Home) (Done, error) {
	return askLive(ctx, home, a.Session, wire.Request{Op: wire.OpNative, Force: a.Force})
}

// AskModels starts a driven profile's agent, and returns the models that it offers.
type AskModels struct{ Profile, Dir string }

func (a AskModels) run(ctx context.Context, _ store.Home) ([]profile.Model, error) {
	dir, err := directory(a.Dir)
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(dir)
	if err != nil {
		return nil, err
	}
	p, err := settings.Profile(a.Profile)
	if err != nil || !p.Driven() || len(p.Command) == 0 {
		return nil, err
	}
	self, _ := os.Executable()
	values := profile.Values{Cwd: dir, Roost: self}
	c := agent.Config{Dir: dir, Profile: p, Env: settings.Env.Apply(os.Environ(), p.Environ(values))}
	c.Argv, _ = p.StartArgv(values)
	if c.Env, err = driver.Bill(c, p.Billing); err != nil {
		return nil, err
	}
	models, err := driver.Models(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("cannot ask %s for its models: %w", p.Name, err)
	}
	return models, nil
}

// modelTaken waits while a driven agent takes a new model in place, and returns its refusal.
func modelTaken(ctx context.Context, s store.Session) (refusal error) {
	_ = stream(ctx, s, wire.Request{Op: wire.OpWatch}, func(r wire.Response) bool { // an end shows in its row
		if r.Row != nil && r.Row.Evidence == driver.ModelRefused {
			refusal = errors.New(r.Row.Text)
		}
		return r.Row == nil || r.Row.Evidence == driver.Preparing
	})
	return refusal
}
