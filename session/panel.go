package session

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"roost/session/outlet"
	"roost/session/store"
	"roost/session/wire"
)

// ErrDisplaced ends the output of a panel that lost the keyboard to another.
var ErrDisplaced = errors.New("another viewer took control")

// A Panel is a session's terminal as a stream, for a front that draws terminals itself.
// Reading gives a paint and then the agent's output, and writing types. See wire.Attach.Panel.
type Panel struct {
	file *os.File
	conn *Conn
	left chan struct{} // closed once why is set
	why  error
}

// OpenPanel attaches to the session with that id until ctx ends or Close.
// With a size the panel types, sets the size and holds queued replies; with none it only looks.
func OpenPanel(ctx context.Context, home store.Home, id string, size *wire.Size) (*Panel, error) {
	c, err := Dial(ctx, home, id, func([]byte) {})
	if err != nil {
		return nil, err
	}
	attach := wire.Attach{Panel: true, ReadOnly: size == nil}
	if size != nil {
		attach.Size = *size
	}
	file, err := handOverSocket(c, attach)
	if err != nil {
		c.Close()
		return nil, err
	}
	p := &Panel{file: file, conn: c, left: make(chan struct{})}
	go p.awaitLeaving()
	return p, nil
}

// handOverSocket attaches one end of a socket pair, and returns the other.
func handOverSocket(c *Conn, attach wire.Attach) (*os.File, error) {
	pair, err := wire.Socketpair()
	if err != nil {
		return nil, err
	}
	defer syscall.Close(pair[1])
	if err := c.Ask(wire.Request{Op: wire.OpAttach, Attach: &attach}, pair[1]); err != nil {
		_ = syscall.Close(pair[0])
		return nil, err
	}
	return outlet.Open(pair[0], "panel")
}

func (p *Panel) awaitLeaving() {
	defer close(p.left)
	response, err := p.conn.Next()
	for err == nil && response.Left == nil {
		response, err = p.conn.Next()
	}
	if p.why = io.EOF; err == nil && response.Left.Action == wire.Displaced {
		p.why = ErrDisplaced
	} else if err != nil && response.Left != nil {
		p.why = err
	}
}

// Read ends with ErrDisplaced, or with io.EOF when the session or its host has gone.
// For a session on another machine it may also end with why that was lost.
func (p *Panel) Read(b []byte) (int, error) {
	n, err := p.file.Read(b)
	if err != nil {
		<-p.left
		err = p.why
	}
	return n, err
}

// Resize gives the session a new size, if the panel types.
func (p *Panel) Resize(size wire.Size) error { return wire.Send(p.conn.Conn, wire.Note{Size: &size}) }

// Close detaches.
func (p *Panel) Close() error {
	p.conn.Close()
	return p.file.Close()
}

// Write types, if the panel may.
func (p *Panel) Write(b []byte) (int, error) { return p.file.Write(b) }
