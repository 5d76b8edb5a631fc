package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"roost/session"
	"roost/session/store"
	"roost/signals"
	"roost/ui/diffview"
	"roost/ui/look"
	"roost/ui/words"
)

// A comparePage sets sessions side by side, and keeps one.
type comparePage struct {
	attempts []attempt
	at, left int
}

// An attempt is one column.
type attempt struct {
	row     store.Row
	changes diffview.View
	problem string
	screen  []string

	diffs, screens reloader
}

// compare opens the marked rows, else the selected one's fan-out, else the latest.
func compare(d *desk) {
	rows, selected := d.targets(), d.list.Selected()
	if len(rows) < 2 {
		fanout := ""
		for _, row := range d.list.Rows() {
			fanout = cmp.Or(row.Fanout, fanout)
		}
		if len(rows) == 1 {
			fanout = cmp.Or(rows[0].Fanout, fanout)
		}
		rows = nil
		for i, row := range d.list.Rows() {
			if fanout != "" && row.Fanout == fanout {
				rows = append(rows, &d.list.Rows()[i])
			}
		}
	}
	if len(rows) == 0 {
		d.status.say("there is nothing to compare: start a /fanout, or mark sessions with " + d.keys.label("mark"))
		return
	}
	p := &comparePage{}
	for i, row := range rows {
		if p.attempts = append(p.attempts, attempt{row: *row, problem: "reading the changes…"}); row.ID == selected {
			p.at = i
		}
	}
	d.pages.open(p)
}

func (p *comparePage) follow(m *model) {
	if p.running() {
		m.frame.staleAt = m.now().Truncate(time.Second).Add(time.Second)
	}
	for i := range p.attempts {
		a := &p.attempts[i]
		row := m.list.Row(a.row.ID)
		if row == nil {
			a.problem = "it has been deleted"
			continue
		}
		a.row = *row
		reload(m.loop, &a.diffs, workStamp(row), session.Diff{Session: row.ID}, func(d session.Diffed, err error) {
			a.changes.Set(d)
			if a.problem = ""; err != nil {
				a.problem = err.Error()
			}
		})
		reload(m.loop, &a.screens, fmt.Sprint(row.State, row.Text, row.Dialog, row.Question), session.Screen{Session: row.ID, Styled: true}, func(text string, _ error) {
			a.screen = strings.Split(text, "\n")
		})
	}
}

func (p *comparePage) press(m *model, key tea.KeyPressMsg) {
	n, row := len(p.attempts), p.attempts[p.at].row
	switch action := m.keys.action(key, true); {
	case key.String() == "right" || action == "down" || action == "complete":
		p.at = (p.at + 1) % n
	case key.Code == tea.KeyLeft || action == "up" || key.String() == "shift+tab":
		p.at = (p.at + n - 1) % n
	case action == "attach":
		m.keyboard.attach(&row)
	case action == "diff":
		showDiff(m.desk, row)
	case action == "merge":
		offerMerge(m, []*store.Row{&row})
	case action == "submit":
		p.offerKeep(m, row)
	}
}

func (p *comparePage) offerKeep(m *model, kept store.Row) {
	var others []string
	for _, a := range p.attempts {
		if a.row.ID != kept.ID && m.list.Row(a.row.ID) != nil {
			others = append(others, a.row.ID)
		}
	}
	keep := func() {
		m.pages.closeAll()
		m.list.Unmark()
		if m.list.Reveal(kept.ID); others != nil {
			m.bin.remove(others)
		}
	}
	m.openPicker(&picker{
		title: "Keep " + describe([]*store.Row{&kept}), prompt: "choose",
		options: []option{
			{value: "keep", label: "Keep", help: "delete the rest; they can be restored"},
			{value: "merge", label: "Keep and merge", help: "merge it, and then delete the rest"},
		},
		pick: func(value string) error {
			if value == "merge" {
				merge(m.desk, kept, "", keep)
			} else {
				keep()
			}
			return nil
		},
	})
}

// minColumn is the least width at which a column is worth reading.
const minColumn = 25

