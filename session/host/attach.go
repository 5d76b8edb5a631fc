package host

import (
	"context"
	"errors"
	"time"

	"roost/session/console"
	"roost/session/keys"
	"roost/session/outlet"
	"roost/session/wire"
)

// attach takes the client's terminal, and reads and writes it directly: a key then
// passes through one process, not two. It returns once it has let go.
func (s *server) attach(c *wire.Conn, a wire.Attach) (wire.Response, error) {
	matcher, err := keys.NewMatcher(a.Bindings, wire.Literal)
	if err != nil {
		return wire.Response{}, err
	}
	var taken *takeover
	err = s.call(func() error {
		if taken = s.host.takeover; !a.ReadOnly { // looking starts no turn
			s.host.restartNow(true)
		}
		return nil
	})
	if err != nil {
		return wire.Response{}, err
	}
	s.renewGroup()
	fd, ok := c.TakeFile()
	if !ok {
		return wire.Response{}, errors.New("no terminal came with the request")
	}
	raw, _ := wire.GetTermios(fd)
	file, err := outlet.Open(fd, "terminal")
	if err != nil {
		return wire.Response{}, err
	}
	defer file.Close()
	v, err := s.console.Attach(file, a)
	if err != nil {
		return wire.Response{}, err
	}

	ctx, cancel := context.WithCancelCause(s.ended)
	context.AfterFunc(ctx, v.Interrupt)
	if taken != nil {
		defer context.AfterFunc(taken.ctx, func() { cancel(errHandedBack) })()
	}
	if a.Panel && !a.ReadOnly {
		if displace := s.panel.Swap(&cancel); displace != nil {
			(*displace)(errDisplaced)
		}
		defer s.panel.CompareAndSwap(&cancel, nil)
	}
	go func() { cancel(takeNotes(c, v)) }()
	undone := make(chan struct{})
	go func() {
		defer close(undone)
		sendUndo(ctx, c, v)
	}()
	left := v.Listen(matcher, a.Typed, func() bool { return ctx.Err() != nil })
	cancel(nil)
	if errors.Is(context.Cause(ctx), errDisplaced) {
		left.Action = wire.Displaced
	}
	if errors.Is(context.Cause(ctx), errHandedBack) {
		left.Action = wire.Detach
	}
	left.Unsent = v.Leave()
	if taken != nil && left.Action != "" && !a.ReadOnly {
		_ = s.call(func() error { s.host.leaveNative(); return nil })
	}
	if errors.Is(context.Cause(ctx), errClientDied) {
		wire.RestoreTermios(fd, raw, a.Modes)
	}
	file.Close()
	<-undone
	return wire.Response{Left: &left}, nil
}

var (
	errClientDied = errors.New("the client died")
	errHandedBack = errors.New("the takeover has ended")
	errDisplaced  = errors.New("another panel took the keyboard")
)

// takeNotes follows an attached client until it asks to leave, or dies.
func takeNotes(c *wire.Conn, v *console.Viewer) error {
	for {
		note, err := wire.Receive[wire.Note](c)
		switch {
		case err != nil:
			return errClientDied
		case note.Leave:
			return nil
		case note.Size != nil:
			v.Resize(*note.Size)
		default:
			v.Show(note.Show)
		}
	}
}

// sendUndo keeps the client able to restore the terminal, should this process die.
func sendUndo(ctx context.Context, c *wire.Conn, v *console.Viewer) {
	for {
		select {
		case <-v.Modes():
			if wire.Send(c, wire.Response{Undo: v.Undo()}) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
		}
	}
}
