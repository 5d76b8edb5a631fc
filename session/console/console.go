// Package console is a session's screen and everyone who looks at it: attached
// terminals, previews and the log. It does not know what kind of program writes to it.
package console

import (
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"roost/screen"
	"roost/session/store"
	"roost/session/wire"
)

// A Program is what runs on a console.
type Program interface {
	// Keys takes what a person typed. It may block, so the console is not locked.
	Keys(p []byte)

	// The console is locked during these, which must not block.
	Printed(now time.Time)
	Answers(p []byte) // to its queries
	Resized(now time.Time, size wire.Size)
}

// A Console is safe for concurrent use.
type Console struct {
	home    store.Home
	changed func()       // someone attached or left, or the screen came to differ from the one saved
	trimmed atomic.Int64 // the collections up to the last trim

	mu       sync.Mutex
	screen   *screen.Screen
	name     string
	program  Program
	viewers  []*Viewer
	watchers []chan struct{}
	relayed  []byte
	undo     []byte // restores a terminal that is up to date
	serial   uint64 // of undo
	journal  journal
	tape     tape
	unsaved  bool
	looking  bool // a look is due
	printed  time.Time
}

// New returns the console of the session whose files are s. It takes over sc.
func New(s store.Session, sc *screen.Screen, name string, changed func()) *Console {
	c := &Console{home: s.Home, changed: changed, screen: sc, name: name, journal: journal{log: s.Log(), muted: true}}
	sc.SetLabel(name)
	sc.KeepScrolled(true)
	return c
}

// Begin gives the console to a new program, on a blank screen with the old one in history.
// start runs with the console locked, so that it may keep the screen for use in Printed and With.
func (c *Console) Begin(start func(*screen.Screen) Program) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.journal.look(c.screen, true)
	c.repaint(func() {
		c.screen.Restart()
		c.screen.TakeScrolled(nil) // logged as it stood
	})
	c.journal.forget()
	c.tape.restart(time.Now(), c.screen)
	c.program = start(c.screen)
}

// Write takes the program's output.
func (c *Console) Write(p []byte) (int, error) {
	now := time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.survive()
	if len(c.viewers) == 0 {
		_, _ = c.screen.Write(p)
	} else {
		c.relay(now, p)
	}
	c.answer(now)
	c.printed = now
	c.program.Printed(now)
	c.journal.scrolled(c.screen)
	c.tape.output(now, p, c.screen)
	c.touch()
	return len(p), nil
}

// survive is deferred around all work on the screen: a fault there costs the picture, never the agent.
func (c *Console) survive() {
	fault := recover()
	if fault == nil {
		return
	}
	_, _ = fmt.Fprintf(c.journal.log, "roost cleared the screen after a fault of its own; please report it: %v\n%s", fault, debug.Stack())
	c.screen.Rebuild()
	c.screen.KeepScrolled(true)
	c.journal.forget()
	for _, v := range c.viewers {
		v.repaint(v.home())
	}
	c.refreshUndo(true)
}

// touch notes that the screen changed.
func (c *Console) touch() {
	if !c.unsaved {
		c.unsaved = true
		c.changed()
	}
	for _, w := range c.watchers {
		signal(w)
	}
	c.lookLater()
}

// lookTime is how long a line must stay on the screen to be logged.
const lookTime = time.Second

func (c *Console) lookLater() {
	if c.looking {
		return
	}
	c.looking = true
	time.AfterFunc(lookTime, func() {
		var quiet bool
		c.With(func(s *screen.Screen) {
			c.looking, quiet = false, time.Since(c.printed) > lookTime/2
			if paused := c.tape.look(time.Now(), s); c.journal.look(s, false) || paused {
				c.lookLater()
			}
		})
		if quiet {
			trim(&c.trimmed)
		}
	})
}

