package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"roost/config"
	"roost/profile"
	"roost/session/environ"
	"roost/session/host"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wiring"
	"roost/signals"
)

// Launch starts a session. Whatever is left empty comes from the preset, and then from the settings.
type Launch struct {
	Profile, Model, Thinking, Preset string
	Host                             string // the machine to start it on; empty for this one
	Name, Group                      string
	Dir                              string // empty for the current one
	Billing                          string // auto, subscription or api, in place of the profile's
	MCPMode                          string // in place of the setting
	Task                             string
	Command                          []string // to run in place of the profile's; with no Profile, a job
	Worktree                         *bool    // nil leaves it to the preset and worktreeIsolation
	Fanout                           string   // the fan-out that it is part of
	Cols, Rows                       int
}

// Launched is a new session.
type Launched struct {
	Row     store.Row
	Notices []string // for the user: settings that were left out, and the like
}

func (a Launch) run(ctx context.Context, home store.Home) (result Launched, err error) {
	dir, err := directory(a.Dir)
	if err != nil {
		return Launched{}, err
	}
	settings, err := config.Load(dir)
	if err != nil {
		return Launched{}, err
	}
	result.Notices = settings.Notices()
	record, err := a.record(home, settings, dir)
	if err != nil {
		return result, err
	}
	undo, notices, err := a.place(ctx, settings, &record)
	if result.Notices = append(result.Notices, notices...); err != nil {
		return result, err
	}
	defer func() {
		if err != nil {
			undo()
		}
	}()
	spec, notices := newSpec(home, settings, record)
	result.Notices = append(result.Notices, notices...)
	if err := spec.LoadWorkspace(spec.Record.Dir); err != nil {
		result.Notices = append(result.Notices, err.Error())
	}
	// Held until the row is stored, so that launches at the same moment get different names.
	names, err := home.LockNames()
	if err != nil {
		return result, fmt.Errorf("cannot store the session: %w", err)
	}
	defer names.Close()
	wanted := record.Name
	if record.Name, err = freeName(home, wanted, record.Group, ""); err != nil {
		return result, err
	}
	if a.Name != "" && record.Name != wanted {
		result.Notices = append(result.Notices, fmt.Sprintf("the name %q is taken, so this session is %q", wanted, record.Name))
	}
	s, err := home.Create()
	if err != nil {
		return result, fmt.Errorf("cannot store the session: %w", err)
	}
	record.ID = s.ID
	spec.Record = record
	if result.Row, err = host.Spawn(spec); err != nil {
		proc.End(s.Processes()) // its host may have been killed
		return result, errors.Join(err, s.Delete())
	}
	if result.Row.Problem != "" {
		result.Notices = append(result.Notices, result.Row.Problem)
	}
	if len(a.Command) == 0 {
		_ = home.SaveLastProfile(record.Profile.Name) // only a convenience
	}
	return result, nil
}

// record checks the launch and fills it in.
func (a Launch) record(home store.Home, settings *config.Settings, dir string) (r store.Record, err error) {
	if a.Preset != "" {
		preset, err := settings.Preset(a.Preset)
		if err != nil {
			return r, err
		}
		if a.Profile == "" || a.Profile == preset.Profile || preset.Profile == "" {
			a.Profile, a.Model, a.Thinking = cmp.Or(a.Profile, preset.Profile), cmp.Or(a.Model, preset.Model), cmp.Or(a.Thinking, preset.Thinking)
		}
		if dir, err = preset.DirUnder(dir); err != nil {
			return r, err
		}
	}
	r = store.Record{
		UUID: uuid.NewString(), Named: a.Name != "", Group: a.Group, MCPMode: a.MCPMode, Dir: dir, CreatedAt: time.Now(), Command: a.Command, Fanout: a.Fanout,
		Cols: cmp.Or(a.Cols, store.DefaultCols), Rows: cmp.Or(a.Rows, store.DefaultRows),
	}
	if min(r.Cols, r.Rows) < 1 || max(r.Cols, r.Rows) > store.MaxSide {
		return r, fmt.Errorf("a screen of %dx%d is past the limit: each side is from 1 to %d", r.Cols, r.Rows, store.MaxSide)
	}
	if r.Billing = a.Billing; !slices.Contains([]string{"", profile.BillAuto, profile.BillSubscription, profile.BillAPI}, a.Billing) {
		return r, fmt.Errorf("%q is no kind of billing\nhint: give auto, subscription or api", a.Billing)
	}
	if r.Task, err = cleanText("task", a.Task); err != nil {
		return r, err
	}
	if err := errors.Join(checkGroup(a.Group), config.CheckMCPMode(a.MCPMode)); err != nil {
		return r, err
	}
	if a.Profile != "" || len(a.Command) == 0 {
		if a.Profile == "" {
			a.Profile = settings.DefaultFor(home.LastProfile(), os.Getenv("PATH"))
		}
		if r.Profile, err = settings.Profile(a.Profile); err != nil {
			return r, err
		}
	} else if shell, err := settings.Profile("shell"); err == nil {
		r.Profile.Asking = shell.Asking // a job asks as a command in a shell does
	}
	if r.Name, err = a.name(r.Task); err != nil {
		return r, err
	}
	if len(a.Command) > 0 {
		if r.Task != "" || a.Model != "" || a.Thinking != "" {
			return r, errors.New("a command takes no task, model or thinking level\nhint: put them among its arguments")
		}
		return r, nil
	}
	r.Model, r.Thinking = cmp.Or(a.Model, r.Profile.DefaultModel), a.Thinking
	switch {
	case len(r.Profile.Command) == 0:
		return r, fmt.Errorf("the profile %s has no command of its own\nhint: give one: roost run --profile %[1]s -- COMMAND", a.Profile)
	case r.Task != "" && !r.Profile.TakesTask():
		return r, fmt.Errorf("the profile %s takes no task\nhint: start it without one, and then reply", a.Profile)
	}
	return r, checkChoices(r.Profile, a.Model, a.Thinking)
}

