package console

import (
	"context"
	"slices"
	"strings"
	"time"

	"roost/screen"
	"roost/session/wire"
)

const (
	frameTime = 50 * time.Millisecond
	syncWaits = 10 // frames to skip for an unfinished synchronized update
)

// Preview calls show with the window's lines now and whenever they change, until ctx ends or show fails.
func (c *Console) Preview(ctx context.Context, w wire.Window, show func(wire.Frame) error) {
	changed := make(chan struct{}, 1)
	c.With(func(*screen.Screen) { c.watchers = append(c.watchers, changed) })
	defer c.With(func(*screen.Screen) {
		c.watchers = slices.DeleteFunc(c.watchers, func(w chan struct{}) bool { return w == changed })
	})
	var last *wire.Frame
	for waits := 0; ; {
		var frame *wire.Frame
		c.With(func(s *screen.Screen) {
			if waits++; s.Modes().Sync && waits < syncWaits {
				signal(changed)
				return
			}
			waits, frame = 0, new(Frame(s, w))
		})
		if frame != nil && (last == nil || frame.History != last.History || !slices.Equal(frame.Lines, last.Lines)) {
			if last = frame; show(*frame) != nil {
				return
			}
		}
		time.Sleep(frameTime)
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// Frame returns the lines of s in a window.
func Frame(s *screen.Screen, w wire.Window) wire.Frame {
	cols, _ := s.Size()
	top, end := -s.HistoryLen(), usedRows(s)
	if s.Modes().Alt && w.Back == 0 {
		top = 0 // what lies above is not part of that picture
	}
	rows := min(max(w.Rows, 0), end-top)
	from := max(end-rows-max(w.Back, 0), top)
	return wire.Frame{Lines: s.Lines(from, rows, true), Cols: cols, History: max(end+s.HistoryLen()-rows, 0)}
}

// Text returns the screen as lines of text, or with history all its logical lines.
func Text(s *screen.Screen, history, styled bool) string {
	if history {
		return strings.TrimSuffix(string(s.AppendAll(nil, styled)), "\n")
	}
	return strings.Join(s.Lines(0, usedRows(s), styled), "\n")
}

func usedRows(s *screen.Screen) int {
	text := strings.TrimRight(string(s.AppendText(nil)), "\n")
	return strings.Count(text, "\n") + min(len(text), 1)
}
