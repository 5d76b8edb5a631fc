package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"roost/session"
	"roost/session/store"
	"roost/ui/editor"
	"roost/ui/look"
)

// model is the root: it holds the parts and routes messages to them.
type model struct {
	ctx  context.Context
	home store.Home
	dir  string
	send func(tea.Msg)
	now  func() time.Time

	setup
	colours       colours
	theme         look.Theme
	width, height int

	machines     []session.Machine
	list         list
	preview      preview
	tasks        taskBox
	launcher     launcher
	offers       offers
	drafts       map[string]string // unsent replies, by session
	history      history
	status       status
	panel        panel // never nil: the task box unless another has taken its place
	page         page  // nil unless one covers the screen
	unwatchBoard context.CancelFunc
	under        page       // the one that it was opened from, if any
	deleted      [][]string // ids, by deletion, for undo

	keyboard keyboard
	alerts   alerts
	work     work
	clock    clock

	cmds  []tea.Cmd // for Bubble Tea, gathered during one Update
	frame frame
}

// A panel is the part at the bottom that takes the keys. It has one text box.
type panel interface {
	box() *editor.Box
	press(m *model, key tea.KeyPressMsg)
	// view may fill up to height lines above its box.
	view(m *model, width, height int) panelView
}

type panelView struct {
	title, note string   // at the two ends of its rule
	lines       []string // between the rule and the box
	placeholder string
	hints       []hint
}

// A page covers the whole screen until the back key closes it. A picker may open beneath it.
type page interface {
	press(m *model, key tea.KeyPressMsg)
	view(m *model, width, height int) (title string, lines []string, hints []hint)
}

// A step is a message that runs on the event loop.
type step func()

func newModel(ctx context.Context, home store.Home, dir string, s setup, remembered memory) *model {
	m := &model{ctx: ctx, home: home, dir: dir, now: time.Now, drafts: map[string]string{}}
	m.panel = &m.tasks
	m.list = newList(remembered, s.settings.GroupBy)
	m.adopt(s)
	return m
}

func (m *model) Init() tea.Cmd {
	m.keyboard.listen(m)
	m.history.load(m)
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
	case tea.ForegroundColorMsg, tea.BackgroundColorMsg, tea.KeyboardEnhancementsMsg:
		m.colours.learn(m, msg)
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
		reply.sync(m)
	}
	held := ""
	if reply := m.replying(); reply != nil {
		held = reply.id
	}
	m.list.narrow(m.tasks.filter(), held)
}

func (m *model) press(key tea.KeyPressMsg) {
	switch action := m.keys.action(key, true); {
	case m.page == nil || m.picking() != nil:
		m.panel.press(m, key)
	case action == "back" || action == "quit":
		m.page, m.under = m.under, nil
	default:
		m.page.press(m, key)
	}
}

func (m *model) paste(text string) {
	if m.page != nil && m.picking() == nil {
		return
	}
	if len(text)+len(m.panel.box().Text()) > store.MaxText {
		m.status.report(errTooLong)
		return
	}
	m.panel.box().Insert(text)
}

// refresh draws the frame, and brings what runs in the background in line with it.
func (m *model) refresh() {
	m.settle()
	m.frame = m.draw()
	m.preview.follow(m)
	m.tasks.folders.follow(m)
	if reply := m.replying(); reply != nil {
		reply.follow(m)
	}
	if page, live := m.page.(livePage); live {
		page.follow(m)
	}
	m.clock.wake(m, m.frame.staleAt)
}

func (m *model) View() tea.View {
	return tea.View{
		Content:     m.frame.content,
		Cursor:      m.frame.cursor,
		WindowTitle: m.list.counts.title(),
		AltScreen:   true,
		MouseMode:   tea.MouseModeCellMotion,
	}
}
