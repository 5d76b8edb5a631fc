package ui

import (
	"errors"

	"roost/session"
	"roost/ui/look"
)

func showUsage(d *desk) {
	d.pages.open(&textPage{title: "Usage", lines: func(width int) []string { return usageLines(d, width) }})
}

// usageLines gives the figures their room first, and the names and models what is left.
func usageLines(d *desk, width int) (lines []string) {
	const figureWidth = 8
	table := session.UsageOf(d.list.Rows()).Table()
	var nameWidth, modelWidth int
	for _, cells := range table {
		if cells != nil {
			nameWidth, modelWidth = max(nameWidth, look.Width(cells[0])), max(modelWidth, look.Width(cells[1]))
		}
	}
	room := width - 4*figureWidth - 4
	modelWidth = min(modelWidth, max(room/2, room-nameWidth))
	nameWidth = min(nameWidth, room-modelWidth)
	for i, cells := range table {
		var line string
		if cells != nil {
			label, figures := look.Fit(look.Inert(cells[0]), nameWidth)+"  "+look.Fit(look.Inert(cells[1]), modelWidth), cells[2:]
			if room < 20 { // the names share a column, and the context goes
				label, figures = look.Fit(look.Inert(cells[0]+" "+cells[1]), width-3*figureWidth-2), cells[3:]
			}
			line = " " + label
			for _, cell := range figures {
				line += look.Right(cell, figureWidth)
			}
		}
		switch i {
		case 0:
			line = d.theme.Muted.On(line)
		case len(table) - 1:
			line = look.Bold.On(line)
		}
		lines = append(lines, line)
	}
	note := "Only driven agents tell their usage. A dash is unknown, and in no total; a model with ? is the configured one."
	return append(append(lines, ""), look.Indent(" ", d.theme.Muted, look.Wrap(note, width-2, 4))...)
}

func takeOver(m *model, arg string) error {
	row := m.list.Current()
	switch {
	case arg != "" && arg != "force":
		return errors.New("/native takes no argument but force")
	case row == nil:
		return errNoSelection
	}
	taken := *row
	do(m.loop, row.ID, session.TakeOver{Session: row.ID, Force: arg != ""}, func(_ session.Done, err error) {
		if err == nil {
			m.keyboard.attach(&taken)
		}
	})
	return nil
}
