package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"roost/session"
	"roost/session/store"
	"roost/session/worktree"
	"roost/ui/look"
)

func reviewSection() section {
	return section{"Reviewing", []binding{
		{"diff", "ctrl+d", "show its changes", (*model).diffSelected},
		{"merge", "alt+m", "merge it", func(m *model) { m.offerMerge(m.targets()) }},
		{"compare", "alt+c", "compare a fan-out, or the marked", (*model).compare},
		{"undo", "ctrl+z", "restore what was just deleted", (*model).undo},
	}}
}

func reviewCommands() []command {
	return []command{
		{"worktree", "[on|off|default]", "give new sessions a worktree", inTasks, (*model).chooseWorktree},
		{"fanout", "agent…", "run the next task on each, as in claude:opus codex", inTasks, (*model).chooseFanout},
		{"compare", "", "set a fan-out side by side", inBoth, plain((*model).compare)},
		{"diff", "", "show its changes", inBoth, plain((*model).diffSelected)},
		{"merge", "[message]", "commit its work and merge it", inBoth, (*model).mergeTyped},
		{"restore", "[name]", "bring back a deleted session", inTasks, (*model).restoreTyped},
	}
}

// isolated reports whether the next task gets a worktree.
func (l *launcher) isolated(m *model) bool {
	wanted, _ := l.choice.WantsWorktree(m.settings)
	return wanted
}

func (m *model) chooseWorktree(arg string) error {
	choice, ok := map[string]*bool{"": new(!m.launcher.isolated(m)), "on": new(true), off: new(false), "default": nil}[arg]
	if !ok {
		return errors.New("/worktree takes on, off or default")
	}
	m.launcher.choice.Worktree = choice
	return nil
}

