package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"roost/config"
	"roost/profile"
	"roost/session/host"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wire"
)

// Resume starts an ended session again. One that runs is left as it is.
type Resume struct{ Session string }

func (a Resume) run(ctx context.Context, home store.Home) (Launched, error) {
	s, err := Resolve(home, a.Session)
	if err != nil {
		return Launched{}, err
	}
	return resume(ctx, s, func(_ *store.Ledger, spec *host.Spec) error {
		spec.Record.Restarts = 0
		return nil
	})
}

// resume starts a host for an ended session, once prepare has agreed.
func resume(ctx context.Context, s store.Session, prepare func(*store.Ledger, *host.Spec) error) (result Launched, err error) {
	var spec *host.Spec
	_, err = askOr(ctx, s, wire.Request{Op: wire.OpResume}, func(l *store.Ledger) (_ wire.Response, err error) {
		if spec, result.Notices, err = resumeSpec(ctx, l); err == nil {
			err = prepare(l, spec)
		}
		return wire.Response{}, err
	})
	if err == nil && spec != nil {
		if result.Row, err = host.Spawn(*spec); !errors.Is(err, host.ErrRunning) {
			return result, err
		}
	} else if err != nil {
		return result, err
	}
	result.Row, err = Show{s.ID}.run(ctx, s.Home)
	return result, err
}

// resumeSpec describes a session's next start: with its profile as now configured,
// and the caller's environment but for the variables that say where its conversation is.
func resumeSpec(ctx context.Context, l *store.Ledger) (*host.Spec, []string, error) {
	record := l.Record
	record.Checkout = checkoutOf(ctx, l)
	if err := host.CheckDir(record); err != nil {
		return nil, nil, err
	}
	settings, err := config.Load(record.Dir)
	if err != nil {
		return nil, nil, err
	}
	notices := settings.Notices()
	if !record.Job() {
		if p, err := settings.Profile(record.Profile.Name); err == nil {
			record.Profile = p
		} else if len(record.Profile.Command) == 0 && len(record.Command) == 0 {
			return nil, nil, err
		}
	}
	if len(record.Command) == 0 && len(record.Profile.Command) == 0 {
		return nil, nil, errors.New("the session's record is damaged, and its command is lost\nhint: start it anew with: roost run")
	}
	spec, wiringNotices := newSpec(l.Home, settings, record)
	notices = append(notices, wiringNotices...)
	spec.Resume = true
	if record.Env != nil {
		// Also those that were unset then: they would send the agent to look elsewhere.
		own, _ := profile.Keep(spec.Env)
		spec.Env = proc.Unset(spec.Env, func(name string) bool {
			_, kept := own[name]
			return kept
		})
	}
	for name, value := range record.Env {
		spec.Env = append(spec.Env, name+"="+value)
	}
	if err := spec.LoadWorkspace(spec.Record.Dir); err != nil {
		notices = append(notices, err.Error())
	}
	if err := missingCredentials(spec); err != nil {
		notices = append(notices, err.Error())
	}
	return &spec, notices, nil
}

func missingCredentials(spec host.Spec) error {
	// A name that the settings now deny is not missed.
	var wanted []string
	for _, name := range profile.MissingCredentials(spec.Record.EnvNames, spec.Env) {
		if len(spec.EnvRules.Apply([]string{name + "=x"}, nil)) > 0 {
			wanted = append(wanted, name)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return fmt.Errorf("it was started with %s, which this shell lacks", strings.Join(wanted, ", "))
}
