package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"roost/profile"
	"roost/session"
	"roost/session/store"
	"roost/ui/look"
)

func drivenCommands() []command {
	return []command{
		{"usage", "", "tokens and cost, by session and model", inTasks, plain((*model).showUsage)},
		{"native", "[force]", "take it over in the agent's own interface", inBoth, (*model).takeOver},
	}
}

func (m *model) showUsage() { m.page = &textPage{title: "Usage", lines: m.usageLines} }

// usageLines gives the figures their room first, and the names and models what is left.
func (m *model) usageLines(width int) (lines []string) {
	const figureWidth = 8
	table := session.UsageOf(m.list.rows).Table()
	var nameWidth, modelWidth int
	for _, cells := range table {
		if cells != nil {
			nameWidth, modelWidth = max(nameWidth, look.Width(cells[0])), max(modelWidth, look.Width(cells[1]))
		}
	}
	room := max(width-4*figureWidth-4, 8)
	modelWidth = min(modelWidth, max(room/2, room-nameWidth))
	nameWidth = min(nameWidth, room-modelWidth)
	for i, cells := range table {
		var line string
		if cells != nil {
			line = " " + look.Fit(inert(cells[0]), nameWidth) + "  " + look.Fit(inert(cells[1]), modelWidth) + rightAligned(cells[2:], figureWidth)
		}
		switch i {
		case 0:
			line = m.theme.Muted.On(line)
		case len(table) - 1:
			line = look.Bold.On(line)
		}
		lines = append(lines, line)
	}
	note := "Only driven agents tell their usage. A dash is unknown, and in no total; a model with ? is the configured one."
	return append(append(lines, ""), look.Indent(" ", m.theme.Muted, look.Wrap(note, width-2, 4))...)
}

func rightAligned(cells []string, width int) string {
	var line strings.Builder
	for _, cell := range cells {
		line.WriteString(look.Spaces(width-look.Width(cell)) + cell)
	}
	return line.String()
}

// meterMinWidth is the least width of a list that has room for the meter's column.
const meterMinWidth = 100

// meter is the column of a driven row's context, tokens and cost.
func meter(row *store.Row) string {
	cells := make([]string, 3)
	if row.Driven {
		cells = []string{row.Context.String(), store.Count(row.Tokens.Input + row.Tokens.Output), row.Cost.String()}
	}
	return rightAligned(cells[:1], 6) + rightAligned(cells[1:], 7)
}

func (m *model) takeOver(arg string) error {
	row := m.list.current()
	switch {
	case arg != "" && arg != "force":
		return errors.New("/native takes no argument but force")
	case row == nil:
		return errNoSelection
	}
	taken := *row
	do(m, row.ID, session.TakeOver{Session: row.ID, Force: arg != ""}, func(_ session.Done, err error) {
		if err == nil {
			m.attach(&taken)
		}
	})
	return nil
}

// offers are the models that driven agents have said they offer, by profile.
type offers map[string][]profile.Model

// askModels has a driven agent asked for its models, once, and then adds them to the picker.
func (m *model) askModels(name, current string, open *picker) {
	if _, asked := m.offers[name]; asked {
		return
	} else if p, err := m.settings.Profile(name); err != nil || !p.Driven() {
		return
	}
	m.status.say("asking " + name + " for its models")
	ask := session.AskModels{Profile: name, Dir: m.dir}
	m.background(func() step {
		models, err := session.Do(m.ctx, m.home, ask)
		return func() {
			if m.status.confirm(fmt.Sprint(name, " offers ", len(models), " models")); err != nil {
				m.status.report(err)
				return
			}
			if m.offers == nil {
				m.offers = offers{}
			}
			m.offers[name] = models
			before, at := open.matches(), open.menu.at
			open.options, _ = modelDial().pickable(m, name, current)
			if at < len(before) { // Enter must still take what the user has selected
				open.menu.at = max(0, slices.IndexFunc(open.matches(), func(o option) bool { return o.value == before[at].value }))
			}
		}
	})
}
