package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"roost/session"
	"roost/session/board"
	"roost/session/store"
	"roost/ui/look"
	"roost/ui/words"
)

// A boardPage shows a group's tasks, locks and notes.
type boardPage struct {
	group    string // as host:G on another machine
	board    board.Board
	problem  string
	selected int // a task's id
	top      int

	changes int // of the board's file
	reads   reloader
	unwatch context.CancelFunc
}

// showBoard opens the board of the group named, else of the selected session's, else of one that is picked.
func showBoard(d *desk, group string) error {
	if row := d.list.Current(); group == "" && row != nil && row.Group != "" {
		group = words.OnHost(row, row.Group)
	}
	if group != "" {
		d.pages.open(&boardPage{group: group, problem: "reading the board…"})
		return nil
	}
	do(d.loop, "", session.Boards{}, func(groups []string, err error) {
		var options []option
		for _, name := range groups {
			options = append(options, option{value: name, label: look.Inert(name)})
		}
		switch {
		case err != nil:
		case len(groups) == 0:
			d.status.report(errors.New("there is no group yet\nhint: start a team with roost up, or a session with roost run --group"))
		case len(groups) == 1:
			d.status.report(showBoard(d, groups[0]))
		default:
			d.openPicker(&picker{title: "Whose board", options: options, pick: func(name string) error { return showBoard(d, name) }})
		}
	})
	return nil
}

func (p *boardPage) follow(m *model) {
	if p.unwatch == nil {
		p.watch(m.desk)
	}
	// Claims lapse as their sessions end.
	stamp := fmt.Sprint(p.changes)
	for _, row := range m.list.Rows() {
		if p.holds(&row) || board.IsProject(p.board.Group) {
			stamp += fmt.Sprint(row.ID, row.Alive, row.Stint)
		}
	}
	reload(m.loop, &p.reads, stamp, session.UseBoard{Verb: session.BoardList, Group: p.group}, func(used session.BoardUsed, err error) {
		if err != nil {
			p.problem = err.Error()
			return
		}
		p.board, p.problem = used.Board, ""
	})
}

func (p *boardPage) holds(row *store.Row) bool { return words.OnHost(row, row.Group) == p.group }

// watch counts the board's changes, until the page closes.
func (p *boardPage) watch(d *desk) {
	ctx, cancel := context.WithCancel(d.ctx)
	p.unwatch = cancel
	d.background(func() step {
		changes, err := session.WatchBoard(ctx, d.home, p.group)
		if err != nil {
			return func() { d.status.report(err) }
		}
		for open := true; open; _, open = <-changes {
			d.send(step(func() { p.changes++ }))
		}
		return nil
	})
}

func (p *boardPage) stop() {
	if p.unwatch != nil {
		p.unwatch()
	}
}

