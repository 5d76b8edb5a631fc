package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"roost/config"
	"roost/profile"
	"roost/session/keys"
	"roost/ui/attach"
)

// A binding is an action that a user can put on other keys, under "keys" in the settings.
type binding struct {
	action string
	keys   string // separated by spaces; hints show the first
	help   string
	run    func(*model) // nil if it is up to the panel
}

type section struct {
	title    string
	bindings []binding
}

func sections() []section {
	return []section{
		{"Sessions", []binding{
			{"attach", "alt+right right alt+f", "attach", func(m *model) { m.keyboard.attachSelected() }},
			{"attachNth", "alt+1 alt+2 alt+3 alt+4 alt+5 alt+6 alt+7 alt+8 alt+9", "attach to the Nth row", nil},
			{"reply", "space", "reply, or answer a menu", onDesk(toggleReply)},
			{"stop", "ctrl+x", "stop; twice: delete", func(m *model) { m.bin.stopOrDelete() }},
			{"resume", "alt+r", "resume", onDesk(resume)},
			{"pin", "ctrl+t", "pin", onDesk(pin)},
			{"rename", "ctrl+r", "rename", func(m *model) { m.status.report(rename(m.desk, "")) }},
			{"mark", "ctrl+o", "mark, to act on several", func(m *model) { m.list.ToggleMark() }},
		}},
		{"Reviewing", []binding{
			{"diff", "ctrl+d", "show its changes", onDesk(diffSelected)},
			{"merge", "alt+m", "merge it", func(m *model) { offerMerge(m, m.targets()) }},
			{"compare", "alt+c", "compare a fan-out, or the marked", onDesk(compare)},
			{"undo", "ctrl+z", "restore what was just deleted", func(m *model) { m.bin.undo() }},
		}},
		{"Moving", []binding{
			{"up", "up", "up", func(m *model) { m.moveLine(-1) }},
			{"down", "down", "down", func(m *model) { m.moveLine(1) }},
			{"nextAsking", "ctrl+n", "next that needs you; also tab", onDesk(nextAsking)},
			{"pageUp", "pgup", "page up", func(m *model) { m.list.Move(-m.frame.list.Dy()) }},
			{"pageDown", "pgdown", "page down", func(m *model) { m.list.Move(m.frame.list.Dy()) }},
			{"first", "home", "first row", func(m *model) { m.list.Move(-m.list.Len()) }},
			{"last", "end", "last row", func(m *model) { m.list.Move(m.list.Len()) }},
			{"previousGroup", "alt+up", "previous group", func(m *model) { m.list.MoveGroup(-1) }},
			{"nextGroup", "alt+down", "next group", func(m *model) { m.list.MoveGroup(1) }},
			{"scrollBack", "alt+pgup shift+pgup", "preview: back in history", func(m *model) { m.scrollPage(1) }},
			{"scrollForward", "alt+pgdown shift+pgdown", "preview: forward", func(m *model) { m.scrollPage(-1) }},
		}},
		{"Arranging", []binding{
			{"find", "ctrl+f", "find by name", onDesk(find)},
			{"group", "ctrl+s", "group by state, directory, group", onDesk(cycleGrouping)},
			{"fold", "left", "go to the heading; fold it", onDesk(fold)},
			{"raise", "shift+up", "move the row up", func(m *model) { reorder(m.desk, -1) }},
			{"lower", "shift+down", "move the row down", func(m *model) { reorder(m.desk, 1) }},
		}},
		{"The box", []binding{
			{"submit", "enter", "start or send; if empty, attach", nil},
			{"submitAttach", "ctrl+enter", "start and attach", nil},
			{"newline", "shift+enter ctrl+j", "new line", func(m *model) { m.panel.box().Insert("\n") }},
			{"complete", "tab", "complete", nil},
			{"editor", "ctrl+g", "edit in $EDITOR", func(m *model) { m.keyboard.editOutside() }},
			{"older", "ctrl+up alt+p", "earlier text", func(m *model) { m.history.recall(m.panel.box(), 1) }},
			{"newer", "ctrl+down alt+n", "later text", func(m *model) { m.history.recall(m.panel.box(), -1) }},
			{"pickModel", "ctrl+l", "pick the model", func(m *model) { m.status.report(m.launcher.chooseModel("")) }},
			{"cycleModel", "ctrl+p", "next model", func(m *model) { m.launcher.cycleModel() }},
			{"cycleThinking", "shift+tab", "next thinking level", func(m *model) { m.launcher.cycleThinking() }},
			{"help", "? f1", "this help", onDesk(showHelp)},
			{"back", "esc", "close, clear, unmark, quit", nil},
			{"quit", "ctrl+c", "clear, then quit", nil},
		}},
		{"Replying", []binding{
			{"afterTurn", "alt+enter", "send after this turn", nil},
			{"editWaiting", "ctrl+q", "edit or cancel a waiting reply", nil},
			{"clearDraft", "ctrl+y", "clear the agent's draft and send", nil},
		}},
	}
}

