package ui

import (
	"fmt"
	"slices"

	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
)

func (p *replyPanel) view(m *model, width, height int) panelView {
	t, row := m.theme, m.list.Current()
	v := panelView{title: t.Accent.Bold().On("Reply to ") + look.Bold.On(look.Inert(row.Name)), placeholder: "a reply"}
	v.hints = []hint{{"submit", "send"}, {"afterTurn", "after this turn"}}
	switch {
	case len(row.Choices) > 0:
		v.placeholder = fmt.Sprintf("1 to %d, or a reply for later", len(row.Choices))
		v.hints = []hint{{"submit", "answer"}, {"attach", "attach"}}
	case !row.Alive:
		v.placeholder = "a reply, which resumes it"
	}
	if len(p.waiting) > 0 {
		v.hints = slices.Insert(v.hints, 1, hint{"editWaiting", "edit waiting"})
	}
	if row.Draft {
		v.hints = slices.Insert(v.hints, 0, hint{"clearDraft", "clear its draft and send"})
	}
	v.hints = append(v.hints, hint{"complete", "next"}, hint{"back", "close"})
	if p.editing != 0 {
		v.note = t.Accent.On("editing")
		v.hints = []hint{{"submit", "save"}, {"stop", "cancel it"}, {"editWaiting", "earlier"}, {"back", "leave it"}}
	}
	if v.lines = p.menu.view(t, &p.text, commandCompletions(p.text.Text(), inReplies), width, height); v.lines == nil {
		waiting := p.viewWaiting(t, row, width, height/3)
		v.lines = append(p.viewQuestion(t, row, width, height-len(waiting)), waiting...)
	}
	return v
}

// viewQuestion shows what the session asks. When lines are short, each choice keeps one, and the subject comes next.
func (p *replyPanel) viewQuestion(t look.Theme, row *store.Row, width, height int) []string {
	lines := message(t, t.Bad, "✗", row.Problem, width, min(3, height))
	if row.State != signals.NeedsInput {
		return lines
	}
	spare := height - len(lines) - len(row.Choices)
	subject := look.Wrap(look.Inert(row.Subject), width-6, min(8, max(1, spare-2)))
	lines = append(lines, look.Indent("   ", t.Asking.Bold(), look.Wrap(look.Inert(row.Question), width-4, min(4, max(1, spare-len(subject)))))...)
	lines = append(lines, look.Indent("   "+t.Line.On("│ "), "", subject)...)
	chosen, _ := p.choice()
	for i, choice := range row.Choices {
		if len(lines) >= height-1 && i < len(row.Choices)-1 {
			lines = append(lines, t.Muted.On(look.Cut(fmt.Sprintf("   and %d more", len(row.Choices)-i), width)))
			break
		}
		lines = append(lines, t.Selectable(i+1 == chosen, t.Accent.Bold().On(fmt.Sprintf("%3d", i+1))+"  "+look.Inert(choice), width))
	}
	return lines[:min(len(lines), height)]
}

func (p *replyPanel) viewWaiting(t look.Theme, row *store.Row, width, height int) (lines []string) {
	if len(p.waiting) == 0 || height < 1 {
		return nil
	}
	at := slices.IndexFunc(p.waiting, func(r store.Reply) bool { return r.Seq == p.editing })
	if height > 1 && row.Held != "" {
		lines = append(lines, t.Muted.On(look.Cut("   Waiting: "+look.Inert(row.Held), width)))
	}
	height -= len(lines)
	top := len(p.waiting) - height
	if at >= 0 {
		top = min(top, at)
	}
	for i := max(0, top); i < min(max(0, top)+height, len(p.waiting)); i++ {
		reply, note := p.waiting[i], ""
		if reply.State == store.Unconfirmed {
			note = t.Bad.On("unconfirmed ")
		} else if reply.AfterTurn {
			note = t.Muted.On("after this turn ")
		}
		lines = append(lines, t.Selectable(i == at, look.Spread("  "+t.Accent.On("↳ ")+look.Inert(reply.Text), " "+note, width-1), width))
	}
	return lines
}
