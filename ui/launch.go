package ui

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"roost/profile"
	"roost/session"
	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
)

// launcher holds the choices for new sessions.
type launcher struct {
	*desk
	attach func(*store.Row)

	choice   session.Launch // only what the user chose; the rest is left to the preset and the settings
	fanout   []string       // the agents for the next task alone
	host     string         // the machine; empty for this one
	starting int
	offers   map[string][]profile.Model // what driven agents have said that they offer, by profile
}

// resolve returns the choices as a launch in the list's directory will make them.
func (l *launcher) resolve() session.Launch {
	c, preset := l.choice, l.settings.Presets[l.choice.Preset]
	c.Profile = cmp.Or(c.Profile, preset.Profile, l.defaultProfile)
	p, _ := l.settings.Profile(c.Profile) // a bad one is named at launch
	c.Model = cmp.Or(c.Model, preset.Model, p.DefaultModel)
	c.Thinking = cmp.Or(c.Thinking, preset.Thinking)
	return c
}

func (l *launcher) view() string {
	t, c := l.theme, l.resolve()
	where := ""
	if l.host != "" {
		where = t.Muted.On("on ") + t.Accent.Bold().On(l.host)
	}
	if _, task, _ := splitDir(l.tasks.text.Text()); strings.HasPrefix(task, "!") {
		return t.Dotted(t.Muted.On("runs ")+look.Bold.On("a shell command"), where)
	}
	parts := []string{t.Muted.On("runs ") + look.Bold.On(look.Inert(c.Profile)), look.Inert(c.Model)}
	if l.fanout != nil {
		parts = []string{t.Muted.On("runs ") + look.Bold.On(look.Inert(strings.Join(l.fanout, " + ")))}
	}
	if l.fanout != nil || l.isolated() {
		parts = append(parts, "worktree")
	}
	if c.Thinking != "" {
		parts = append(parts, t.Muted.On("thinking ")+look.Inert(c.Thinking))
	}
	if c.Preset != "" {
		parts = append(parts, t.Muted.On("preset ")+look.Inert(c.Preset))
	}
	return t.Dotted(append(parts, where)...)
}

// launch starts what the task box held. The text is in the history first, and returns to the box on an error.
func (l *launcher) launch(text string, thenAttach bool) {
	action, base, userHome := l.choice, l.dir, l.userHome
	if l.host != "" {
		action = l.farLaunch(unescaped(text))
	}
	if l.width >= 80 && l.height >= 24 { // agents draw badly in less
		action.Cols, action.Rows = min(l.width, store.MaxSide), min(l.height, store.MaxSide)
	}
	fanout := l.takeFanout(text)
	l.history.add(text)
	l.starting++
	var launched session.Launched
	l.change("", func(ctx context.Context) (err error) {
		if action.Host == "" {
			if action.Dir, action.Task, err = locate(unescaped(text), base, userHome); err != nil {
				return err
			}
		}
		if line, job := strings.CutPrefix(action.Task, "!"); job {
			if action, err = asJob(action, strings.TrimSpace(line)); err != nil {
				return err
			}
		}
		if fanout != nil {
			launched, err = fanOut(ctx, l.home, action, fanout)
			return err
		}
		launched, err = session.Do(ctx, l.home, action)
		return err
	}, func(err error) {
		l.starting--
		l.reload(nil)
		switch {
		case err != nil:
			if l.giveBack(&l.tasks.text, text); fanout != nil {
				l.fanout = fanout
			}
		case thenAttach && !l.work.quitting:
			l.attach(&launched.Row)
		case l.panel == panel(&l.tasks): // never from under a reply being typed
			l.list.Reveal(launched.Row.ID)
		}
		l.status.confirm(l.unseen(launched.Notices)...)
	})
}

func asJob(task session.Launch, line string) (session.Launch, error) {
	if line == "" {
		return task, errors.New("no command follows the !\nhint: for example: ! make test")
	}
	shell := os.Getenv("SHELL")
	if shell == "" || task.Host != "" { // another machine may lack it
		shell = "/bin/sh"
	}
	return session.Launch{
		Host: task.Host, Command: []string{shell, "-c", line},
		Name: signals.Inert(line, 40), Dir: task.Dir, Cols: task.Cols, Rows: task.Rows,
	}, nil
}
