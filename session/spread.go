package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"roost/session/store"
)

// A spreader is an action that may concern several machines, and that asks each for its share.
type spreader[R any] interface {
	spread(ctx context.Context, home store.Home) (R, error)
}

func (a Grep) spread(ctx context.Context, home store.Home) ([]Match, error) {
	var found [][]Match
	var errs []error
	if len(a.Sessions) == 0 {
		if found, errs = survey(ctx, home, Hosts(ctx), a); found[0] == nil {
			return nil, errs[0] // such as a bad pattern
		}
	}
	for _, name := range a.Sessions {
		host, there := locate(ctx, home, name)
		one := a
		one.Sessions = []string{there}
		matches, err := doOn(ctx, home, host, one)
		if matches == nil {
			return nil, err
		}
		found, errs = append(found, matches), append(errs, err)
	}
	matches := append([]Match{}, slices.Concat(found...)...)
	if a.Limit > 0 {
		matches = matches[:min(len(matches), a.Limit)]
	}
	return matches, errors.Join(errs...)
}

func (a Fanout) spread(ctx context.Context, home store.Home) (FannedOut, error) {
	host, launch, err := route(ctx, home, a.Launch)
	if err != nil {
		return FannedOut{}, err
	}
	a.Launch = launch.(Launch)
	return doOn(ctx, home, host, a)
}

func (a Compare) spread(ctx context.Context, home store.Home) ([]Attempt, error) {
	if len(a.With) == 0 {
		return doRouted(ctx, home, a)
	}
	names := append([]string{a.Session}, a.With...)
	if !slices.ContainsFunc(names, func(name string) bool { host, _ := locate(ctx, home, name); return host != "" }) {
		return a.run(ctx, home)
	}
	var attempts []Attempt
	for _, name := range names {
		// Compared with itself, or it would stand for its whole fan-out.
		host, there := locate(ctx, home, name)
		pair, err := doOn(ctx, home, host, Compare{there, []string{there}})
		if err != nil {
			return nil, err
		}
		attempts = append(attempts, pair[:min(len(pair), 1)]...)
	}
	return attempts, nil
}

// spread finds a board by any of the names given, and takes the rest for names on that machine too.
func (a UseBoard) spread(ctx context.Context, home store.Home) (BoardUsed, error) {
	var on string
	for _, name := range []*string{&a.Session, &a.Group, &a.As, &a.To} {
		host, there := locate(ctx, home, *name)
		if host != "" && on != "" && host != on {
			return BoardUsed{}, fmt.Errorf("a board is on one machine, and this names both %s and %s", on, host)
		}
		on, *name = cmp.Or(on, host), there
	}
	return doOn(ctx, home, on, a)
}