func (p *comparePage) view(m *model, width, height int) (string, []string, []hint) {
	t, n := m.theme, len(p.attempts)
	shown := max(1, min(n, (width+1)/(minColumn+1)))
	p.left = look.Scroll(p.left, p.at, shown, n)
	var lines []string
	if shown < n { // every one is still in sight, in a line
		top := look.Scroll(0, p.at, max(1, height/3), n)
		for i := top; i < min(n, top+max(1, height/3)); i++ {
			a := &p.attempts[i]
			glyph, style := t.State(a.row.State)
			right := " " + t.Dotted(t.Lines(a.changes.Diff().Count), t.Muted.On(a.took(m.now()))) + " "
			lines = append(lines, look.Cut(t.Selectable(i == p.at, look.Spread(style.On(glyph)+" "+a.label(), right, width-1), width), width))
		}
		lines = append(lines, t.Rule(width, "", ""))
	}
	height = max(0, height-len(lines))
	fileLines := 1
	for _, a := range p.attempts {
		fileLines = max(fileLines, min(len(a.changes.Diff().Files), height/4))
	}
	body := make([]string, height)
	for i := range shown {
		columnWidth, edge := (width-shown+1+i)/shown, t.Line.On("│")
		if i == 0 {
			edge = ""
		}
		column := p.column(m, p.left+i, columnWidth, height, fileLines, shown > 1 || n == 1)
		for y, line := range look.Block(column, height) {
			body[y] += edge + look.Fit(line, columnWidth)
		}
	}
	title := "Compare"
	if _, task, ok := strings.Cut(p.attempts[p.at].row.Name, session.FanoutSeparator); ok {
		title += ": " + look.Inert(task)
	}
	return title, append(lines, body...), []hint{{"submit", "keep"}, {"diff", "diff"}, {"complete", "next"}, {"merge", "merge"}, {"attach", "attach"}, {"back", "close"}}
}

// label is what sets an attempt apart: in a fan-out, its agent.
func (a *attempt) label() string {
	agent, _, _ := strings.Cut(a.row.Name, session.FanoutSeparator)
	return look.Inert(agent)
}

func (a *attempt) took(now time.Time) string {
	took := session.Took(a.row, now)
	if minutes := int(took.Minutes()); minutes >= 60 {
		return fmt.Sprintf("%dh %02dm", minutes/60, minutes%60)
	} else if minutes > 0 {
		return fmt.Sprintf("%dm %02ds", minutes, int(took.Seconds())%60)
	}
	return took.String()
}

func (p *comparePage) column(m *model, at, width, height, fileLines int, headed bool) (lines []string) {
	t, a := m.theme, &p.attempts[at]
	if headed {
		glyph, style := t.State(a.row.State)
		state := strings.ReplaceAll(string(a.row.State), "-", " ")
		lines = append(lines,
			t.Selectable(at == p.at, look.Spread(look.Bold.On(a.label()), " "+t.Lines(a.changes.Diff().Count)+" ", width-1), width),
			t.Selectable(at == p.at, look.Spread(style.On(glyph+" "+state), " "+t.Muted.On(a.took(m.now()))+" ", width-1), width),
			t.Rule(width, t.Muted.On(words.Plural(len(a.changes.Diff().Files), "file")), ""))
	}
	var files []string
	for _, f := range a.changes.Diff().Files[:min(len(a.changes.Diff().Files), fileLines)] {
		files = append(files, " "+diffview.FileLine(t, f, width-1))
	}
	if more := len(a.changes.Diff().Files) - fileLines; more > 0 && fileLines > 1 {
		files[fileLines-1] = t.Muted.On(fmt.Sprint("   and ", more+1, " more"))
	} else if len(files) == 0 || a.problem != "" {
		files = look.Indent(" ", t.Muted, look.Wrap(cmp.Or(look.Inert(a.problem), "no changes"), width-2, fileLines))
	}
	lines = append(lines, look.Block(files, fileLines)...)
	if height >= roomyHeight {
		lines = slices.Concat(lines, []string{t.Rule(width, t.Muted.On("diff"), "")}, a.changes.Excerpt(t, width-1, (height-len(lines))/2))
	}
	lines = append(lines, t.Rule(width, t.Muted.On("screen"), ""))
	screen, _ := pane{width: max(2, width-1), height: max(0, height-len(lines))}.fit(a.screen)
	return append(lines, screen...)
}

// running reports whether a time on the page is still going up.
func (p *comparePage) running() bool {
	return slices.ContainsFunc(p.attempts, func(a attempt) bool { return a.row.State == signals.Working || a.row.State == signals.NeedsInput })
}
