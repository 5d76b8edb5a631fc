package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"roost/config"
	"roost/session/store"
	"roost/session/worktree"
	"roost/signals"
)

// MaxFanout bounds the sessions of one Fanout.
const MaxFanout = 16

// FanoutSeparator parts the agent from the task in a session's name. The agent is first, as rows and branches cut the end.
const FanoutSeparator = " · "

// Fanout runs one task on several agents, each in a worktree of its own.
type Fanout struct {
	Launch Launch
	Agents []string // PROFILE, PROFILE:MODEL, or :MODEL for the launch's profile
}

// FannedOut is the sessions that started, in the order asked for, even if some did not.
type FannedOut struct {
	Rows    []store.Row
	Notices []string
}

// FanoutAgents splits a list of agents, as people write it.
func FanoutAgents(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func (a Fanout) run(ctx context.Context, home store.Home) (result FannedOut, err error) {
	launches, err := a.launches(home)
	if err != nil {
		return result, err
	}
	// One after another, as git makes worktrees anyway. So the rows are in order too.
	for i, launch := range launches {
		launched, err := launch.run(ctx, home)
		for _, notice := range launched.Notices {
			if !slices.Contains(result.Notices, notice) {
				result.Notices = append(result.Notices, notice)
			}
		}
		if err != nil && i > 0 {
			err = fmt.Errorf("%s and those after it did not start: %w", a.Agents[i], err)
		}
		if err != nil {
			return result, err
		}
		result.Rows = append(result.Rows, launched.Row)
	}
	return result, nil
}

// launches checks every agent before any starts.
func (a Fanout) launches(home store.Home) ([]Launch, error) {
	switch {
	case len(a.Agents) < 2 || len(a.Agents) > MaxFanout:
		return nil, fmt.Errorf("a fan-out takes from 2 to %d agents\nhint: for example: claude:opus,codex,gemini", MaxFanout)
	case strings.TrimSpace(a.Launch.Task) == "" || len(a.Launch.Command) > 0:
		return nil, errors.New("a fan-out needs a task, and takes no command")
	case a.Launch.Worktree != nil && !*a.Launch.Worktree:
		return nil, errors.New("a fan-out cannot do without worktrees")
	}
	dir, err := directory(a.Launch.Dir)
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(dir)
	if err != nil {
		return nil, err
	}
	launches, id := make([]Launch, len(a.Agents)), uuid.NewString()[:8]
	times := map[string]int{} // an agent may be given several tries
	for i, agent := range a.Agents {
		l := a.Launch
		profile, model, _ := strings.Cut(agent, ":")
		l.Profile, l.Model, l.Worktree, l.Fanout = cmp.Or(profile, l.Profile), cmp.Or(model, l.Model), new(true), id
		r, err := l.record(home, settings, dir)
		if err != nil {
			return nil, err
		} else if !r.Profile.Installed(os.Getenv("PATH")) {
			return nil, fmt.Errorf("%s is not installed, so nothing was started\nhint: see what is installed with: roost profiles", r.Profile.Name)
		}
		label := signals.Inert(strings.TrimPrefix(agent, ":"), store.MaxName/2)
		if times[label]++; times[label] > 1 {
			label += fmt.Sprintf(" (%d)", times[label])
		}
		l.Name = signals.Inert(label+FanoutSeparator+r.Name, store.MaxName)
		launches[i] = l
	}
	return launches, nil
}

// Compare sets sessions side by side: those named, or for one, its fan-out. With none, it is the latest fan-out.
type Compare struct {
	Session string
	With    []string
}

// An Attempt is one of the sessions compared.
type Attempt struct {
	Row     store.Row       `json:"row"`
	Seconds float64         `json:"seconds"` // from its launch until it last came to rest, or until now
	Files   []worktree.File `json:"files"`   // without their patches
	Screen  string          `json:"screen"`  // with colours
	Problem string          `json:"problem,omitempty"`
}

func (a Compare) run(ctx context.Context, home store.Home) ([]Attempt, error) {
	rows, err := a.rows(ctx, home)
	attempts := make([]Attempt, len(rows))
	var reading sync.WaitGroup
	for i, row := range rows {
		reading.Go(func() { attempts[i] = attempt(ctx, home, row) })
	}
	reading.Wait()
	return attempts, err
}

func (a Compare) rows(ctx context.Context, home store.Home) (rows []store.Row, err error) {
	if len(a.With) == 0 {
		return fanoutOf(ctx, home, a.Session)
	}
	for _, name := range append([]string{a.Session}, a.With...) {
		row, err := Show{name}.run(ctx, home)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// fanoutOf returns the rows of a session's fan-out, or with no name those of the latest.
func fanoutOf(ctx context.Context, home store.Home, name string) ([]store.Row, error) {
	rows, err := List{}.run(ctx, home)
	if err != nil {
		return nil, err
	}
	var of store.Row
	for _, row := range rows {
		if row.Fanout != "" {
			of = row
		}
	}
	if name != "" {
		if of, err = (Show{name}).run(ctx, home); err != nil {
			return nil, err
		} else if of.Fanout == "" {
			return nil, fmt.Errorf("%q is not part of a fan-out\nhint: to compare any sessions, name or mark them all", of.Name)
		}
	} else if of.Fanout == "" {
		return nil, errors.New("there is no fan-out to compare\nhint: start one with: roost run --fanout claude,codex TASK")
	}
	return slices.DeleteFunc(rows, func(r store.Row) bool { return r.Fanout != of.Fanout }), nil
}

func attempt(ctx context.Context, home store.Home, row store.Row) Attempt {
	d, diffErr := Diff{row.ID}.run(ctx, home)
	text, screenErr := Screen{Session: row.ID, Styled: true}.run(ctx, home)
	for i := range d.Files {
		d.Files[i].Patch = ""
	}
	row.Count = d.Count
	a := Attempt{Row: row, Seconds: Took(row, time.Now()).Seconds(), Files: d.Files, Screen: text}
	if err := cmp.Or(diffErr, screenErr); err != nil {
		a.Problem = signals.Inert(err.Error(), 400)
	}
	return a
}

// Took returns the time from a session's launch until it last came to rest, or until now.
func Took(row store.Row, now time.Time) time.Duration {
	if row.State != signals.Working && row.State != signals.NeedsInput {
		now = row.ChangedAt
	}
	return now.Sub(row.CreatedAt).Round(time.Second)
}

// Keep keeps one session of a fan-out and deletes the others, which Restore can bring back.
type Keep struct{ Session string }

func (a Keep) run(ctx context.Context, home store.Home) (removed []Removed, err error) {
	kept, err := Resolve(home, a.Session)
	if err != nil {
		return nil, err
	}
	rows, err := fanoutOf(ctx, home, kept.ID)
	for _, row := range rows {
		if row.ID == kept.ID {
			continue
		}
		if r, removeErr := (Remove{row.ID}).run(ctx, home); removeErr == nil {
			removed = append(removed, r)
		} else {
			err = errors.Join(err, removeErr)
		}
	}
	return removed, err
}
