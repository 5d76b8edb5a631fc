package ui

import (
	"errors"
	"fmt"
	"strings"

	"roost/session"
	"roost/ui/look"
)

const (
	maxMatches  = 500
	maxLogLines = 5000
)

func searchCommands() []command {
	return []command{
		{"grep", "pattern", "search every session's history", inTasks, (*model).grep},
		{"history", "", "search earlier tasks", inTasks, plain((*model).pickHistory)},
		{"log", "", "the session's events and output", inBoth, plain((*model).showLog)},
	}
}

// grep offers the matching lines, and selects the session of the one picked.
func (m *model) grep(pattern string) error {
	if pattern == "" {
		return errors.New("there is nothing to search for\nhint: /grep PATTERN")
	}
	m.status.say("searching…")
	m.background(func() step {
		matches, err := session.Do(m.ctx, m.home, session.Grep{Pattern: pattern, IgnoreCase: pattern == strings.ToLower(pattern), Limit: maxMatches})
		return func() {
			m.status.clear()
			if err == nil && len(matches) == 0 {
				err = fmt.Errorf("no session's history matches %s", pattern)
			}
			if m.status.report(err); len(matches) == 0 {
				m.giveBack(&m.tasks.text, "/grep "+pattern)
				return
			}
			p := &picker{title: "Lines with " + inert(pattern), prompt: "narrow them down", pick: func(id string) error {
				m.tasks.kept = ""
				m.settle()
				m.list.reveal(id)
				return nil
			}}
			for _, match := range matches {
				p.options = append(p.options, option{value: match.Session, label: look.Cut(inert(match.Name), 24), help: inert(match.Line)})
			}
			m.openPicker(p)
		}
	})
	return nil
}

func (m *model) pickHistory() {
	if len(m.history.entries) == 0 {
		m.status.say("there are no earlier tasks")
		return
	}
	p := &picker{title: "History", prompt: "search", pick: func(text string) error {
		m.tasks.text.Set(text)
		return nil
	}}
	for _, text := range m.history.entries {
		p.options = append(p.options, option{value: text, label: inert(text)})
	}
	m.openPicker(p)
}

func (m *model) showLog() {
	row := m.list.current()
	if row == nil {
		m.status.report(errNoSelection)
		return
	}
	id, title := row.ID, "Log of "+inert(row.Name)
	m.background(func() step {
		var log strings.Builder
		if err := session.Log(m.ctx, m.home, id, false, &log); err != nil {
			return func() { m.status.report(err) }
		}
		all := strings.Split(strings.TrimRight(log.String(), "\n"), "\n")
		var lines []string
		for _, line := range all[max(0, len(all)-maxLogLines):] {
			lines = append(lines, " "+inert(line))
		}
		return func() { m.page = &textPage{title: title, lines: func(int) []string { return lines }, top: farDown} }
	})
}
