package ui

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"roost/session"
	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
)

// launcher holds the choices for new sessions.
type launcher struct {
	choice   session.Launch // only what the user chose; the rest is left to the preset and the settings
	fanout   []string       // the agents for the next task alone
	host     string         // the machine; empty for this one
	starting int
}

// resolve returns the choices as a launch in the list's directory will make them.
func (l *launcher) resolve(m *model) session.Launch {
	c, preset := l.choice, m.settings.Presets[l.choice.Preset]
	c.Profile = cmp.Or(c.Profile, preset.Profile, m.defaultProfile)
	p, _ := m.settings.Profile(c.Profile) // a bad one is named at launch
	c.Model = cmp.Or(c.Model, preset.Model, p.DefaultModel)
	c.Thinking = cmp.Or(c.Thinking, preset.Thinking)
	return c
}

func (l *launcher) view(m *model) string {
	t, c := m.theme, l.resolve(m)
	where := ""
	if l.host != "" {
		where = t.Muted.On("on ") + t.Accent.Bold().On(l.host)
	}
	if _, task, _ := splitDir(m.tasks.text.Text()); strings.HasPrefix(task, "!") {
		return t.Dotted(t.Muted.On("runs ")+look.Bold.On("a shell command"), where)
	}
	parts := []string{t.Muted.On("runs ") + look.Bold.On(inert(c.Profile)), inert(c.Model)}
	if l.fanout != nil {
		parts = []string{t.Muted.On("runs ") + look.Bold.On(inert(strings.Join(l.fanout, " + ")))}
	}
	if l.fanout != nil || l.isolated(m) {
		parts = append(parts, "worktree")
	}
	if c.Thinking != "" {
		parts = append(parts, t.Muted.On("thinking ")+inert(c.Thinking))
	}
	if c.Preset != "" {
		parts = append(parts, t.Muted.On("preset ")+inert(c.Preset))
	}
	return t.Dotted(append(parts, where)...)
}

// launch starts what the task box held. The text is in the history first, and returns to the box on an error.
func (m *model) launch(text string, thenAttach bool) {
	action, base, userHome := m.launcher.choice, m.dir, m.userHome
	if m.launcher.host != "" {
		action = m.launcher.farLaunch(m, unescaped(text))
	}
	if m.width >= 80 && m.height >= 24 { // agents draw badly in less
		action.Cols, action.Rows = min(m.width, store.MaxSide), min(m.height, store.MaxSide)
	}
	fanout := m.launcher.takeFanout(text)
	m.history.add(m, text)
	m.launcher.starting++
	var launched session.Launched
	m.change("", func(ctx context.Context) (err error) {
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
			launched, err = fanOut(ctx, m.home, action, fanout)
			return err
		}
		launched, err = session.Do(ctx, m.home, action)
		return err
	}, func(err error) {
		m.launcher.starting--
		m.reload(nil)
		switch {
		case err != nil:
			if m.giveBack(&m.tasks.text, text); fanout != nil {
				m.launcher.fanout = fanout
			}
		case thenAttach && !m.work.quitting:
			m.attach(&launched.Row)
		case m.panel == panel(&m.tasks): // never from under a reply being typed
			m.list.reveal(launched.Row.ID)
		}
		m.status.confirm(m.unseen(launched.Notices)...)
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
