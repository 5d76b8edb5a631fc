package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"roost/ui/editor"
	"roost/ui/look"
)

// An option is one line of a picker or a menu. Its text must be inert.
type option struct {
	value, label, help string
	current            bool
}

// A picker is a panel that searches options. With none, it asks for a line of text.
type picker struct {
	title   string
	prompt  string
	verb    string // what submitting a line of text does; by default, save
	options []option
	prose   bool // what was typed is worth keeping, if it is not sent
	free    bool // what was typed may be taken as it is
	pick    func(value string) error

	query   editor.Box
	menu    menu
	opening panel // gets the keys back
}

func (p *picker) box() *editor.Box { return &p.query }

func (p *picker) unsent() string {
	if p.prose {
		return p.query.Text()
	}
	return ""
}

// matches returns the options that hold every word of the query, those whose label starts with it first.
func (p *picker) matches() []option {
	typed := strings.TrimSpace(p.query.Text())
	query := strings.ToLower(typed)
	var exact, starting, holding []option
	for _, o := range p.options {
		text := strings.ToLower(o.label + " " + o.help)
		switch {
		case o.label == typed:
			exact = append(exact, o)
		case strings.HasPrefix(text, query):
			starting = append(starting, o)
		case !slices.ContainsFunc(strings.Fields(query), func(word string) bool { return !strings.Contains(text, word) }):
			holding = append(holding, o)
		}
	}
	if p.free && typed != "" && exact == nil {
		holding = append(holding, option{value: typed, label: look.Inert(typed), help: "as typed"})
	}
	return slices.Concat(exact, starting, holding)
}

func (p *picker) press(m *model, key tea.KeyPressMsg) {
	found := p.matches()
	p.menu.sync(&p.query)
	last := max(0, len(found)-1)
	switch m.keys.action(key, false) {
	case "back", "quit":
		m.history.add(p.unsent())
		m.panel = p.opening
	case "up", "cycleModel":
		p.menu.at = (p.menu.at + last) % (last + 1)
	case "down", "nextAsking", "complete":
		p.menu.at = (p.menu.at + 1) % (last + 1)
	case "pageUp":
		p.menu.at = max(0, p.menu.at-pickerHeight)
	case "pageDown":
		p.menu.at = min(last, p.menu.at+pickerHeight)
	case "submit":
		if len(found) == 0 {
			return
		}
		m.panel = p.opening
		if err := p.pick(found[p.menu.at].value); err != nil {
			m.panel = p
			m.status.report(err)
		}
	default:
		p.query.Press(key)
	}
}

const pickerHeight = 10

func (p *picker) view(m *model, width, height int) panelView {
	v := panelView{title: m.theme.Accent.Bold().On(p.title), placeholder: p.prompt}
	if len(p.options) == 0 {
		v.hints = []hint{{"submit", cmp.Or(p.verb, "save")}, {"back", "cancel"}}
		return v
	}
	found := p.matches()
	p.menu.sync(&p.query)
	height = min(height, pickerHeight, len(p.options))
	v.lines = viewOptions(m.theme, found, p.menu.at, &p.menu.top, width, height)
	v.note = m.theme.Muted.On(fmt.Sprintf("%d of %d", p.menu.at+1, len(found)))
	if len(found) == 0 {
		v.note, v.lines = "", []string{m.theme.Muted.On(look.Cut("   nothing matches", width))}
	}
	v.lines = look.Block(v.lines, height) // so that typing does not move the rest of the screen
	v.hints = []hint{{"submit", "choose"}, {"down", "move"}, {"back", "cancel"}}
	return v
}

// viewOptions draws at most height options around the one at, and updates top.
func viewOptions(t look.Theme, options []option, at int, top *int, width, height int) (lines []string) {
	*top = look.Scroll(*top, at, height, len(options))
	labelWidth := 0
	for _, o := range options {
		labelWidth = max(labelWidth, min(look.Width(o.label), width/2))
	}
	for i := *top; i < min(*top+height, len(options)); i++ {
		o, tick := options[i], "  "
		if o.current {
			tick = t.Good.On("✓ ")
		}
		if o.help != "" {
			o.label = look.Fit(o.label, labelWidth)
		}
		if i == at {
			o.label = look.Bold.On(o.label)
		}
		lines = append(lines, t.Selectable(i == at, tick+o.label+"  "+t.Muted.On(o.help), width))
	}
	return lines
}
