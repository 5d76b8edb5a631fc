package session

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"roost/session/remote"
	"roost/session/store"
	"roost/session/wire"
)

const attachVerb = "attach"

// Dial returns a connection to attach to the session with that id, on whichever machine. It closes when ctx ends.
// On another machine no host can restore the terminal should this process be killed, so told is kept able to.
func Dial(ctx context.Context, home store.Home, id string, told func(undo []byte)) (*Conn, error) {
	host, there := locate(ctx, home, id)
	if host == "" {
		c, _, err := Connect(ctx, home.Session(id))
		return c, err
	}
	s, err := openAttach(ctx, home, host, there)
	if err != nil {
		return nil, err
	}
	client, standIn, err := wire.Pair()
	if err != nil {
		s.Close()
		return nil, err
	}
	go func() {
		defer standIn.Close()
		left, err := remote.StandIn(home, standIn, s, told, func(end remote.Answer) error { return farError(host, end) })
		if errors.Is(err, remote.ErrDropped) {
			err = fmt.Errorf("%s: %w; the session goes on there\nhint: attach again when it is back", host, err)
		}
		_ = wire.Send(standIn, wire.Response{Left: &left, Error: failed(err).Error}) // the client may have gone
	}()
	return &Conn{client, context.AfterFunc(ctx, func() { client.Close() })}, nil
}

// openAttach returns a stream once the far roost has reached the session's host.
func openAttach(ctx context.Context, home store.Home, host, id string) (*remote.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, greetTime)
	defer cancel()
	args, _ := json.Marshal(id) // a string always encodes
	s, err := remote.Open(ctx, host, remote.Request{Verb: attachVerb, Args: args, Terminal: home.Terminal()})
	if err == nil {
		var first remote.Answer
		if first, err = s.First(ctx); err == nil {
			err = farError(host, first)
		}
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded) || errors.Is(err, remote.ErrDropped):
		return nil, remote.Silent(host)
	case err != nil:
		return nil, err
	}
	return s, nil
}

// serveAttach gives the session's host one end of a socket pair for a terminal, and joins the other to the stream.
func serveAttach(ctx context.Context, home store.Home, id string, s *remote.Stream) (wire.Left, error) {
	session, err := Resolve(home, id)
	if err != nil {
		return wire.Left{}, err
	}
	c, _, err := Connect(ctx, session)
	if err != nil {
		return wire.Left{}, err
	}
	defer c.Close()
	_ = remote.Send(s, remote.Answer{}) // the next read hears of a dead link
	request, err := remote.Receive[wire.Attach](s)
	if err != nil {
		return wire.Left{}, err
	}
	terminal, err := handOverSocket(c, request)
	if err != nil {
		return wire.Left{}, err
	}
	defer terminal.Close()
	go passInput(s, c, terminal)
	var last wire.Response
	responded := make(chan error, 1)
	go func() {
		var err error
		for err == nil && last.Left == nil {
			last, err = c.Next()
		}
		responded <- err
	}()
	for buffer := make([]byte, 32<<10); ; {
		n, err := terminal.Read(buffer)
		if err != nil {
			break
		}
		_ = remote.Emit(s, remote.Output(buffer[:n])) // passInput hears of a dead link
	}
	if err := <-responded; err != nil {
		return wire.Left{}, err
	}
	return wire.Left{Action: last.Left.Action}, remote.Emit(s, remote.Output(last.Left.Unsent))
}

// passInput follows the near terminal until it leaves or the link drops. The host lets go
// when it reads the end of its input, and so after the last key.
func passInput(s *remote.Stream, c *Conn, terminal *os.File) {
	for {
		in, err := remote.Receive[remote.Input](s)
		if err != nil {
			break
		}
		// The reader hears of a dead host.
		if in.Note != nil {
			_ = wire.Send(c.Conn, in.Note)
		} else {
			_, _ = terminal.Write(in.Keys)
		}
	}
	if raw, err := terminal.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), syscall.SHUT_WR) })
	}
	deadline := time.Now().Add(greetTime) // for a host that hangs
	_, _ = terminal.SetDeadline(deadline), c.SetDeadline(deadline)
}
