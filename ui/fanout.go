package ui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"roost/session"
	"roost/session/store"
)

// chooseFanout holds for one task, since each costs several agents' work. The task may follow a --.
func (l *launcher) chooseFanout(arg string) error {
	list, task, _ := strings.Cut(arg, " -- ")
	agents := session.FanoutAgents(unlessOff(list))
	if arg == off {
		l.fanout = nil
		return nil
	} else if len(agents) < 2 {
		return errors.New("a fan-out takes two agents or more\nhint: /fanout claude:opus codex gemini, and then the task")
	}
	for _, agent := range agents {
		name, _, _ := strings.Cut(agent, ":")
		if _, err := l.settings.Profile(cmp.Or(name, l.resolve().Profile)); err != nil {
			return err
		}
	}
	if l.fanout = agents; strings.TrimSpace(task) != "" {
		l.launch(strings.TrimSpace(task), false)
	}
	return nil
}

// takeFanout returns the agents that text is for, and forgets them. A job leaves them for the task.
func (l *launcher) takeFanout(text string) (agents []string) {
	if _, task, _ := splitDir(text); !strings.HasPrefix(task, "!") {
		agents, l.fanout = l.fanout, nil
	}
	return agents
}

// fanOut returns the first of the sessions.
func fanOut(ctx context.Context, home store.Home, launch session.Launch, agents []string) (first session.Launched, err error) {
	launch.Worktree = nil
	if slices.ContainsFunc(agents, func(agent string) bool { return !strings.HasPrefix(agent, ":") }) {
		launch.Model, launch.Thinking = "", "" // they were chosen for one agent
	}
	started, err := session.Do(ctx, home, session.Fanout{Launch: launch, Agents: agents})
	if first.Notices = started.Notices; len(started.Rows) > 0 {
		first.Row = started.Rows[0]
	}
	return first, err
}
