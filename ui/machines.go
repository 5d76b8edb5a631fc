package ui

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"roost/session"
)

func (l *launcher) chooseHost(name string) error {
	known := func(machine session.Machine) bool { return machine.Name == name }
	switch {
	case len(l.machines) == 0:
		return errors.New("there is no other machine\nhint: name some under `hosts` in your settings, or run: roost --host NAME")
	case name == "":
		p := &picker{title: "Machine", prompt: "search", pick: l.chooseHost}
		for _, machine := range l.machines {
			p.options = append(p.options, option{machine.Name, machine.Name, standing(machine), machine.Name == l.host})
		}
		p.options = append(p.options, option{off, off, "this machine", l.host == ""})
		l.openPicker(p)
	case name != off && !slices.ContainsFunc(l.machines, known):
		return fmt.Errorf("no machine named %s\nhint: /host lists them", name)
	default:
		l.host = unlessOff(name)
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
func viewMachines(d *desk) (lines []string) {
	t := d.theme
	var brief []string
	for _, machine := range d.machines {
		if machine.Up {
			continue
		}
		brief = append(brief, machine.Name+" "+standing(machine))
		if machine.Problem == "" {
			lines = append(lines, message(t, t.Muted, "·", "connecting to "+machine.Name+"…", d.width, 1)...)
		} else {
			lines = append(lines, message(t, t.Asking, "!", strings.Replace(machine.Problem, "\nhint: ", "; ", 1), d.width, 2)...)
		}
	}
	if len(lines) > d.height/6 {
		return message(t, t.Asking, "!", strings.Join(brief, ", "), d.width, 1)
	}
	return lines
}

// farLaunch returns the launch on another machine that the task box shows. Defaults and presets are this
// machine's, so they are spelt out. Paths are that one's, which alone can check them.
func (l *launcher) farLaunch(text string) session.Launch {
	c := l.resolve()
	preset := l.settings.Presets[c.Preset]
	c.Host, c.Preset, c.Worktree = l.host, "", cmp.Or(c.Worktree, preset.Worktree)
	c.Dir, c.Task, _ = splitDir(text)
	c.Dir = path.Join(c.Dir, preset.Dir)
	return c
}
