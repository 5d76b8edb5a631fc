// Package tty holds the terminal for the list, and lends it to attach and to the editor.
//
// Bubble Tea's own reader runs ahead of Update and goes back to cooked mode around Exec, so keys typed
// just after the attach key would be lost or changed. Here input is read only when asked for, each
// event keeps its bytes, and the terminal stays raw.
package tty

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"roost/screen"
	"roost/session/wire"
)

const (
	escapeWait = 20 * time.Millisecond  // for the rest of a sequence, before a lone ESC is a key
	answerWait = 500 * time.Millisecond // for the answers to queries, and for the rest of a longer sequence
	forever    = -1
)

// A Terminal is standard input and output, in raw mode.
type Terminal struct {
	in, out      *os.File
	cooked       *wire.Termios
	wakeR, wakeW *os.File
	decoder      decoder
	answersDue   atomic.Pointer[time.Time] // nil once the terminal has answered
}

// Open puts the terminal in raw mode and asks for its colours, which arrive as events.
func Open(in, out *os.File) (*Terminal, error) {
	if !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil, errors.New("the list needs a terminal\nhint: in a script, use: roost ls")
	}
	t := &Terminal{in: in, out: out}
	var err error
	if t.wakeR, t.wakeW, err = os.Pipe(); err != nil {
		return nil, err
	}
	if t.cooked, err = wire.GetTermios(int(in.Fd())); err == nil {
		_, err = term.MakeRaw(int(in.Fd()))
	}
	if err != nil {
		return nil, errors.Join(err, t.wakeR.Close(), t.wakeW.Close())
	}
	t.Print(saveTitle + screen.ColourQueries)
	return t, nil
}

const saveTitle, restoreTitle = "\x1b[22;0t", "\x1b[23;0t"

// Close gives the terminal back as it was found. No Read may be in progress.
func (t *Terminal) Close() {
	t.Settle()
	t.Print(restoreTitle)
	_ = wire.SetTermios(int(t.in.Fd()), t.cooked) // it fails only on a terminal that has gone
	t.wakeR.Close()
	t.wakeW.Close()
}

// Modes returns the line discipline that the terminal was found with.
func (t *Terminal) Modes() *wire.Termios { return t.cooked }

// Size returns the columns and rows.
func (t *Terminal) Size() (cols, rows int) {
	cols, rows, _ = term.GetSize(int(t.out.Fd()))
	return usualSize(cols, rows)
}

// usualSize stands in for the size of a terminal that does not know its own, such as a serial line.
func usualSize(cols, rows int) (int, int) { return cmp.Or(cols, 80), cmp.Or(rows, 24) }

// Print writes whole sequences that leave the screen as it is. A terminal that has gone shows in Read.
func (t *Terminal) Print(sequences string) { _, _ = t.out.WriteString(sequences) }

// Cooked runs a program that expects the terminal as a shell leaves it.
func (t *Terminal) Cooked(run func() error) error {
	if err := wire.SetTermios(int(t.in.Fd()), t.cooked); err != nil {
		return err
	}
	err := run()
	_, rawErr := term.MakeRaw(int(t.in.Fd()))
	return errors.Join(err, rawErr)
}

// Options make a Bubble Tea program draw on the terminal and leave its input alone.
func (t *Terminal) Options() []tea.ProgramOption {
	// With no input at all, Bubble Tea would not turn on the keyboard modes that tell Shift+Enter from Enter.
	return []tea.ProgramOption{tea.WithInput(strings.NewReader("")), tea.WithOutput(output{t.out, t}),
		tea.WithFilter(func(_ tea.Model, msg tea.Msg) tea.Msg {
			if size, ok := msg.(tea.WindowSizeMsg); ok {
				size.Width, size.Height = usualSize(size.Width, size.Height)
				return size
			}
			return msg
		})}
}

type output struct {
	*os.File
	terminal *Terminal
}

func (o output) Write(p []byte) (int, error) {
	// Since its input is no terminal, Bubble Tea takes the output for cooked.
	data := bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))
	// This is its last query. Every terminal answers DA1, and in order, so that answer closes them all.
	if bytes.Contains(p, []byte(ansi.RequestKittyKeyboard)) {
		data = append(data, ansi.RequestPrimaryDeviceAttributes...)
		o.terminal.answersDue.Store(new(time.Now().Add(answerWait)))
	}
	_, err := o.File.Write(data)
	return len(p), err
}

// Read waits for input and returns its events, or none after Interrupt. One call runs at a time.
func (t *Terminal) Read() ([]Event, error) {
	if events := t.decoder.decode(nil, false); len(events) > 0 {
		return events, nil
	}
	return t.read(forever)
}

// Unread puts back bytes that a borrower read and did not use.
func (t *Terminal) Unread(typed []byte) { t.decoder.buf = append(t.decoder.buf, typed...) }

// Interrupt makes the Read in progress, or else the next one, return.
func (t *Terminal) Interrupt() { _, _ = t.wakeW.Write([]byte{0}) }

// Settle waits for the answers still due, so that none is typed into whatever gets the terminal next.
// It returns all that came meanwhile.
func (t *Terminal) Settle() (events []Event) {
	for {
		due := t.answersDue.Load()
		if due == nil || time.Now().After(*due) {
			return append(events, t.decoder.rest()...)
		}
		more, err := t.read(max(0, time.Until(*due)))
		if events = append(events, more...); err != nil {
			return events
		}
	}
}

func (t *Terminal) read(wait time.Duration) ([]Event, error) {
	var buf [4096]byte
	for {
		timeout := wait
		if patience, waiting := t.decoder.patience(); waiting {
			timeout = patience
		}
		ready, err := t.await(timeout)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return nil, err
		case ready == nil:
			return t.decoder.decode(nil, true), nil
		}
		n, err := ready.Read(buf[:])
		if err != nil || ready == t.wakeR {
			return nil, err
		}
		if events := t.decoder.decode(buf[:n], false); len(events) > 0 {
			if t.decoder.sawAttributes {
				t.answersDue.Store(nil)
			}
			return events, nil
		}
	}
}

// await returns a file that can be read, or nil after the timeout. It uses select, since poll fails on macOS's /dev/tty.
func (t *Terminal) await(timeout time.Duration) (*os.File, error) {
	var limit *unix.Timeval
	if timeout != forever {
		limit = new(unix.NsecToTimeval(int64(timeout)))
	}
	var set unix.FdSet
	in, wake := int(t.in.Fd()), int(t.wakeR.Fd())
	set.Set(in)
	set.Set(wake)
	n, err := unix.Select(max(in, wake)+1, &set, nil, nil, limit)
	switch {
	case err != nil || n == 0:
		return nil, err
	case set.IsSet(wake):
		return t.wakeR, nil
	}
	return t.in, nil
}
