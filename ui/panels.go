package ui

import (
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"roost/ui/editor"
)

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

// panels keeps track of which one has the keys.
type panels struct {
	panel  panel // never nil: the task box unless another has taken its place
	tasks  taskBox
	drafts map[string]string // unsent replies, by session
}

// openPicker gives p the keys. One that comes late, such as a merge's conflict, waits under those that are open.
func (s *panels) openPicker(p *picker) {
	under := s.underPickers()
	p.opening, *under = *under, p
	p.menu.text = p.query.Text()
	p.menu.at = max(0, slices.IndexFunc(p.options, func(o option) bool { return o.current }))
}

// underPickers returns the place of the first panel that is no picker.
func (s *panels) underPickers() *panel {
	under := &s.panel
	for {
		p, picking := (*under).(*picker)
		if !picking {
			return under
		}
		under = &p.opening
	}
}

// picking returns the picker that is open, or nil.
func (s *panels) picking() *picker {
	p, _ := s.panel.(*picker)
	return p
}

// replying returns the reply panel if it is open, also under a picker.
func (s *panels) replying() *replyPanel {
	reply, _ := (*s.underPickers()).(*replyPanel)
	return reply
}

// closePanel goes back to the task box.
func (s *panels) closePanel() {
	if p := s.replying(); p != nil {
		p.putAway(s.drafts)
	}
	s.panel = &s.tasks
}

// unsent returns all that was typed and is worth keeping.
func (s *panels) unsent() []string {
	texts := slices.AppendSeq([]string{s.tasks.unsent()}, maps.Values(s.drafts))
	if reply := s.replying(); reply != nil {
		texts = append(texts, reply.text.Text())
	}
	if p := s.picking(); p != nil {
		texts = append(texts, p.unsent())
	}
	return texts
}
