package ui

import (
	"errors"
	"fmt"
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

// commands lists them all, in the order of the menu.
func commands() []command {
	return []command{
		{"profile", "[name]", "choose the agent for new sessions", inTasks, onLauncher((*launcher).chooseProfile)},
		{"model", "[id]", "choose the model", inBoth, onLauncher((*launcher).chooseModel)},
		{"thinking", "[level]", "choose how hard it thinks", inBoth, onLauncher((*launcher).chooseThinking)},
		{"preset", "[name]", "use a preset; also save NAME, rm NAME", inTasks, onLauncher((*launcher).choosePreset)},
		{"host", "[name]", "choose the machine for new sessions", inTasks, onLauncher((*launcher).chooseHost)},
		{"attach", "", "attach to the session", inBoth, plain(func(m *model) { m.keyboard.attachSelected() })},
		{"interrupt", "", "stop its turn", inBoth, plain(onDesk(interrupt))},
		{"stop", "", "stop it, and all that it started", inBoth, plain(onDesk(stop))},
		{"resume", "", "start it again", inTasks, plain(onDesk(resume))},
		{"respawn", "", "start it again", inReplies, plain(onDesk(resume))},
		{"continue", "", "tell it to carry on", inReplies, plain(onDesk(carryOn))},
		{"rm", "", "delete it; asks twice", inBoth, plain(func(m *model) { m.bin.deleteTyped() })},
		{"pin", "", "pin or unpin it", inBoth, plain(onDesk(pin))},
		{"rename", "[name]", "rename it", inBoth, func(m *model, arg string) error { return rename(m.desk, arg) }},
		{"mark", "", "mark every row that shows", inTasks, plain(func(m *model) { m.list.MarkShown() })},
		{"worktree", "[on|off|default]", "give new sessions a worktree", inTasks, onLauncher((*launcher).chooseWorktree)},
		{"fanout", "agent…", "run the next task on each, as in claude:opus codex", inTasks, onLauncher((*launcher).chooseFanout)},
		{"compare", "", "set a fan-out side by side", inBoth, plain(onDesk(compare))},
		{"diff", "", "show its changes", inBoth, plain(onDesk(diffSelected))},
		{"merge", "[message]", "commit its work and merge it", inBoth, mergeTyped},
		{"restore", "[name]", "bring back a deleted session", inTasks, func(m *model, arg string) error { return m.bin.restoreTyped(arg) }},
		{"grep", "pattern", "search every session's history", inTasks, func(m *model, arg string) error { return grep(m.desk, arg) }},
		{"history", "", "search earlier tasks", inTasks, plain(onDesk(pickHistory))},
		{"log", "", "the session's events and output", inBoth, plain(onDesk(showLog))},
		{"tasks", "[group]", "a group's board", inTasks, func(m *model, arg string) error { return showBoard(m.desk, arg) }},
		{"usage", "", "tokens and cost, by session and model", inTasks, plain(onDesk(showUsage))},
		{"native", "[force]", "take it over in the agent's own interface", inBoth, takeOver},
		{"help", "", "keys and commands", inTasks, plain(onDesk(showHelp))},
		{"quit", "", "leave; sessions keep running", inTasks, plain((*model).quit)},
	}
}

// onDesk adapts an action that has no state of its own.
func onDesk(run func(*desk)) func(*model) { return func(m *model) { run(m.desk) } }

// onLauncher adapts a choice for new sessions.
func onLauncher(run func(*launcher, string) error) func(*model, string) error {
	return func(m *model, arg string) error { return run(&m.launcher, arg) }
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