// order returns the tasks with the finished last, and the place of the selected one.
func (p *boardPage) order() (tasks []board.Task, at int) {
	for _, finished := range []bool{false, true} {
		for _, t := range p.board.Tasks {
			if t.Finished() == finished {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks, max(0, slices.IndexFunc(tasks, func(t board.Task) bool { return t.ID == p.selected }))
}

func (p *boardPage) press(m *model, key tea.KeyPressMsg) {
	tasks, at := p.order()
	action := m.keys.action(key, true)
	if action == "submit" {
		p.offer(m.desk, tasks[at:])
		return
	} else if len(tasks) == 0 {
		return
	}
	at += map[string]int{"up": -1, "down": 1, "pageUp": -pickerHeight, "pageDown": pickerHeight, "first": -len(tasks), "last": len(tasks)}[action]
	p.selected = tasks[max(0, min(at, len(tasks)-1))].ID
}

// offer opens a menu of what can be done with the first of tasks, if any, and with the board.
func (p *boardPage) offer(d *desk, tasks []board.Task) {
	var options []option
	acts := map[string]func(){}
	use := func(u session.UseBoard) {
		u.Group = p.group
		do(d.loop, "board", u, func(used session.BoardUsed, err error) {
			if err == nil && len(used.Notices) > 0 {
				d.status.say(used.Notices[0])
			}
		})
	}
	add := func(label string, act func()) {
		options, acts[label] = append(options, option{value: label, label: label}), act
	}
	ask := func(label string, with func(text string) session.UseBoard) {
		add(label+"…", func() {
			d.openPicker(&picker{title: label, free: true, pick: func(text string) error { use(with(text)); return nil }})
		})
	}
	ask("add a task", func(text string) session.UseBoard { return session.UseBoard{Verb: session.BoardAdd, Title: text} })
	title := "The board"
	if len(tasks) > 0 {
		t := tasks[0]
		title = look.Inert(fmt.Sprintf("#%d %s", t.ID, t.Title))
		simple := func(label string, verb session.BoardVerb, to string) {
			add(label, func() { use(session.UseBoard{Verb: verb, Task: t.ID, To: to}) })
		}
		ask("add a note", func(text string) session.UseBoard {
			return session.UseBoard{Verb: session.BoardNote, Task: t.ID, Text: text}
		})
		for _, row := range d.list.Rows() {
			if p.holds(&row) && t.State == board.Open {
				simple("assign to "+row.Name, session.BoardAssign, row.ID)
			}
		}
		if t.State == board.Claimed {
			simple("release", session.BoardRelease, "")
		}
		if !t.Finished() {
			simple("mark done", session.BoardDone, "")
			simple("drop", session.BoardDrop, "")
		}
	}
	d.openPicker(&picker{title: title, options: options, pick: func(label string) error { acts[label](); return nil }})
}

func (p *boardPage) view(m *model, width, height int) (string, []string, []hint) {
	t, b := m.theme, &p.board
	tasks, at := p.order()
	title := "Tasks of " + look.Inert(p.group)
	hints := []hint{{"down", "move"}, {"submit", "add, assign, finish"}, {"back", "close"}}
	var below []string
	text := func(style look.Style, text string, limit int) {
		below = append(below, look.Indent("  ", style, look.Wrap(look.Inert(text), width-3, limit))...)
	}
	notes := func(notes []board.Note, last int) {
		for _, n := range notes[max(0, len(notes)-last):] {
			text(t.Muted, n.By+": "+n.Text, 2)
		}
	}
	if len(tasks) == 0 {
		text(t.Muted, cmp.Or(p.problem, "No tasks yet."), 3)
	} else {
		task := tasks[at]
		below = append(below, t.Rule(width, fmt.Sprintf("#%d, added by %s", task.ID, look.Inert(task.By.Who)), ""))
		text("", *cmp.Or(task.Detail, &task.Title), 4)
		if notes(task.Notes, 4); task.Result != nil {
			text(t.Good, *task.Result, 3)
		}
	}
	if len(b.Locks)+len(b.Notes) > 0 {
		below = append(below, t.Rule(width, "Locks and notes", ""))
		var locks []string
		for _, l := range b.Locks {
			locks = append(locks, l.Path+" ("+l.Owner.Name+")")
		}
		if len(locks) > 0 {
			text("", "locked: "+strings.Join(locks, ", "), 2)
		}
		notes(b.Notes, 4)
	}
	room := min(len(tasks), max(height-len(below), (height+1)/2))
	p.top = look.Scroll(p.top, at, room, len(tasks))
	var lines []string
	for i := p.top; i < min(p.top+room, len(tasks)); i++ {
		lines = append(lines, t.Selectable(i == at, taskLine(t, b, tasks[i], width-2), width))
	}
	return title, look.Block(append(lines, below...), height), hints
}

func taskLine(t look.Theme, b *board.Board, task board.Task, width int) string {
	state, style := string(task.State), map[board.State]look.Style{board.Claimed: t.Working, board.Done: t.Good, board.Dropped: t.Muted}[task.State]
	if task.State == board.Open && len(b.Blockers(task)) > 0 {
		state, style = "blocked", t.Muted
	}
	left := fmt.Sprintf("%s %s %s", t.Muted.On(look.Fit(fmt.Sprint("#", task.ID), 4)), style.On(look.Fit(state, 7)), look.Inert(task.Title))
	return look.Spread(left, " "+t.Muted.On(look.Cut(look.Inert(b.Standing(task)), width/3)), width)
}
