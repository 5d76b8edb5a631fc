package ui

import (
	"image"

	tea "charm.land/bubbletea/v2"
)

// click selects an item. A second click attaches to a row, and one on a heading folds it.
func (m *model) click(mouse tea.Mouse) {
	if m.picking() == nil && mouse.Button == tea.MouseLeft && image.Pt(mouse.X, mouse.Y).In(m.frame.list) && m.list.Click(mouse.Y-m.frame.list.Min.Y) {
		m.open()
	}
}

// wheel scrolls what is under the pointer.
func (m *model) wheel(mouse tea.Mouse) {
	by, key := 1, tea.KeyPressMsg{Code: tea.KeyDown}
	if mouse.Button == tea.MouseWheelUp {
		by, key.Code = -1, tea.KeyUp
	} else if mouse.Button != tea.MouseWheelDown {
		return
	}
	switch {
	case m.pages.top() != nil || m.picking() != nil:
		m.press(key)
	case image.Pt(mouse.X, mouse.Y).In(m.frame.preview):
		m.preview.scroll(m, -3*by)
	default:
		m.list.Move(by)
	}
}
