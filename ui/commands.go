package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"roost/ui/editor"
	"roost/ui/look"
)

// A scope says in which boxes a slash command works.
type scope int

const (
	inTasks scope = 1 << iota
	inReplies
	inBoth = inTasks | inReplies
)

// A command is a slash command. If run fails, the box keeps its text.
type command struct {
	name, args, help string
	scope            scope
	run              func(m *model, arg string) error
}

// commands lists them all, in the order of the menu. A feature adds its own table here.
func commands() []command {
	return slices.Concat(launchCommands(), machineCommands(), rowCommands(), reviewCommands(), searchCommands(), boardCommands(), drivenCommands(), []command{
		{"help", "", "keys and commands", inTasks, plain((*model).showHelp)},
		{"quit", "", "leave; sessions keep running", inTasks, plain((*model).quit)},
	})
}

// plain adapts an action that takes no argument.
func plain(run func(*model)) func(*model, string) error {
	return func(m *model, arg string) error {
		if arg != "" {
			return errors.New("that command takes no argument\nhint: to send text that starts with a slash, double the slash")
		}
		run(m)
		return nil
	}
}

// firstWord splits text at its first white space.
func firstWord(text string) (word, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// runCommand runs the command in the box, and reports whether there was one.
// In a reply, an unknown command is the agent's own. A path such as /etc/hosts is never a command.
func (m *model) runCommand(box *editor.Box, in scope) bool {
	text, slash := strings.CutPrefix(box.Text(), "/")
	name, arg := firstWord(text)
	if !slash || strings.Contains(name, "/") {
		return false
	}
	for _, c := range commands() {
		if c.name == name && c.scope&in != 0 {
			typed := box.Take()
			if err := c.run(m, arg); err != nil {
				box.Set(typed)
				m.status.report(err)
			}
			return true
		}
	}
	if in == inTasks {
		m.status.report(fmt.Errorf("no command named /%s\nhint: / lists them; //%[1]s starts a task with /%[1]s", name))
	}
	return in == inTasks
}

// unescaped returns the text to send: a doubled slash at its start stands for one, before a word.
func unescaped(text string) string {
	if rest, doubled := strings.CutPrefix(text, "//"); doubled && strings.IndexFunc(rest, unicode.IsLetter) == 0 {
		return text[1:]
	}
	return text
}

// A completion is one line of the menu above a box.
type completion struct {
	text        string // what the box becomes
	label, help string
}

func commandCompletions(text string, in scope) (found []completion) {
	prefix, slash := strings.CutPrefix(text, "/")
	if !slash || strings.ContainsFunc(prefix, unicode.IsSpace) {
		return nil
	}
	for _, c := range commands() {
		if c.scope&in == 0 || !strings.HasPrefix(c.name, prefix) {
			continue
		}
		found = append(found, completion{"/" + c.name + " ", strings.TrimSpace("/" + c.name + " " + c.args), c.help})
		if c.name == prefix { // Enter runs what was typed in full
			found[0], found[len(found)-1] = found[len(found)-1], found[0]
		}
	}
	return found
}

// A menu is the choice among the completions of a box's text.
type menu struct {
	text    string // the text that at refers to
	at, top int
}

func (u *menu) sync(box *editor.Box) {
	if u.text != box.Text() {
		*u = menu{text: box.Text()}
	}
}

// press handles the action if it is the menu's.
func (u *menu) press(action string, box *editor.Box, found []completion) bool {
	if u.sync(box); len(found) == 0 {
		return false
	}
	u.at %= len(found)
	switch action {
	case "up":
		u.at = (u.at + len(found) - 1) % len(found)
	case "down":
		u.at = (u.at + 1) % len(found)
	case "complete":
		box.Set(found[u.at].text)
	default:
		return false
	}
	return true
}

func (u *menu) view(t look.Theme, box *editor.Box, found []completion, width, height int) []string {
	u.sync(box)
	options := make([]option, len(found))
	for i, c := range found {
		options[i] = option{label: c.label, help: c.help}
	}
	return viewOptions(t, options, u.at, &u.top, width, min(height, 8))
}
