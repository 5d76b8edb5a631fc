package ui

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"roost/session"
	"roost/session/worktree"
	"roost/ui/look"
)

const maxMatches = 500

// grep offers the matching lines.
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
			p := &picker{title: "Lines with " + look.Inert(pattern), prompt: "narrow them down", pick: func(value string) error {
				i, err := strconv.Atoi(value)
				showMatch(d, matches[i])
				return err
			}}
			for i, match := range matches {
				p.options = append(p.options, option{value: strconv.Itoa(i), label: look.Cut(look.Inert(match.Name), 24), help: look.Inert(match.Line)})
			}
			d.openPicker(p)
		}
	})
	return nil
}

// showMatch selects a match's session, and opens its history at that line.
func showMatch(d *desk, match session.Match) {
	d.tasks.kept = ""
	d.list.Narrow(d.tasks.filter(), "")
	d.list.Reveal(match.Session)
	page := &textPage{title: "History of " + look.Inert(match.Name), top: match.Number - d.height/2, marked: match.Number}
	showText(d, page, func() (string, error) {
		return session.Do(d.ctx, d.home, session.Screen{Session: match.Session, History: true})
	})
}

// showText opens the page once its text has been read.
func showText(d *desk, page *textPage, read func() (string, error)) {
	d.background(func() step {
		text, err := read()
		if err != nil {
			return func() { d.status.report(err) }
		}
		var lines []string
		for line := range strings.Lines(text) {
			lines = append(lines, " "+strings.ReplaceAll(worktree.Printable(strings.TrimSuffix(line, "\n")), "\t", "    "))
		}
		page.lines = func(int) []string { return lines }
		return func() { d.pages.open(page) }
	})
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
	id := row.ID
	showText(d, &textPage{title: "Log of " + look.Inert(row.Name), top: farDown}, func() (string, error) {
		var log strings.Builder
		err := session.Log(d.ctx, d.home, id, false, &log)
		return log.String(), err
	})
}
