package ui

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"roost/session"
	"roost/session/store"
	"roost/ui/look"
)

const maxHostWidth = 14

func machineCommands() []command {
	return []command{{"host", "[name]", "choose the machine for new sessions", inTasks, (*model).chooseHost}}
}

func (m *model) chooseHost(name string) error {
	known := func(machine session.Machine) bool { return machine.Name == name }
	switch {
	case len(m.machines) == 0:
		return errors.New("there is no other machine\nhint: name some under `hosts` in your settings, or run: roost --host NAME")
	case name == "":
		p := &picker{title: "Machine", prompt: "search", pick: m.chooseHost}
		for _, machine := range m.machines {
			p.options = append(p.options, option{machine.Name, machine.Name, standing(machine), machine.Name == m.launcher.host})
		}
		p.options = append(p.options, option{off, off, "this machine", m.launcher.host == ""})
		m.openPicker(p)
	case name != off && !slices.ContainsFunc(m.machines, known):
		return fmt.Errorf("no machine named %s\nhint: /host lists them", name)
	default:
		m.launcher.host = unlessOff(name)
	}
	return nil
}

func standing(machine session.Machine) string {
	switch {
	case machine.Up:
		return ""
	case machine.Problem == "":
		return "connecting…"
	}
	return "unreachable"
}

// viewMachines names the machines that are not up: each with its reason if there is room, else all on one line.
func (m *model) viewMachines() (lines []string) {
	t := m.theme
	var brief []string
	for _, machine := range m.machines {
		if machine.Up {
			continue
		}
		brief = append(brief, machine.Name+" "+standing(machine))
		if machine.Problem == "" {
			lines = append(lines, message(t, t.Muted, "·", "connecting to "+machine.Name+"…", m.width, 1)...)
		} else {
			lines = append(lines, message(t, t.Asking, "!", strings.Replace(machine.Problem, "\nhint: ", "; ", 1), m.width, 2)...)
		}
	}
	if len(lines) > m.height/6 {
		return message(t, t.Asking, "!", strings.Join(brief, ", "), m.width, 1)
	}
	return lines
}

// hostWidth is that of the host column, which shows once any row is another machine's.
func hostWidth(rows []store.Row) (width int) {
	for i := range rows {
		width = max(width, len(shortHost(&rows[i])))
	}
	return min(width, maxHostWidth)
}

func shortHost(row *store.Row) string { return row.Host[strings.LastIndexByte(row.Host, '@')+1:] }

func (p *rowPainter) host(row *store.Row) string {
	if p.hostWidth == 0 {
		return ""
	}
	return p.Muted.On(look.Fit(shortHost(row), p.hostWidth)) + "  "
}

// onHost returns a path on a row's machine, as scp writes it.
func onHost(row *store.Row, dir string) string {
	if row.Host == "" {
		return dir
	}
	return row.Host + ":" + dir
}

// farLaunch returns the launch on another machine that the task box shows. Defaults and presets are this
// machine's, so they are spelt out. Paths are that one's, which alone can check them.
func (l *launcher) farLaunch(m *model, text string) session.Launch {
	c := l.resolve(m)
	preset := m.settings.Presets[c.Preset]
	c.Host, c.Preset, c.Worktree = l.host, "", cmp.Or(c.Worktree, preset.Worktree)
	c.Dir, c.Task, _ = splitDir(text)
	c.Dir = path.Join(c.Dir, preset.Dir)
	return c
}

// reachable leaves out the sessions whose machine is down.
func (l *list) reachable(ids []string) []string {
	down := map[string]bool{}
	for i := range l.rows {
		down[l.rows[i].ID] = l.rows[i].Unreachable
	}
	return slices.DeleteFunc(ids, func(id string) bool { return down[id] })
}
