package ui

import (
	"context"
	"fmt"
	"time"

	"roost/session"
	"roost/session/store"
	"roost/ui/look"
	"roost/ui/words"
)

// preview shows the selected session's screen. It only watches, so it never resizes a session.
type preview struct {
	watching subscription
	stop     context.CancelFunc
	back     int // lines scrolled into history

	of    string // the session that frame is from
	frame session.Frame

	fittedTo pane // zero once the frame has changed
	fitted   []string
	used     int // the frame's lines that show
}

type subscription struct {
	id     string
	host   int // a restart has a new one
	window session.Window
}

// follow watches the session that the frame has room for, and no other.
func (p *preview) follow(m *model) {
	var want subscription
	if row := m.list.Current(); row != nil && !m.frame.preview.Empty() && !m.keyboard.lent {
		if row.ID != p.of {
			p.back = 0
		}
		// More lines than fit are asked for, since blank ones are dropped, and a growing box then changes nothing.
		want = subscription{row.ID, row.HostPID, session.Window{Rows: m.height + 10}}
		if p.back > 0 {
			want.window = session.Window{Rows: m.frame.preview.Dy() - 1, Back: p.back}
		}
	}
	if want == p.watching {
		return
	}
	if p.stop != nil {
		p.stop()
	}
	if p.watching, p.stop = want, nil; want.id == "" {
		return
	}
	ctx, stop := context.WithCancel(m.ctx)
	p.stop = stop
	go func() {
		pace(ctx, session.Preview(ctx, m.home, want.id, want.window), func(frame session.Frame) {
			m.send(step(func() {
				if p.watching == want {
					p.show(want.id, frame)
				}
			}))
		})
	}()
}

func (p *preview) show(id string, frame session.Frame) { p.of, p.frame, p.fittedTo = id, frame, pane{} }

// pace shows the first frame after a lull at once, and of those that follow, the newest on each beat.
func pace(ctx context.Context, frames <-chan session.Frame, show func(session.Frame)) {
	var newest *session.Frame
	var onBeat <-chan time.Time
	for frames != nil || newest != nil {
		select {
		case <-ctx.Done():
			return
		case frame, open := <-frames:
			if open {
				newest = &frame
			} else {
				frames = nil
			}
		case <-onBeat:
			onBeat = nil
		}
		if newest != nil && onBeat == nil {
			show(*newest)
			newest, onBeat = nil, store.NextBeat(beat)
		}
	}
}

// scroll moves back in history, or forward if lines is negative.
func (p *preview) scroll(m *model, lines int) {
	if !m.frame.preview.Empty() {
		oldest := p.frame.History + len(p.frame.Lines) - (m.frame.preview.Dy() - 1)
		p.back = max(0, min(p.back+lines, max(1, oldest))) // wrapping may hide lines of a screen that is no taller
	}
}

func (m *model) scrollPage(direction int) {
	m.preview.scroll(m, direction*max(1, min(m.preview.used, m.frame.preview.Dy()-1)-1))
}

// view returns exactly height lines: a rule, and the end of the screen's text.
func (p *preview) view(m *model, width, height int) []string {
	t, row := m.theme, m.list.Current()
	if row == nil || height == 0 {
		return look.Block([]string{t.Rule(width, "", "")}, height)
	}
	note := t.Dotted(t.Muted.On(look.CutLeft(look.Inert(words.ShortPath(words.OnHost(row, row.Dir), m.userHome)), width/3)), t.Muted.On(look.Inert(row.Branch)))
	var lines []string
	if row.Unreachable {
		note = t.Asking.On(row.Host + " is unreachable")
	}
	if p.of == row.ID {
		if p.back > 0 {
			note = t.Accent.On(fmt.Sprintf("↑ %d lines back", p.back))
		}
		if pane := (pane{width, height - 1, p.back > 0, p.back > 0 && p.back >= p.frame.History}); pane != p.fittedTo {
			p.fitted, p.used = pane.fit(p.frame.Lines)
			p.fittedTo = pane
		}
		lines = p.fitted
	}
	return look.Block(append([]string{t.Rule(width, look.Inert(row.Name), note)}, lines...), height)
}