// answer sends the answers to the program's queries. Those about the user's terminal
// wait for one that is being asked just now, and all later ones wait behind them.
func (c *Console) answer(now time.Time) {
	if c.screen.AnswersNeedTerminal() {
		for _, v := range c.viewers {
			if now.Before(v.probeEnd) {
				return
			}
		}
		c.screen.SetTerminal(c.home.Terminal())
	}
	if answers := c.screen.TakeAnswers(); len(answers) > 0 {
		c.program.Answers(answers)
	}
}

// With runs f with the console locked.
func (c *Console) With(f func(*screen.Screen)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.survive()
	f(c.screen)
}

// Keys gives the program what a person typed.
func (c *Console) Keys(p []byte) {
	c.mu.Lock()
	program := c.program
	c.tape.input(time.Now(), p)
	c.mu.Unlock()
	program.Keys(p)
}

// Submitted notes, for recordings, that roost itself submitted a reply.
func (c *Console) Submitted() {
	c.With(func(*screen.Screen) { c.tape.input(time.Now(), []byte("reply\r")) })
}

// Size returns the screen's size.
func (c *Console) Size() (size wire.Size) {
	c.With(func(s *screen.Screen) { size.Cols, size.Rows = s.Size() })
	return size
}

// resize gives the screen the size of by's terminal, which reflows by itself.
func (c *Console) resize(by *Viewer) {
	size := wire.Size{Cols: min(by.size.Cols, store.MaxSide), Rows: min(by.size.Rows, store.MaxSide)}
	if cols, rows := c.screen.Size(); by.readOnly || size.Cols < 1 || size.Rows < 1 || size == (wire.Size{Cols: cols, Rows: rows}) {
		return
	}
	now := time.Now()
	c.screen.Resize(size.Cols, size.Rows)
	c.tape.resized(now, size)
	c.program.Resized(now, size)
	c.refreshUndo(true)
	for _, v := range c.viewers {
		if v != by || v.panel {
			v.repaint(v.home())
		}
	}
	c.touch()
}

// repaint makes a change to the screen that no output describes, and shows it to the viewers.
func (c *Console) repaint(change func()) {
	for _, v := range c.viewers {
		v.send(append(c.screen.Undo(), c.screen.Park()...))
	}
	change()
	c.refreshUndo(true)
	for _, v := range c.viewers {
		v.send(c.screen.Paint(0))
	}
}

// Rename changes the name in attached terminals' titles.
func (c *Console) Rename(name string) {
	c.With(func(s *screen.Screen) {
		c.name = name
		s.SetLabel(name)
	})
}

// Note adds an event to the log, after the lines that show. With all, the cursor's line is finished too.
func (c *Console) Note(event string, all bool) {
	c.With(func(s *screen.Screen) { c.journal.note(s, event, all) })
}

// Narrator returns the log, for a program that writes it itself. Until the next Begin, the screen is not logged.
func (c *Console) Narrator() io.Writer { return narrator{c} }

type narrator struct{ *Console }

func (n narrator) Write(p []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.journal.muted = true
	return n.journal.log.Write(p)
}

// Unsaved reports whether the screen has changed since it was saved.
func (c *Console) Unsaved() (unsaved bool) {
	c.With(func(*screen.Screen) { unsaved = c.unsaved })
	return unsaved
}

// Save stores the screen and its history.
func (c *Console) Save(s store.Session) error {
	err := s.SaveScreen(func(write func(*screen.Screen)) {
		c.With(func(sc *screen.Screen) {
			c.unsaved = false
			sc.SetLabel("")
			write(sc)
			sc.SetLabel(c.name)
		})
	})
	c.With(func(*screen.Screen) { c.unsaved = c.unsaved || err != nil })
	return err
}

// signal never blocks: the program must not wait for a viewer.
// The channel holds one signal, so a burst costs one redraw.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Reopen follows the loss of the session's files: the log starts anew, and the screen is to be saved again.
func (c *Console) Reopen() {
	c.With(func(*screen.Screen) { _, c.unsaved = c.journal.log.Close(), true })
}