func checkGroup(group string) error {
	if group != signals.Inert(group, store.MaxName) || strings.ContainsAny(group, "/:") {
		return fmt.Errorf("%q cannot name a group: use up to %d plain characters, with no slash or colon", group, store.MaxName)
	}
	return nil
}

func checkChoices(p profile.Profile, model, thinking string) error {
	switch {
	case model != "" && !p.TakesModel():
		return fmt.Errorf("the profile %s takes no model\nhint: give it a `model` key, or leave the model out", p.Name)
	case thinking != "" && !p.TakesThinking():
		return fmt.Errorf("the profile %s takes no thinking level\nhint: give it a `thinking` key, or leave the level out", p.Name)
	}
	return errors.Join(profile.CheckModel(model), profile.CheckThinking(thinking))
}

func (a Launch) name(task string) (string, error) {
	const words = 6
	if a.Name != "" {
		return cleanName(a.Name)
	}
	if len(a.Command) > 0 {
		task = filepath.Base(a.Command[0]) + " " + strings.Join(a.Command[1:], " ")
	}
	fields := strings.Fields(signals.Inert(task[:min(len(task), 1000)], 1000))
	return cmp.Or(signals.Inert(strings.Join(fields[:min(len(fields), words)], " "), store.MaxName), a.Profile, "job"), nil
}

func cleanName(name string) (string, error) {
	clean := signals.Inert(name, store.MaxName+1)
	if length := len([]rune(clean)); length == 0 || length > store.MaxName {
		return "", fmt.Errorf("a name holds from 1 to %d characters", store.MaxName)
	}
	return clean, nil
}

// freeName numbers a name that another session of the group has. The caller holds the names' lock.
func freeName(home store.Home, name, group, self string) (string, error) {
	titles, err := storedTitles(home)
	taken := map[string]bool{}
	for _, title := range titles {
		if title.Group == group && title.ID != self {
			taken[title.Name] = true
		}
	}
	free := name
	for n := 2; taken[free]; n++ {
		free = fmt.Sprintf("%s (%d)", name, n)
	}
	return free, err
}

func directory(dir string) (string, error) {
	// No shell has expanded a path that comes from another machine.
	if userHome, err := os.UserHomeDir(); err == nil && strings.HasPrefix(dir+"/", "~/") {
		dir = userHome + dir[1:]
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", fmt.Errorf("the current directory is gone: %w\nhint: change to another, or give --dir", err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no directory %s\nhint: check the path, or create it first", dir)
	}
	return dir, nil
}

func newSpec(home store.Home, settings *config.Settings, record store.Record) (host.Spec, []string) {
	plan, notices := wiring.PlanFor(record, settings, record.Dir)
	return host.Spec{
		Home: home, Wiring: plan, Record: record, WorktreeSetup: settings.WorktreeSetup,
		Source:       environ.Source{Env: os.Environ(), EnvRules: settings.Env, WorkspaceEnv: settings.WorkspaceEnv},
		HistoryLines: settings.HistoryLines, AutoResume: settings.AutoResume != "off", OnNotify: settings.OnNotify,
	}, notices
}
