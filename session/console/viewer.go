package console

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"roost/screen"
	"roost/session/outlet"
	"roost/session/wire"
)

const (
	paintedHistory = 2000
	bannerTime     = 1500 * time.Millisecond
	probeTime      = time.Second

	// A terminal is left behind past maxBacklog, or past lateBacklog once it is lateTime late.
	maxBacklog  = 4 << 20
	lateBacklog = 512 << 10
	lateTime    = time.Second

	leaveTime = 300 * time.Millisecond

	pushTitle = "\x1b[22;0t"
	popTitle  = "\x1b]2;\a\x1b[23;0t" // a terminal with no stack is left with no title, not ours
)

// A Viewer is an attached terminal. Its fields are the console's to lock.
type Viewer struct {
	console  *Console
	file     *os.File
	out      *outlet.Outlet
	readOnly bool
	panel    bool
	size     wire.Size

	undo     []byte        // restores the terminal once it has taken all that was sent
	modes    chan struct{} // undo changed
	behind   bool          // it gets nothing until it has caught up, and then a paint
	banner   string
	probing  bool
	probeEnd time.Time
	terminal screen.Terminal // as its answers describe it
}

// Attach paints the screen on a terminal, which then follows it until Leave. It takes over file.
func (c *Console) Attach(file *os.File, a wire.Attach) (*Viewer, error) {
	out, err := outlet.New(file)
	if err != nil {
		return nil, err
	}
	v := &Viewer{console: c, file: file, out: out, readOnly: a.ReadOnly, panel: a.Panel, size: a.Size, probing: a.Probing, modes: make(chan struct{}, 1)}
	c.With(func(s *screen.Screen) {
		if v.probing {
			v.probeEnd = time.Now().Add(probeTime)
			time.AfterFunc(probeTime, func() { c.With(func(*screen.Screen) { c.answer(time.Now()) }) })
		}
		c.resize(v)
		c.viewers = append(c.viewers, v)
		c.refreshUndo(true)
		lead := v.sizing()
		if !v.panel {
			lead = append([]byte(pushTitle), c.rule(c.name)...)
		}
		v.send(append(lead, s.Paint(paintedHistory)...))
		if a.Banner != "" {
			v.showBanner(c.name + " · " + a.Banner)
		}
	})
	c.changed()
	return v, nil
}

// rule returns a line across the screen with text in it, on a line of its own.
func (c *Console) rule(text string) []byte {
	cols, _ := c.screen.Size()
	line := ansi.Truncate("── "+text+" "+strings.Repeat("─", cols), cols-1, "")
	return []byte("\r\x1b[0;2m" + line + "\x1b[0m\x1b[K\r\n")
}

// The banner is taken off the terminal before any output, so that it never scrolls into history.
func (v *Viewer) showBanner(text string) {
	s := v.console.screen
	v.banner = "\x1b[7m " + text + " "
	v.send(s.Overlay(0, v.banner))
	time.AfterFunc(bannerTime, func() { v.console.With(func(*screen.Screen) { v.hideBanner() }) })
}

func (v *Viewer) hideBanner() {
	if v.banner != "" {
		v.banner = ""
		v.send(v.console.screen.Overlay(0, ""))
	}
}

// Attended reports whether a person who can type is attached.
func (c *Console) Attended() (attended bool) {
	c.With(func(*screen.Screen) {
		attended = slices.ContainsFunc(c.viewers, func(v *Viewer) bool { return !v.readOnly })
	})
	return attended
}

// relay gives p to the screen and passes it on.
func (c *Console) relay(now time.Time, p []byte) {
	var bare []byte
	if slices.ContainsFunc(c.viewers, func(v *Viewer) bool { return v.banner != "" }) {
		bare = c.screen.Overlay(0, "")
	}
	c.relayed = c.screen.Relay(c.relayed[:0], p)
	for _, v := range c.viewers {
		if v.banner == "" {
			v.send(c.relayed)
		} else {
			v.send(slices.Concat(bare, c.relayed, c.screen.Overlay(0, v.banner)))
		}
		if size, since := v.out.Backlog(); !since.IsZero() && (size > maxBacklog || size > lateBacklog && now.Sub(since) > lateTime) {
			v.skip()
		}
	}
	c.refreshUndo(false)
}