// A keymap is the bindings with the user's keys in place.
type keymap struct {
	byAction map[string]profile.Keys
	byKey    map[string]binding
}

// KeyProblems returns the mistakes under "keys", which only the list can find.
func KeyProblems(settings *config.Settings) []config.Problem {
	_, problems := newKeymap(settings)
	return problems
}

func newKeymap(settings *config.Settings) (keymap, []config.Problem) {
	k := keymap{byAction: map[string]profile.Keys{}, byKey: map[string]binding{}}
	bindings := map[string]binding{}
	for _, s := range sections() {
		for _, b := range s.bindings {
			bindings[b.action] = b
			k.bind(b, strings.Fields(b.keys))
		}
	}
	var problems []config.Problem
	attached := attach.DefaultKeys()
	maps.Copy(k.byAction, attached)
	for _, action := range slices.Sorted(maps.Keys(settings.Keys)) {
		names, err := parseKeys(settings.Keys[action])
		b, ours := bindings[action]
		switch _, theirs := attached[action]; {
		case theirs:
			if _, err = keys.NewMatcher(map[string][]string{action: settings.Keys[action]}, ""); err == nil {
				k.byAction[action] = settings.Keys[action]
			}
		case !ours:
			err = fmt.Errorf("unknown action; %s in the list shows them", k.label("help"))
		case err == nil:
			k.bind(b, names)
		}
		if err != nil {
			problems = append(problems, config.Problem{File: settings.FileOf("keys"), Key: "keys." + action, Cause: err.Error()})
		}
	}
	return k, problems
}

// bind gives an action exactly these keys, taking them from any action that had them.
func (k keymap) bind(b binding, keys []string) {
	for _, key := range k.byAction[b.action] {
		delete(k.byKey, key)
	}
	k.byAction[b.action] = nil
	for _, key := range keys {
		if old, taken := k.byKey[key]; taken {
			k.byAction[old.action] = slices.DeleteFunc(k.byAction[old.action], func(s string) bool { return s == key })
		}
		k.byKey[key] = b
	}
	k.byAction[b.action] = keys
}

const namedKeys = "enter tab backspace esc space up down left right home end pgup pgdown insert delete " +
	"f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12"

// parseKeys spells keys as Bubble Tea does: in lower case, with the modifiers in its order.
func parseKeys(written []string) ([]string, error) {
	var keys []string
	for _, key := range written {
		rest, mods := strings.ToLower(key), ""
		for _, mod := range []string{"ctrl+", "alt+", "shift+", "super+"} {
			if before, after, found := strings.Cut(rest, mod); found {
				rest, mods = before+after, mods+mod
			}
		}
		if utf8.RuneCountInString(rest) != 1 && !slices.Contains(strings.Fields(namedKeys), rest) {
			return nil, fmt.Errorf("%q is not a key; write it like ctrl+x, alt+left or f2", key)
		}
		keys = append(keys, mods+rest)
	}
	return keys, nil
}

// lookup returns a key's binding. A key that types or moves the cursor has one only while the box is empty.
func (k keymap) lookup(key tea.KeyPressMsg, empty bool) binding {
	name := key.String()
	if !empty && (key.Text != "" || slices.Contains([]string{"left", "right", "home", "end", "alt+f", "alt+b", "ctrl+d"}, name)) {
		return binding{}
	}
	return k.byKey[name]
}

func (k keymap) action(key tea.KeyPressMsg, empty bool) string { return k.lookup(key, empty).action }

// label returns an action's first key, as hints show it.
func (k keymap) label(action string) string {
	if keys := k.byAction[action]; len(keys) > 0 {
		return prettyKey(keys[0])
	}
	return ""
}

// labels returns all of an action's keys.
func (k keymap) labels(action, separator string) string {
	var labels []string
	for _, key := range k.byAction[action] {
		labels = append(labels, prettyKey(key))
	}
	if len(labels) > 3 {
		return labels[0] + " … " + labels[len(labels)-1]
	}
	return strings.Join(labels, separator)
}

func prettyKey(key string) string {
	mods, name := "", key
	if i := strings.LastIndexByte(key, '+'); i > 0 {
		mods, name = key[:i+1], key[i+1:]
	}
	if i := slices.Index([]string{"left", "right", "up", "down", "enter"}, name); i >= 0 {
		name = []string{"←", "→", "↑", "↓", "⏎"}[i]
	}
	return mods + name
}

// shared handles a key that means the same in the task box and the reply panel.
func (m *model) shared(key tea.KeyPressMsg, empty bool) {
	switch b := m.keys.lookup(key, empty); {
	case b.action == "attachNth":
		if order, n := m.list.Order(""), slices.Index(m.keys.byAction[b.action], key.String()); n < len(order) {
			m.keyboard.attach(m.list.Row(order[n]))
		}
	case b.run != nil:
		b.run(m)
	default:
		m.panel.box().Press(key)
	}
}

// moveLine moves the cursor if the box has a line that way, and else the selection.
func (m *model) moveLine(by int) {
	if !m.panel.box().Move(by, m.boxWidth()) {
		m.list.Move(by)
	}
}
