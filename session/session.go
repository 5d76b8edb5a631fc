// Package session holds what a user can do with sessions. Each action is written
// once, as a type, for the list, the command line and every other front.
package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"roost/session/host"
	"roost/session/store"
	"roost/session/wire"
)

// An Action is one thing to do, with a result of type R. Where it has a field
// named Session, that is an id, a unique prefix of one, or a name, with "host:" before it for
// one on another machine. Each action has a line in farActions.
type Action[R any] interface {
	run(ctx context.Context, home store.Home) (R, error)
}

// Done is the result of an action that has nothing to tell.
type Done struct{}

// Do carries out an action, on whichever machines it concerns.
func Do[R any](ctx context.Context, home store.Home, a Action[R]) (R, error) {
	if several, ok := a.(spreader[R]); ok {
		return several.spread(ctx, home)
	}
	return doRouted(ctx, home, a)
}

// ErrNoHost means that the session has ended, or that its host is just leaving.
var ErrNoHost = errors.New("the session has no host")

// errHung means that a host lives but does not answer.
var errHung = errors.New("its host does not answer\nhint: end it with: roost stop")

// greetTime is how long a host may take to greet, on a loaded machine.
const greetTime = 5 * time.Second

// Connect returns a connection to the session's host, and the row that it greets with.
// The connection closes when ctx ends.
func Connect(ctx context.Context, s store.Session) (*Conn, store.Row, error) {
	c, err := host.Dial(s)
	if err != nil {
		return nil, store.Row{}, fmt.Errorf("%w: %w", ErrNoHost, err)
	}
	conn := &Conn{c, context.AfterFunc(ctx, func() { c.Close() })}
	_ = c.SetReadDeadline(time.Now().Add(greetTime))
	greeting, err := wire.Receive[wire.Response](c)
	_ = c.SetReadDeadline(time.Time{})
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errHung
	case err != nil || greeting.Row == nil:
		err = ErrNoHost
	case greeting.Version > wire.Version:
		err = errors.New("the session was started by a newer roost\nhint: upgrade this one")
	default:
		return conn, *greeting.Row, nil
	}
	conn.Close()
	return nil, store.Row{}, err
}

// A Conn is a client's connection to a host.
type Conn struct {
	*wire.Conn
	release func() bool
}

// Close hangs up.
func (c *Conn) Close() {
	c.release()
	c.Conn.Close()
}

// Ask sends the connection's one request.
func (c *Conn) Ask(r wire.Request, files ...int) error {
	r.Version = wire.Version
	if err := wire.Send(c.Conn, r, files...); err != nil {
		return fmt.Errorf("%w: %w", ErrNoHost, err)
	}
	return nil
}

// Next returns the host's next response, and as an error the one that it holds.
func (c *Conn) Next() (wire.Response, error) {
	r, err := wire.Receive[wire.Response](c.Conn)
	switch {
	case err != nil:
		return r, errors.New("the session's host went away before it answered\nhint: see how things stand with: roost show")
	case r.Gone:
		return r, ErrNoHost
	case r.Error != "":
		return r, errors.New(r.Error)
	}
	return r, nil
}

func ask(ctx context.Context, s store.Session, r wire.Request) (wire.Response, error) {
	c, _, err := Connect(ctx, s)
	if err != nil {
		return wire.Response{}, err
	}
	defer c.Close()
	if err := c.Ask(r); err != nil {
		return wire.Response{}, err
	}
	return c.Next()
}

// askLive sends a request that only a running session can take.
func askLive(ctx context.Context, home store.Home, name string, r wire.Request) (Done, error) {
	s, err := Resolve(home, name)
	if err != nil {
		return Done{}, err
	}
	if _, err = ask(ctx, s, r); errors.Is(err, ErrNoHost) {
		err = Ended(name)
	}
	return Done{}, err
}

// Ended returns the error for a session that would have to be running.
func Ended(name string) error {
	return fmt.Errorf("%q has ended\nhint: start it again with: roost resume %q", name, name)
}

// handOverTime bounds the wait for a host that is starting or leaving.
const handOverTime = 15 * time.Second

// askOr sends a request to the session's host. If it has none, offline runs instead, with the lock held.
func askOr(ctx context.Context, s store.Session, r wire.Request, offline func(*store.Ledger) (wire.Response, error)) (wire.Response, error) {
	for deadline := time.Now().Add(handOverTime); ; time.Sleep(2 * time.Millisecond) {
		response, err := ask(ctx, s, r)
		if !errors.Is(err, ErrNoHost) {
			return response, err
		}
		lock, err := s.Lock()
		switch {
		case errors.Is(err, store.ErrLocked) && time.Now().Before(deadline):
			continue
		case errors.Is(err, store.ErrLocked):
			return response, errHung
		case errors.Is(err, fs.ErrNotExist):
			return response, unknown(s.ID)
		case err != nil:
			return response, err
		}
		defer lock.Close()
		ledger, err := s.Open()
		if err != nil {
			return response, err
		}
		return offline(ledger)
	}
}
