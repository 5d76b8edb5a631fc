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

// grep offers the matching lines, and selects the session of the one picked.
func grep(d *desk, pattern string) error {
	if pattern == "" {
		return errors.New("there is nothing to search for\nhint: /grep PATTERN")
	}
	d.status.say("searching…")
	d.background(func() step {
		matches, err := session.Do(d.ctx, d.home, session.Grep{Pattern: pattern, IgnoreCase: pattern == strings.ToLower(pattern), Limit: maxMatches})
		return func() {
			d.status.clear()
			if err == nil && len(matches) == 0 {
				err = fmt.Errorf("no session's history matches %s", pattern)
			}
			if d.status.report(err); len(matches) == 0 {
				d.giveBack(&d.tasks.text, "/grep "+pattern)
				return
			}
			p := &picker{title: "Lines with " + look.Inert(pattern), prompt: "narrow them down", pick: func(id string) error {
				d.tasks.kept = ""
				d.list.Narrow(d.tasks.filter(), "")
				d.list.Reveal(id)
				return nil
			}}
			for _, match := range matches {
				p.options = append(p.options, option{value: match.Session, label: look.Cut(look.Inert(match.Name), 24), help: look.Inert(match.Line)})
			}
			d.openPicker(p)
		}
	})
	return nil
}

func pickHistory(d *desk) {
	if len(d.history.entries) == 0 {
		d.status.say("there are no earlier tasks")
		return
	}
	p := &picker{title: "History", prompt: "search", pick: func(text string) error {
		d.tasks.text.Set(text)
		return nil
	}}
	for _, text := range d.history.entries {
		p.options = append(p.options, option{value: text, label: look.Inert(text)})
	}
	d.openPicker(p)
}

func showLog(d *desk) {
	row := d.list.Current()
	if row == nil {
		d.status.report(errNoSelection)
		return
	}
	id, title := row.ID, "Log of "+look.Inert(row.Name)
	d.background(func() step {
		var log strings.Builder
		if err := session.Log(d.ctx, d.home, id, false, &log); err != nil {
			return func() { d.status.report(err) }
		}
		all := strings.Split(strings.TrimRight(log.String(), "\n"), "\n")
		var lines []string
		for _, line := range all[max(0, len(all)-maxLogLines):] {
			lines = append(lines, " "+look.Inert(line))
		}
		return func() {
			d.pages.open(&textPage{title: title, lines: func(int) []string { return lines }, top: farDown})
		}
	})
}
