package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"roost/ui/look"
)

// A page covers the whole screen until the back key closes it. A picker may open beneath it.
type page interface {
	press(m *model, key tea.KeyPressMsg)
	view(m *model, width, height int) (title string, lines []string, hints []hint)
}

// A livePage is a page that follows the rows.
type livePage interface{ follow(m *model) }

// pages holds those that are open, the one that shows last.
type pages []page

// top returns the page that shows, or nil.
func (s pages) top() page {
	if len(s) == 0 {
		return nil
	}
	return s[len(s)-1]
}

func (s *pages) open(p page) { *s = append(*s, p) }

// close goes back to what the top page was opened from. A page that runs something has a stop method.
func (s *pages) close() {
	if p, runs := s.top().(interface{ stop() }); runs {
		p.stop()
	}
	*s = slices.Delete(*s, len(*s)-1, len(*s))
}

func (s *pages) closeAll() {
	for len(*s) > 0 {
		s.close()
	}
}

// A textPage scrolls through lines.
type textPage struct {
	title       string
	lines       func(width int) []string
	top, height int
	marked      int // a line that stands out, from 1
}

func (p *textPage) press(m *model, key tea.KeyPressMsg) {
	switch m.keys.action(key, true) {
	case "up":
		p.top--
	case "down":
		p.top++
	case "pageUp":
		p.top -= p.height
	case "pageDown", "reply":
		p.top += p.height
	case "first":
		p.top = 0
	case "last":
		p.top = farDown
	case "help", "submit":
		m.pages.close()
	}
}

const farDown = 1 << 30

func (p *textPage) view(m *model, width, height int) (string, []string, []hint) {
	lines := p.lines(width)
	p.top, p.height = max(0, min(p.top, len(lines)-height)), height
	hints := []hint{{"back", "close"}}
	if len(lines) > height {
		hints = []hint{{"down", "scroll"}, {"pageDown", "more"}, {"back", "close"}}
	}
	lines = slices.Clone(lines[p.top:min(p.top+height, len(lines))])
	for i := range lines {
		if p.top+i+1 == p.marked {
			lines[i] = m.theme.Selectable(true, lines[i][1:], width)
		}
		lines[i] = look.Cut(lines[i], width)
	}
	return p.title, lines, hints
}