// refreshUndo follows each change to the screen's modes, once the viewers were sent it.
func (c *Console) refreshUndo(force bool) {
	if serial := c.screen.ModeSerial(); force || serial != c.serial {
		c.serial, c.undo = serial, c.screen.Undo()
		for _, v := range c.viewers {
			if !v.behind && !bytes.Equal(v.undo, c.undo) {
				v.undo = c.undo
				signal(v.modes)
			}
		}
	}
}

func (v *Viewer) send(p []byte) {
	if !v.behind {
		v.out.Write(p, v.undo)
	}
}

// drop discards what the terminal has not begun to take.
func (v *Viewer) drop() {
	if undo, dropped := v.out.Drop(); dropped {
		v.undo, v.behind = undo, true
		signal(v.modes)
	}
}

// skip lets a slow terminal skip ahead to the screen as it is by the time it has caught up.
func (v *Viewer) skip() {
	v.drop()
	go func() {
		v.out.Wait(context.Background())
		v.console.With(func(*screen.Screen) {
			if slices.Contains(v.console.viewers, v) {
				v.behind = false
				v.repaint(slices.Concat(v.undo, v.sizing(), []byte(wire.Bottom), v.console.rule("skipped ahead")))
			}
		})
	}()
}

// repaint paints the screen anew, after lead has restored the terminal.
func (v *Viewer) repaint(lead []byte) {
	if !v.behind {
		v.send(slices.Concat(lead, v.console.screen.Paint(0)))
		v.undo = v.console.undo
		signal(v.modes)
	}
}

// sizing returns the bytes that give a panel the screen's size. An agent's own are never relayed.
func (v *Viewer) sizing() []byte {
	if !v.panel {
		return nil
	}
	cols, rows := v.console.screen.Size()
	return fmt.Appendf(nil, "\x1b[8;%d;%dt", rows, cols)
}

// Modes signals that Undo has changed.
func (v *Viewer) Modes() <-chan struct{} { return v.modes }

// Undo returns the bytes that would restore the terminal, for its client to hold.
func (v *Viewer) Undo() (undo []byte) {
	v.console.With(func(*screen.Screen) { undo = slices.Concat(v.undo, []byte(popTitle)) })
	return undo
}

// Resize takes the terminal's new size.
func (v *Viewer) Resize(size wire.Size) {
	v.console.With(func(*screen.Screen) {
		v.size = size
		v.console.resize(v)
	})
}

// Show writes a notification to the terminal.
func (v *Viewer) Show(p []byte) {
	v.console.With(func(*screen.Screen) { v.send(p) })
}

// Leave restores the terminal. It returns the bytes for that if the terminal is too slow to take them.
func (v *Viewer) Leave() (unsent []byte) {
	c := v.console
	var park []byte
	c.With(func(s *screen.Screen) {
		v.hideBanner()
		c.viewers = slices.DeleteFunc(c.viewers, func(other *Viewer) bool { return other == v })
		c.answer(time.Now())
		park = s.Park()
	})
	defer c.changed()
	ctx, cancel := context.WithTimeout(context.Background(), leaveTime)
	defer cancel()
	caughtUp := v.out.Wait(ctx)
	c.With(func(*screen.Screen) { v.drop() })
	last := append(v.Undo(), park...)
	if !caughtUp {
		return last
	}
	_ = v.file.SetWriteDeadline(time.Now().Add(leaveTime))
	n, _ := v.file.Write(last)
	return last[n:]
}

// home returns bytes that restore the terminal and go to its top, for a paint over what it shows.
func (v *Viewer) home() []byte { return slices.Concat(v.undo, v.sizing(), []byte("\x1b[H")) }
