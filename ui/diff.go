package ui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"roost/session"
	"roost/session/store"
	"roost/session/worktree"
	"roost/ui/diffview"
	"roost/ui/look"
)

// A diffPage shows a session's changes, and takes comments on their lines.
type diffPage struct {
	row      store.Row
	changes  diffview.View
	absent   string // why there are none
	reloader reloader
}

func diffSelected(d *desk) {
	if row := d.list.Current(); row != nil {
		showDiff(d, *row)
	} else {
		d.status.report(errNoSelection)
	}
}

func showDiff(d *desk, row store.Row) {
	d.pages.open(&diffPage{row: row, absent: "reading the changes…"})
}

func (p *diffPage) follow(m *model) {
	if row := m.list.Row(p.row.ID); row != nil {
		p.row = *row
	}
	reload(m.loop, &p.reloader, workStamp(&p.row), session.Diff{Session: p.row.ID}, func(d session.Diffed, err error) {
		p.changes.Set(d)
		if p.absent = "No changes since its base."; err != nil {
			p.absent = err.Error()
		}
	})
}

func (p *diffPage) press(m *model, key tea.KeyPressMsg) {
	action := m.keys.action(key, true)
	if key.String() == "shift+tab" {
		action = "previousGroup"
	}
	switch action {
	case "diff":
		m.pages.close()
	case "merge":
		offerMerge(m, []*store.Row{&p.row})
	}
	if p.changes.Empty() {
		return
	}
	switch action {
	case "up":
		p.changes.Move(-1)
	case "down":
		p.changes.Move(1)
	case "pageUp":
		p.changes.Page(-1)
	case "pageDown", "reply":
		p.changes.Page(1)
	case "first":
		p.changes.Move(-farDown)
	case "last":
		p.changes.Move(farDown)
	case "nextGroup", "complete":
		p.changes.NextFile()
	case "previousGroup":
		p.changes.PreviousFile()
	case "find":
		p.pickFile(m.desk)
	case "submit":
		p.comment(m.desk)
	}
}

func (p *diffPage) pickFile(d *desk) {
	files := &picker{title: "Files", prompt: "search", pick: func(path string) error {
		p.changes.OpenFile(path)
		return nil
	}}
	for _, f := range p.changes.Diff().Files {
		files.options = append(files.options, option{value: f.Path, label: look.Inert(f.Path), help: string(f.Status)})
	}
	d.openPicker(files)
}

func (p *diffPage) comment(d *desk) {
	at := p.changes.Cursor()
	c, title := session.Comment{Session: p.row.ID, Path: at.Path}, look.Inert(at.Path)
	if at.Line.New+at.Line.Old > 0 {
		c.Line, c.Quote = diffview.Number(at.Line), at.Line.Text
		c.Removed, title = at.Line.Kind == worktree.Minus, fmt.Sprint(title, ":", c.Line)
	}
	box := &picker{title: "Comment on " + look.CutLeft(title, d.width-16), prompt: "what the agent should change", verb: "send", free: true, prose: true}
	box.pick = func(text string) error {
		c.Text = text
		do(d.loop, "replies "+c.Session, c, func(sent session.Sent, err error) {
			if confirmSent(d, "the comment")(sent, err); err == nil {
				p.changes.Note(at, text)
			} else if d.history.add(text); d.pages.top() == page(p) && d.picking() == nil {
				d.openPicker(box) // with its text
			}
		})
		return nil
	}
	d.openPicker(box)
}

func (p *diffPage) view(m *model, width, height int) (string, []string, []hint) {
	t, title := m.theme, "Changes of "+look.Inert(p.row.Name)
	if p.changes.Empty() {
		return title, append([]string{""}, message(t, t.Muted, " ", p.absent, width, height-1)...), []hint{{"back", "close"}}
	}
	hints := []hint{{"submit", "comment"}, {"complete", "next file"}, {"merge", "merge"}, {"find", "find a file"}, {"back", "close"}}
	if p.row.Worktree == "" {
		hints = slices.Delete(hints, 2, 3)
	}
	return title, p.changes.Draw(t, width, height, height >= roomyHeight, width >= besideWidth), hints
}

// workStamp changes when a session's files may have.
func workStamp(row *store.Row) string { return fmt.Sprint(row.ID, row.State, row.Count) }