// chooseFanout holds for one task, since each costs several agents' work. The task may follow a --.
func (m *model) chooseFanout(arg string) error {
	list, task, _ := strings.Cut(arg, " -- ")
	agents := session.FanoutAgents(unlessOff(list))
	if arg == off {
		m.launcher.fanout = nil
		return nil
	} else if len(agents) < 2 {
		return errors.New("a fan-out takes two agents or more\nhint: /fanout claude:opus codex gemini, and then the task")
	}
	for _, agent := range agents {
		name, _, _ := strings.Cut(agent, ":")
		if _, err := m.settings.Profile(cmp.Or(name, m.launcher.resolve(m).Profile)); err != nil {
			return err
		}
	}
	if m.launcher.fanout = agents; strings.TrimSpace(task) != "" {
		m.launch(strings.TrimSpace(task), false)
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

// lineCounts returns lines added and removed, or "" for none.
func lineCounts(t look.Theme, n worktree.Count) string {
	if n == (worktree.Count{}) {
		return ""
	}
	return t.Good.On("+"+brief(n.Added)) + " " + t.Bad.On("−"+brief(n.Removed))
}

func brief(n int) string {
	if n >= 10_000 {
		return fmt.Sprint(n/1000, "k")
	}
	return fmt.Sprint(n)
}

func (m *model) mergeTyped(message string) error {
	rows := m.targets()
	if len(rows) == 0 {
		return errNoSelection
	}
	for _, row := range rows {
		m.merge(*row, message, nil)
	}
	return nil
}

// offerMerge asks first, since one key must not change the user's branch.
func (m *model) offerMerge(targets []*store.Row) {
	if len(targets) == 0 {
		m.status.report(errNoSelection)
		return
	}
	var rows []store.Row
	for _, row := range targets {
		rows = append(rows, *row)
	}
	help := "commit what is pending, and merge it into the base branch"
	if slices.ContainsFunc(rows, func(r store.Row) bool { return r.Turn && r.Alive }) {
		help = "its turn is not over, so this takes the work as it stands"
	}
	m.openPicker(&picker{
		title: "Merge " + describe(targets), prompt: "choose",
		options: []option{{value: "merge", label: "Merge", help: help}, {value: "delete", label: "Merge and delete", help: "and then delete the session and its worktree"}},
		pick: func(value string) error {
			for _, row := range rows {
				m.merge(row, "", func() {
					if value == "delete" {
						m.remove([]string{row.ID})
						m.closePages()
					}
				})
			}
			return nil
		},
	})
}

// merge runs then, which may be nil, once the work is in the base branch.
func (m *model) merge(row store.Row, message string, then func()) {
	m.status.say("merging…")
	do(m, "merge", session.Merge{Session: row.ID, Message: message}, func(merged session.Merged, err error) {
		m.status.report(merged.Blocked())
		switch {
		case len(merged.Conflicts) > 0:
			m.offerHandOver(row, merged)
		case err == nil && merged.Blocked() == nil:
			if m.status.confirm(describe([]*store.Row{&row}) + ": " + merged.Summary()); then != nil {
				then()
			}
		}
	})
}

func (m *model) offerHandOver(row store.Row, merged session.Merged) {
	m.openPicker(&picker{
		title: "Conflict in " + describe([]*store.Row{&row}), prompt: "choose",
		options: []option{
			{value: "agent", label: "Hand it to the agent", help: "it merges " + inert(merged.Into) + " and resolves; then merge again"},
			{label: "Leave it"},
		},
		pick: func(value string) error {
			if value != "" {
				do(m, "replies "+row.ID, session.HandOver{Session: row.ID, Into: merged.Into, Conflicts: merged.Conflicts}, m.confirmSent("the conflict"))
			}
			return nil
		},
	})
}

func (m *model) confirmSent(what string) func(session.Sent, error) {
	return func(sent session.Sent, err error) {
		if err == nil && sent.Held != "" {
			m.status.confirm(what + " is queued: " + sent.Held)
		} else if err == nil {
			m.status.confirm(what + " went to the agent")
		}
	}
}

// remove deletes sessions, as one step for undo.
func (m *model) remove(ids []string) {
	m.deleted = append(m.deleted, ids)
	for _, id := range ids {
		do(m, id, session.Remove{Session: id}, func(removed session.Removed, err error) {
			if err == nil {
				m.status.confirm(append(removed.Notices, "deleted; "+cmp.Or(m.keys.label("undo"), "/restore")+" restores")...)
			}
		})
	}
}

// undo restores this list's last deletion. With none left, it offers the earlier ones.
func (m *model) undo() {
	if len(m.deleted) == 0 {
		m.pickDeleted()
		return
	}
	last := len(m.deleted) - 1
	for _, id := range m.deleted[last] {
		m.restore(id)
	}
	m.deleted = m.deleted[:last]
}

func (m *model) restore(name string) {
	do(m, name, session.Restore{Session: name}, func(restored session.Launched, err error) {
		if err == nil {
			m.status.confirm(append(restored.Notices, "restored "+describe([]*store.Row{&restored.Row}))...)
			if m.replying() == nil {
				m.list.reveal(restored.Row.ID)
			}
		}
	})
}

func (m *model) restoreTyped(name string) error {
	if name == "" {
		m.pickDeleted()
	} else {
		m.restore(name)
	}
	return nil
}

func (m *model) pickDeleted() {
	do(m, "", session.Deleted{}, func(rows []store.Row, _ error) {
		if len(rows) == 0 {
			m.status.confirm("there is no deleted session")
			return
		}
		p := &picker{title: "Restore", prompt: "search", pick: m.restoreTyped}
		for _, row := range rows {
			p.options = append(p.options, option{value: row.ID, label: inert(row.Name), help: inert(row.DeletedAt.Local().Format("Jan 2 15:04 ") + row.Branch)})
		}
		m.openPicker(p)
	})
}

// A livePage is a page that follows the rows.
type livePage interface{ follow(m *model) }

// A reloader reads a page's content again when the rows say that it may have changed, one read at a time.
type reloader struct {
	loaded  string // the stamp of the last read
	loading bool
}

// reload runs the action if stamp is new, and gives then the outcome.
func reload[R any](m *model, r *reloader, stamp string, action session.Action[R], then func(R, error)) {
	if r.loading || stamp == r.loaded {
		return
	}
	r.loaded, r.loading = stamp, true
	m.background(func() step {
		result, err := session.Do(m.ctx, m.home, action)
		return func() {
			r.loading = false
			then(result, err)
		}
	})
}

// workStamp changes when a session's files may have.
func workStamp(row *store.Row) string { return fmt.Sprint(row.ID, row.State, row.Count) }

func (m *model) closePages() { m.page, m.under = nil, nil }
