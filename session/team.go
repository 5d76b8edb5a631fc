package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"roost/config"
	"roost/session/board"
	"roost/session/store"
)

// Up starts those members of a team in the settings that do not run. One that has ended
// is resumed, and not given its task again. With no Team it takes all that are declared.
type Up struct{ Team, Dir string }

// Roster is the sessions that an action on a team is about.
type Roster struct {
	Rows    []store.Row
	Notices []string
}

func (a Up) teams() (_ []config.Team, dir string, notices []string, err error) {
	if dir, err = directory(a.Dir); err != nil {
		return nil, "", nil, err
	}
	settings, err := config.Load(dir)
	if err != nil {
		return nil, "", nil, err
	}
	teams, err := settings.TeamsFor(a.Team, config.Origin(dir))
	return teams, dir, settings.Notices(), err
}

func (a Up) run(ctx context.Context, home store.Home) (Roster, error) {
	teams, dir, notices, err := a.teams()
	started, errs := Roster{Notices: notices}, []error{err}
	for _, team := range teams {
		errs = append(errs, started.bringUp(ctx, home, team, cmp.Or(team.Root, dir)))
	}
	return started, errors.Join(errs...)
}

func (r *Roster) bringUp(ctx context.Context, home store.Home, team config.Team, dir string) error {
	// Or two at once would each start all of them.
	lock, err := board.Of(home, team.Name).Lock("up")
	if err != nil {
		return err
	}
	defer lock.Close()
	rows, err := List{}.run(ctx, home)
	if err != nil {
		return err
	}
	var errs []error
	for _, m := range team.Members {
		var start Action[Launched] = Launch{
			Name: m.Name, Group: team.Name, Dir: dir, Preset: m.Preset, Profile: m.Profile, Model: m.Model, Thinking: m.Thinking,
			Worktree: m.Worktree, Task: m.Task, MCPMode: m.MCPMode,
		}
		if i := slices.IndexFunc(rows, func(r store.Row) bool { return isMember(r, team, m) }); i >= 0 && rows[i].Alive {
			continue
		} else if i >= 0 {
			start = Resume{rows[i].ID}
		}
		launched, err := start.run(ctx, home)
		for _, notice := range launched.Notices {
			if !slices.Contains(r.Notices, notice) {
				r.Notices = append(r.Notices, notice)
			}
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s/%s: %w", team.Name, m.Name, err))
		} else {
			r.Rows = append(r.Rows, launched.Row)
		}
	}
	return errors.Join(errs...)
}

func isMember(row store.Row, team config.Team, m config.Member) bool {
	name, _ := cleanName(m.Name) // Launch says what is wrong with it
	return row.Group == team.Name && row.Name == name
}

// TeamRows returns the sessions that Up has started, or would find there.
type TeamRows Up

func (a TeamRows) run(ctx context.Context, home store.Home) (Roster, error) {
	teams, _, notices, err := Up(a).teams()
	if err != nil {
		return Roster{Notices: notices}, err
	}
	rows, err := List{}.run(ctx, home)
	return Roster{slices.DeleteFunc(rows, func(row store.Row) bool {
		return !slices.ContainsFunc(teams, func(t config.Team) bool {
			return slices.ContainsFunc(t.Members, func(m config.Member) bool { return isMember(row, t, m) })
		})
	}), notices}, err
}
