package ui

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"roost/ui/look"
	"roost/ui/roster"
	"roost/ui/words"
)

const (
	besideWidth   = 140 // from here the preview stands beside the rows
	roomyHeight   = 28
	minPreview    = 4 // lines, with its rule
	maxBoxHeight  = 8
	minListHeight = 3
)

// usersCursor is the shape that Bubble Tea encodes as the terminal's default. It has no name for it,
// and would leave any other as a blinking block on exit.
const usersCursor tea.CursorShape = -1

// A frame is the screen as last drawn.
type frame struct {
	content       string
	cursor        *tea.Cursor
	list, preview image.Rectangle
	staleAt       time.Time // when an age on it changes; zero if none will
}

// draw gives the panel the lines that it needs, and the rows and the preview the rest.
func (m *model) draw() (f frame) {
	if m.width <= 0 || m.height <= 0 {
		return f
	}
	if m.pages.top() != nil {
		return m.drawPage()
	}

	lines := slices.Concat([]string{viewHeader(m.desk)}, viewNotices(m.desk), viewMachines(m.desk))
	if m.height >= roomyHeight {
		lines = append(lines, "")
	}
	bottom, x, y := m.viewPanel(m.height - len(lines) - minListHeight)
	lines = append(lines, m.viewBody(&f, len(lines), m.height-len(lines)-len(bottom))...)
	y += len(lines)
	lines = append(lines, bottom...)
	over := max(0, len(lines)-m.height) // on a tiny terminal the box matters most
	f.content = m.join(lines[over:])
	f.cursor = &tea.Cursor{Position: tea.Position{X: x, Y: max(0, y-over)}, Shape: usersCursor}
	return f
}

// drawPage gives the page all the lines that the status and a picker leave.
func (m *model) drawPage() (f frame) {
	var bottom []string
	var x, y int
	if m.picking() != nil {
		bottom, x, y = m.viewPanel(m.height - 1 - minListHeight)
	} else {
		bottom = append(m.status.view(m.theme, m.width, min(5, max(1, m.height/4))), m.theme.Rule(m.width, "", ""), "")
	}
	height := m.height - 1 - len(bottom)
	title, body, hints := m.pages.top().view(m, m.width, max(1, height))
	lines := append([]string{m.theme.Rule(m.width, m.theme.Accent.Bold().On(title), "")}, look.Block(body, height)...)
	if m.picking() != nil {
		f.cursor = &tea.Cursor{Position: tea.Position{X: min(x, m.width-1), Y: min(len(lines)+y, m.height-1)}, Shape: usersCursor}
	} else {
		bottom[len(bottom)-1] = viewHints(m.desk, hints)
	}
	f.content = m.join(append(lines, bottom...))
	return f
}

func (m *model) join(lines []string) string {
	return strings.Join(lines[:min(len(lines), m.height)], "\n")
}

func viewHeader(d *desk) string {
	name := " " + d.theme.Accent.Bold().On("roost") + "  "
	counts := d.list.Counts().View(d.theme, d.width-20) + " "
	dir := look.CutLeft(look.Inert(words.ShortPath(d.dir, d.userHome)), d.width-look.Width(name+counts)-2)
	return look.Spread(name+d.theme.Muted.On(dir), counts, d.width)
}

// viewNotices shows the first problem with the settings. The help page has them all.
func viewNotices(d *desk) []string {
	if len(d.notices) == 0 {
		return nil
	}
	lines := message(d.theme, d.theme.Asking, "!", d.notices[0], d.width, min(3, d.height/6))
	if more := len(d.notices) - 1; more > 0 {
		lines = append(lines, look.Cut(d.theme.Muted.On(fmt.Sprintf("   and %d more: %s shows them", more, d.keys.label("help"))), d.width))
	}
	return lines
}

// viewPanel returns the status, the panel and the hints in about height lines, and the cursor's place in them.
func (m *model) viewPanel(height int) (lines []string, x, y int) {
	t, box := m.theme, m.panel.box()
	lines = m.status.view(t, m.width, min(5, max(1, m.height/4)))
	text, x, y := box.View(m.boxWidth(), min(maxBoxHeight, m.height/4))
	v := m.panel.view(m, m.width, max(0, height-len(lines)-len(text)-2))
	lines = append(append(lines, t.Rule(m.width, v.title, v.note)), v.lines...)
	if box.Empty() {
		text[0] = t.Muted.On(look.Cut(v.placeholder, m.boxWidth()))
	}
	y += len(lines)
	for i, line := range text {
		prompt := "   "
		if i == 0 {
			prompt = " " + t.Accent.Bold().On("›") + " "
		}
		lines = append(lines, look.Cut(prompt+line, m.width))
	}
	return append(lines, viewHints(m.desk, v.hints)), x + 3, y
}

// viewBody returns exactly height lines of rows and preview, and notes in the frame where they are.
func (m *model) viewBody(f *frame, top, height int) []string {
	height = max(0, height)
	if m.list.Len() == 0 {
		return look.Block(m.viewEmpty(height), height)
	}
	f.list = image.Rect(0, top, m.width, top+height)
	beside := m.width >= besideWidth
	if beside {
		f.list.Max.X = min(max(m.width/2, 80), 120)
		f.preview = image.Rect(f.list.Max.X+1, top, m.width, top+height)
	} else if rows := min(m.list.AiryHeight()+1, max(height*60/100, minListHeight)); height-rows >= minPreview {
		f.list.Max.Y = top + rows
		f.preview = image.Rect(0, top+rows, m.width, top+height)
	}

	rows, staleAt := m.list.View(roster.Options{Theme: m.theme, Now: m.now(), Details: m.settings.RowDetails, UserHome: m.userHome}, f.list.Dx(), f.list.Dy())
	f.staleAt = staleAt
	rows = look.Block(rows, f.list.Dy())
	preview := m.preview.view(m, f.preview.Dx(), f.preview.Dy())
	if !beside {
		return append(rows, preview...)
	}
	for i := range rows {
		if rows[i] == "" {
			rows[i] = look.Spaces(f.list.Dx())
		}
		edge := "│"
		if i == 0 {
			edge = "╭"
		}
		rows[i] += m.theme.Line.On(edge) + preview[i]
	}
	return rows
}

// viewEmpty teaches the first step.
func (m *model) viewEmpty(height int) []string {
	t := m.theme
	if len(m.list.Rows()) > 0 {
		return []string{"", look.Cut(t.Muted.On("   No session matches."), m.width)}
	}
	lines := []string{look.Bold.On("No sessions yet"), ""}
	lines = append(lines, look.Wrap(fmt.Sprintf("Type a task and press %s. It starts in %s, and keeps running when you leave.",
		m.keys.label("submit"), m.launcher.resolve().Profile), min(m.width-4, 46), 4)...)
	lines = append(lines, "")
	for _, tip := range [][2]string{
		{"/profile", "choose the agent"},
		{m.keys.label("attach"), "attach to a session"},
		{m.keys.labels("detach", " "), "come back to the list"},
		{m.keys.label("reply"), "reply without attaching"},
		{"roost demo", "a tour, no agent needed"},
	} {
		lines = append(lines, t.Accent.On(look.Fit(tip[0], 14))+t.Muted.On(tip[1]))
	}
	lines = look.Indent(look.Spaces(max(2, (m.width-46)/2)), "", lines)
	for i := range lines {
		lines[i] = look.Cut(lines[i], m.width)
	}
	return append(make([]string, max(0, (height-len(lines))/2)), lines...)
}
