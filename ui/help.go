package ui

import (
	"slices"
	"strings"

	"roost/ui/look"
)

func showHelp(d *desk) {
	d.pages.open(&textPage{title: "Keys", lines: func(width int) []string { return helpLines(d, width) }})
}

// A topic is a titled table of help: what to press or type, what it does, and its name under "keys".
type topic struct {
	title   string
	entries [][3]string
}

func topics(d *desk) (topics []topic) {
	for _, s := range allSections() {
		t := topic{title: s.title}
		for _, b := range s.bindings {
			t.entries = append(t.entries, [3]string{d.keys.labels(b.action, ", "), b.help, b.action})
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
func helpLines(d *desk, width int) (lines []string) {
	const columnWidth = 76
	t := d.theme
	for _, notice := range d.notices {
		lines = append(lines, message(t, t.Asking, "!", notice, width, 8)...)
	}
	columns := make([][]string, max(1, width/columnWidth))
	each := min(width/len(columns), columnWidth+4)
	for _, topic := range topics(d) {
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
