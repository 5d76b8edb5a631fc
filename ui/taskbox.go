package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"roost/session"
	"roost/session/store"
	"roost/ui/editor"
	"roost/ui/look"
	"roost/ui/roster"
)

var errTooLong = errors.New("a task or a reply holds at most 1 MiB\nhint: put the text in a file, and name the file")

// taskBox is the usual panel. It holds a task, a command, a filter, or a reply to the marked rows.
type taskBox struct {
	text    editor.Box
	kept    string // a filter that stays while the box is used for other things
	finding bool   // the find key opened it: a space is part of the name, and does not make it a task
	menu    menu
	folders folders
}

func (b *taskBox) box() *editor.Box { return &b.text }

func (b *taskBox) filtering() bool { return roster.ParseFilter(b.text.Text()).String() != "" }

func (b *taskBox) filter() roster.Filter {
	if b.filtering() {
		return roster.ParseFilter(b.kept + " " + b.text.Text())
	}
	return roster.ParseFilter(b.kept)
}

// unsent returns the box's text if it is worth keeping, which a filter or a command's name is not.
func (b *taskBox) unsent() string {
	if b.filtering() || len(commandCompletions(strings.TrimSpace(b.text.Text()), inTasks)) > 0 {
		return ""
	}
	return b.text.Text()
}

func (b *taskBox) completions() []completion {
	return append(commandCompletions(b.text.Text(), inTasks), b.folders.completions(b.text.Text())...)
}

// spelt returns typed or pasted text as the box takes it.
func (b *taskBox) spelt(text string) string {
	if b.finding = b.finding && b.filtering(); b.finding {
		return strings.ReplaceAll(text, " ", `\ `)
	}
	return text
}

func (b *taskBox) press(m *model, key tea.KeyPressMsg) {
	key.Text = b.spelt(key.Text)
	action, found := m.keys.action(key, b.text.Empty()), b.completions()
	if b.menu.press(action, &b.text, found) {
		return
	}
	switch action {
	case "submit", "submitAttach", "afterTurn":
		if len(found) > 0 && strings.HasPrefix(b.text.Text(), "/") {
			b.text.Set(found[b.menu.at].text)
		}
		b.submit(m, action)
	case "complete":
		if b.filtering() {
			b.kept = b.filter().String()
			b.text.Take()
		} else if b.text.Empty() {
			nextAsking(m.desk)
		}
	case "back", "quit":
		b.back(m, action == "quit")
	default:
		m.shared(key, b.text.Empty())
	}
}

func (b *taskBox) submit(m *model, action string) {
	switch {
	case strings.TrimSpace(b.text.Text()) == "" || b.filtering():
		m.open()
	case m.runCommand(&b.text, inTasks):
	case len(m.list.Marked()) > 0:
		text := b.text.Take()
		for _, row := range m.targets() {
			sendReply(m.desk, session.Send{Session: row.ID, Text: unescaped(text), AfterTurn: action == "afterTurn"}, text)
		}
	case action == "afterTurn": // terminals that lack Shift+Enter are often set to send Alt+Enter for it
		b.text.Insert("\n")
	default:
		m.launcher.launch(b.text.Take(), action == "submitAttach")
	}
}

// back undoes one thing: the text, then the marks, the filter and the preview's place. Then it quits.
func (b *taskBox) back(m *model, quit bool) {
	switch {
	case !b.text.Empty():
		m.history.add(b.unsent())
		b.text.Take()
	case quit:
		m.quit()
	case len(m.list.Marked()) > 0:
		m.list.Unmark()
	case b.kept != "":
		b.kept = ""
	case m.preview.back > 0:
		m.preview.back = 0
	default:
		m.quit()
	}
}

// open attaches to the selected row, or folds the selected heading.
func (m *model) open() {
	if m.list.Current() == nil {
		fold(m.desk)
	}
	m.keyboard.attachSelected()
}

func find(d *desk) {
	d.closePanel()
	d.history.add(d.tasks.unsent())
	d.tasks.text.Set("n:")
	d.tasks.finding = true
}

func nextAsking(d *desk) {
	if !d.list.NextAsking() {
		d.status.say("nothing needs you")
	}
}

func (b *taskBox) view(m *model, width, height int) panelView {
	t, found := m.theme, b.completions()
	v := panelView{
		title:       m.launcher.view(),
		lines:       b.menu.view(t, &b.text, found, width, height),
		placeholder: "a task, or / for commands",
	}
	if m.launcher.starting > 0 {
		v.note = t.Working.On("starting…")
	}
	if source := m.list.Filter().String(); source != "" {
		v.note = t.Accent.On(look.Cut(look.Inert(source), width/3)) + t.Muted.On(fmt.Sprintf(" %d of %d", len(m.list.Order("")), len(m.list.Rows())))
	}
	marked := len(m.list.Marked())
	if marked > 0 {
		v.title = t.Accent.Bold().On(fmt.Sprintf("to %d marked", marked))
		v.placeholder = "a reply to them all, or / for commands"
	}
	row := m.list.Current()
	switch {
	case len(found) > 0:
		v.hints = []hint{{"complete", "complete"}, {"submit", "run"}, {"down", "move"}, {"back", "clear"}}
	case b.filtering():
		v.hints = []hint{{"submit", "attach"}, {"complete", "keep the filter"}, {"back", "clear"}}
	case marked > 0:
		v.hints = []hint{{"submit", "send"}, {"mark", "mark"}, {"stop", "stop"}, {"pin", "pin"}, {"back", "unmark"}}
	case !b.text.Empty():
		v.hints = []hint{{"submit", "start"}, {"newline", "new line"}, {"editor", "editor"}, {"back", "clear"}}
	case m.list.Len() == 0:
		v.hints = []hint{{"submit", "start"}, {"quit", "quit"}, {"help", "keys"}}
	case row == nil:
		v.hints = []hint{{"submit", "fold or unfold"}, {"mark", "mark all"}, {"group", "regroup"}, {"help", "keys"}}
	case !row.Alive:
		v.hints = slices.Concat([]hint{{"reply", "reply"}, {"resume", "resume"}}, reviewHints(row), []hint{{"stop", "delete"}, {"help", "keys"}})
	default:
		v.hints = slices.Concat([]hint{{"attach", "attach"}, {"reply", "reply"}}, reviewHints(row), []hint{{"stop", "stop"}, {"nextAsking", "next that needs you"}, {"help", "keys"}})
	}
	return v
}

func reviewHints(row *store.Row) []hint {
	switch {
	case row.Added+row.Removed == 0:
		return nil
	case row.Worktree == "":
		return []hint{{"diff", "diff"}}
	}
	return []hint{{"diff", "diff"}, {"merge", "merge"}}
}
