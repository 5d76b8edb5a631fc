package ui

import (
	"image"

	tea "charm.land/bubbletea/v2"
)

// click selects an item. A second click attaches to a row, and one on a heading folds it.
func (m *model) click(mouse tea.Mouse) {
	y := mouse.Y - m.frame.list.Min.Y
	if _, picking := m.panel.(*picker); picking || mouse.Button != tea.MouseLeft ||
		!image.Pt(mouse.X, mouse.Y).In(m.frame.list) || y >= len(m.list.onLine) {
		return
	}
	at := m.list.onLine[y]
	if at < 0 || at >= len(m.list.items) {
		return
	}
	if m.list.at == at || m.list.items[at].row == nil {
		m.list.at = at
		m.open()
	}
	m.list.at = min(at, len(m.list.items)-1)
}

// wheel scrolls what is under the pointer.
func (m *model) wheel(mouse tea.Mouse) {
	by, key := 1, tea.KeyPressMsg{Code: tea.KeyDown}
	if mouse.Button == tea.MouseWheelUp {
		by, key.Code = -1, tea.KeyUp
	} else if mouse.Button != tea.MouseWheelDown {
		return
	}
	_, picking := m.panel.(*picker)
	switch {
	case m.page != nil || picking:
		m.press(key)
	case image.Pt(mouse.X, mouse.Y).In(m.frame.preview):
		m.preview.scroll(m, -3*by)
	default:
		m.list.move(by)
	}
}
