package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"roost/ui/look"
)

// A textPage scrolls through lines.
type textPage struct {
	title       string
	lines       func(width int) []string
	top, height int
}

func (p *textPage) press(m *model, key tea.KeyPressMsg) {
	switch m.keys.action(key, true) {
	case "up":
		p.top--
	case "down":
		p.top++
	case "pageUp":
		p.top -= p.height
	case "pageDown", "reply":
		p.top += p.height
	case "first":
		p.top = 0
	case "last":
		p.top = farDown
	case "help", "submit":
		m.page = nil
	}
}

const farDown = 1 << 30

func (p *textPage) view(_ *model, width, height int) (string, []string, []hint) {
	lines := p.lines(width)
	p.top, p.height = max(0, min(p.top, len(lines)-height)), height
	hints := []hint{{"back", "close"}}
	if len(lines) > height {
		hints = []hint{{"down", "scroll"}, {"pageDown", "more"}, {"back", "close"}}
	}
	lines = slices.Clone(lines[p.top:min(p.top+height, len(lines))])
	for i := range lines {
		lines[i] = look.Cut(lines[i], width)
	}
	return p.title, lines, hints
}

func (m *model) showHelp() { m.page = &textPage{title: "Keys", lines: m.helpLines} }

// A topic is a titled table of help: what to press or type, what it does, and its name under "keys".
type topic struct {
	title   string
	entries [][3]string
}

func (m *model) topics() (topics []topic) {
	for _, s := range allSections() {
		t := topic{title: s.title}
		for _, b := range s.bindings {
			t.entries = append(t.entries, [3]string{m.keys.labels(b.action, ", "), b.help, b.action})
		}
		topics = append(topics, t)
	}
	typed := topic{"Typed in the box", [][3]string{
		{"@dir task", "start in that directory"},
		{"! command", "run a shell command as a job"},
		{"s:state n:name", "filter by state, name"},
		{"o:text p:agent", "by text, profile or model"},
		{"g:group d:dir", "by group, directory"},
		{"h:host", "by machine"},
	}}
	slash := topic{title: "Commands"}
	for _, c := range commands() {
		slash.entries = append(slash.entries, [3]string{strings.TrimSpace("/" + c.name + " " + c.args), c.help})
	}
	return append(topics, typed, slash)
}

// allSections adds the actions of package attach, which has their keys.
func allSections() []section {
	return slices.Insert(sections(), 1, section{"While attached", []binding{
		{action: "detach", help: "back to the list"},
		{action: "previous", help: "previous session"},
		{action: "next", help: "next session"},
		{action: "literal", help: "pass the next key to the agent"},
	}})
}

// helpLines sets the topics in as many columns as fit.
func (m *model) helpLines(width int) (lines []string) {
	const columnWidth = 76
	t := m.theme
	for _, notice := range m.notices {
		lines = append(lines, message(t, t.Asking, "!", notice, width, 8)...)
	}
	columns := make([][]string, max(1, width/columnWidth))
	each := min(width/len(columns), columnWidth+4)
	for _, topic := range m.topics() {
		shortest := 0
		for i := range columns {
			if len(columns[i]) < len(columns[shortest]) {
				shortest = i
			}
		}
		columns[shortest] = append(columns[shortest], topic.view(t, each)...)
	}
	for y := range len(slices.MaxFunc(columns, func(a, b []string) int { return len(a) - len(b) })) {
		var line string
		for _, column := range columns {
			line += look.Fit(look.Block(column, y+1)[y], each)
		}
		lines = append(lines, line)
	}
	return append(lines, look.Indent(" ", t.Muted, look.Wrap(`Change a key under "keys" in the settings, by its action's name.`, width-2, 3))...)
}

func (p topic) view(t look.Theme, width int) []string {
	keyWidth, nameWidth := 25, 15
	if width < 76 {
		keyWidth, nameWidth = 16, 0
	}
	lines := []string{" " + look.Bold.On(p.title)}
	for _, e := range p.entries {
		helpWidth := width - 2 - keyWidth - nameWidth
		if e[2] == "" {
			helpWidth += nameWidth
		}
		keys, help := look.Wrap(e[0], keyWidth-1, 3), look.Wrap(e[1], helpWidth, 3)
		n := max(len(keys), len(help))
		keys, help = look.Block(keys, n), look.Block(help, n)
		for i := range n {
			line := "  " + t.Accent.On(look.Fit(keys[i], keyWidth)) + look.Fit(help[i], helpWidth)
			if i == 0 && nameWidth > 0 && e[2] != "" {
				line += t.Muted.On(e[2])
			}
			lines = append(lines, line)
		}
	}
	return append(lines, "")
}
