package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"roost/profile"
	"roost/session/store"
)

// model is the root: it holds the parts and routes messages to them.
type model struct {
	*desk
	launcher launcher
	bin      bin
	keyboard keyboard
	alerts   alerts
	preview  preview
	colours  colours
	clock    clock
	frame    frame
}

func newModel(ctx context.Context, home store.Home, s setup) *model {
	l := &loop{ctx: ctx, home: home, now: time.Now, start: func(job func()) { go job() }}
	d := &desk{loop: l, setup: s, list: rememberedList(home, s.settings.GroupBy), history: history{loop: l}}
	d.panel, d.drafts = &d.tasks, map[string]string{}
	m := &model{desk: d, bin: bin{desk: d}}
	m.keyboard = keyboard{desk: d, alerts: &m.alerts, input: m.input}
	m.launcher = launcher{desk: d, attach: m.keyboard.attach, offers: map[string][]profile.Model{}}
	m.alerts.setStyle(s.settings.Notify)
	return m
}

func (m *model) Init() tea.Cmd {
	m.keyboard.listen()
	m.history.load()
	// Tidying reads every record, which must not delay the first frame.
	m.after(100*time.Millisecond, m.tidy)
	m.refresh()
	return nil
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case step:
		msg()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.ForegroundColorMsg, tea.BackgroundColorMsg, uv.UnknownOscEvent, tea.KeyboardEnhancementsMsg:
		m.colours.learn(m.loop, msg)
		m.theme = m.colours.theme()
	default:
		return m, nil
	}
	m.refresh()
	cmd := tea.Batch(m.cmds...)
	m.cmds = nil
	return m, cmd
}

// input takes one event from the terminal.
func (m *model) input(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		m.status.clear()
		if m.keys.action(msg, true) != "stop" {
			m.bin.spare()
		}
		m.press(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.MouseClickMsg:
		m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		m.wheel(msg.Mouse())
	default: // an answer to a query, which Bubble Tea wants to see
		m.cmds = append(m.cmds, func() tea.Msg { return msg })
	}
	m.settle()
}

// settle brings the parts in line with one another.
func (m *model) settle() {
	if reply := m.replying(); reply != nil {
		reply.sync(m.desk)
	}
	held := ""
	if reply := m.replying(); reply != nil {
		held = reply.id
	}
	m.list.Narrow(m.tasks.filter(), held)
}

func (m *model) press(key tea.KeyPressMsg) {
	switch action := m.keys.action(key, true); {
	case m.pages.top() == nil || m.picking() != nil:
		m.panel.press(m, key)
	case action == "back" || action == "quit":
		m.pages.close()
	default:
		m.pages.top().press(m, key)
	}
}

func (m *model) paste(text string) {
	if m.pages.top() != nil && m.picking() == nil {
		return
	}
	if len(text)+len(m.panel.box().Text()) > store.MaxText {
		m.status.report(errTooLong)
		return
	}
	if m.panel == panel(&m.tasks) {
		text = m.tasks.spelt(text)
	}
	m.panel.box().Insert(text)
}

// refresh draws the frame, and brings what runs in the background in line with it.
func (m *model) refresh() {
	m.settle()
	m.alerts.setStyle(m.settings.Notify)
	m.frame = m.draw()
	m.preview.follow(m)
	m.tasks.folders.follow(&m.launcher)
	if reply := m.replying(); reply != nil {
		reply.follow(m.desk)
	}
	if page, live := m.pages.top().(livePage); live {
		page.follow(m)
	}
	m.clock.wake(m.loop, m.frame.staleAt)
}

func (m *model) View() tea.View {
	return tea.View{
		Content:     m.frame.content,
		Cursor:      m.frame.cursor,
		WindowTitle: m.list.Counts().Title(),
		AltScreen:   true,
		MouseMode:   tea.MouseModeCellMotion,
	}
}

func (m *model) quit() { m.loop.quit(m.keys.label("quit")) }

// finish runs once the event loop has ended. Whatever was typed and not sent goes to the history.
func (m *model) finish() error {
	if !m.work.forced {
		m.work.running.Wait()
	}
	return appendHistory(m.home, m.unsent()...)
}
