package ui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"roost/session"
	"roost/session/store"
	"roost/session/worktree"
	"roost/ui/look"
)

// A diffPage shows a session's changes, and takes comments on their lines.
type diffPage struct {
	row     store.Row
	diff    session.Diffed
	entries []diffEntry
	digits  int    // in the longest line number
	absent  string // why there are no entries

	at, top  int
	shown    int // entries on the screen
	comments map[place][]string
	reloader reloader
}

// A diffEntry is one line of a file, or its heading.
type diffEntry struct {
	worktree.Line
	file int
}

// The kinds of entry beside the lines of a patch.
const (
	fileHeading worktree.Kind = 'f'
	fileGap     worktree.Kind = 'g'
)

// A place is where a comment belongs. It holds the text, so that a comment goes when its line changes.
type place struct {
	path string
	line worktree.Line
}

func (m *model) diffSelected() {
	if row := m.list.current(); row != nil {
		m.showDiff(*row)
	} else {
		m.status.report(errNoSelection)
	}
}

func (m *model) showDiff(row store.Row) {
	m.page, m.under = &diffPage{row: row, absent: "reading the changes…", comments: map[place][]string{}}, m.page
}

func (p *diffPage) follow(m *model) {
	if row := m.list.row(p.row.ID); row != nil {
		p.row = *row
	}
	reload(m, &p.reloader, workStamp(&p.row), session.Diff{Session: p.row.ID}, func(d session.Diffed, err error) {
		if p.set(d); err != nil {
			p.absent = err.Error()
		}
	})
}

// set takes a new diff, and keeps the cursor where it was in its file.
func (p *diffPage) set(d session.Diffed) {
	var was place
	if p.at < len(p.entries) {
		was = p.place(p.at)
	}
	above := p.at - p.top
	p.diff, p.entries, p.absent, p.at = d, make([]diffEntry, 0, d.Added+d.Removed), "No changes since its base.", 0
	highest := 0
	for i, f := range d.Files {
		if i > 0 {
			p.entries = append(p.entries, diffEntry{worktree.Line{Kind: fileGap}, i - 1})
		}
		if f.Path == was.path {
			p.at = len(p.entries)
		}
		p.entries = append(p.entries, diffEntry{worktree.Line{Kind: fileHeading}, i})
		for line := range f.Lines() {
			if line.Kind == worktree.Hunk && line.Text == "" && p.entries[len(p.entries)-1].Kind == fileHeading {
				continue // it would say nothing
			}
			if f.Path == was.path && (0 < line.New && line.New <= was.line.New || 0 < line.Old && line.Old <= was.line.Old) {
				p.at = len(p.entries)
			}
			p.entries, highest = append(p.entries, diffEntry{line, i}), max(highest, line.Old, line.New)
		}
	}
	p.digits, p.top = max(2, len(fmt.Sprint(highest))), max(0, p.at-above)
}

func (p *diffPage) place(at int) place {
	return place{p.diff.Files[p.entries[at].file].Path, p.entries[at].Line}
}

func (p *diffPage) press(m *model, key tea.KeyPressMsg) {
	action := m.keys.action(key, true)
	if key.String() == "shift+tab" {
		action = "previousGroup"
	}
	switch action {
	case "diff":
		m.page, m.under = m.under, nil
	case "merge":
		m.offerMerge([]*store.Row{&p.row})
	}
	if len(p.entries) == 0 {
		return
	}
	switch action {
	case "up":
		p.move(-1)
	case "down":
		p.move(1)
	case "pageUp":
		p.top -= p.shown
		p.move(-p.shown)
	case "pageDown", "reply":
		p.top += p.shown
		p.move(p.shown)
	case "first":
		p.at = 0
	case "last":
		p.move(len(p.entries))
	case "nextGroup", "complete":
		p.openFile((p.entries[p.at].file + 1) % len(p.diff.Files))
	case "previousGroup":
		p.openFile(p.entries[(p.at+len(p.entries)-1)%len(p.entries)].file)
	case "find":
		p.pickFile(m)
	case "submit":
		p.comment(m)
	}
}

func (p *diffPage) move(by int) {
	if p.at = max(0, min(p.at+by, len(p.entries)-1)); p.entries[p.at].Kind == fileGap {
		p.at += max(-1, min(by, 1))
	}
}

func (p *diffPage) openFile(file int) {
	p.at = max(0, slices.IndexFunc(p.entries, func(e diffEntry) bool { return e.file == file }))
	p.top = p.at
}

func (p *diffPage) pickFile(m *model) {
	files := &picker{title: "Files", prompt: "search", pick: func(path string) error {
		p.openFile(slices.IndexFunc(p.diff.Files, func(f worktree.File) bool { return f.Path == path }))
		return nil
	}}
	for _, f := range p.diff.Files {
		files.options = append(files.options, option{value: f.Path, label: inert(f.Path), help: string(f.Status)})
	}
	m.openPicker(files)
}

func (p *diffPage) comment(m *model) {
	at := p.place(p.at)
	c, title := session.Comment{Session: p.row.ID, Path: at.path}, inert(at.path)
	if at.line.New+at.line.Old > 0 {
		c.Line, c.Quote = number(at.line), at.line.Text
		c.Removed, title = at.line.Kind == worktree.Minus, fmt.Sprint(title, ":", c.Line)
	}
	box := &picker{title: "Comment on " + look.CutLeft(title, m.width-16), prompt: "what the agent should change", verb: "send", free: true}
	box.pick = func(text string) error {
		c.Text = text
		do(m, "replies "+c.Session, c, func(sent session.Sent, err error) {
			if m.confirmSent("the comment")(sent, err); err == nil {
				p.comments[at] = append(p.comments[at], text)
			} else if m.history.add(m, text); m.page == page(p) && m.picking() == nil {
				m.openPicker(box) // with its text
			}
		})
		return nil
	}
	m.openPicker(box)
}

// number is the line's in the new file, or in the old if it was removed.
func number(line worktree.Line) int {
	if line.Kind == worktree.Minus {
		return line.Old
	}
	return line.New
}
