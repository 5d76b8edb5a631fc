package host

import (
	"context"
	"errors"
	"net"
	"reflect"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"roost/session/store"
	"roost/session/wire"
	"roost/signals"
)

// A server answers a host's clients, each on a goroutine of its own. It touches the host's state only through call and do.
type server struct {
	*base
	host      *host
	listener  *wire.Listener
	answering sync.Mutex                              // a dialog
	panel     atomic.Pointer[context.CancelCauseFunc] // ends the attach of the panel that types
}

func (s *server) serve(listener *wire.Listener) {
	for {
		c, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(50 * time.Millisecond) // out of descriptors
			continue
		}
		s.errands.Go(func() { s.converse(c) })
	}
}

func (s *server) converse(c *wire.Conn) {
	defer func() {
		if fd, ok := c.TakeFile(); ok {
			_ = syscall.Close(fd)
		}
		c.Close()
	}()
	row, _ := s.host.feed.latest()
	if wire.Send(c, wire.Response{Version: wire.Version, Row: &row}) != nil {
		return
	}
	request, err := wire.Receive[wire.Request](c)
	var response wire.Response
	switch {
	case err != nil:
	case request.Op == wire.OpWatch:
		s.watch(untilClosed(c), c)
		return
	case request.Op == wire.OpPreview:
		ctx, cancel := context.WithCancel(untilClosed(c))
		defer context.AfterFunc(s.ended, cancel)()
		s.console.Preview(ctx, request.Window, func(f wire.Frame) error { return wire.Send(c, wire.Response{Frame: &f}) })
		return
	case request.Op == wire.OpAttach && request.Attach != nil:
		response, err = s.attach(c, *request.Attach)
	default:
		response, err = s.answer(request)
	}
	if response.Gone = errors.Is(err, errGone); err != nil {
		response.Error = err.Error()
	}
	_ = wire.Send(c, response)
}

// untilClosed returns a context that ends when the client hangs up.
func untilClosed(c *wire.Conn) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		_, _ = c.ReadLine()
	}()
	return ctx
}

// watch sends each row. A slow client skips to the latest.
func (s *server) watch(ctx context.Context, c *wire.Conn) {
	var sent store.Row
	var onBeat <-chan time.Time
	for due := false; ; {
		row, changed := s.host.feed.latest()
		if due || !sameButText(sent, row) {
			if wire.Send(c, wire.Response{Row: &row}) != nil || !row.Alive {
				return
			}
			sent, onBeat, due = row, nil, false
		} else if onBeat == nil {
			onBeat = store.NextBeat(textBeat)
		}
		select {
		case <-changed:
		case <-onBeat:
			due = true
		case <-ctx.Done():
			return
		}
	}
}

// textBeat paces a working row's text. Sent at once, that of 50 agents costs an open list 4% of a core.
const textBeat = time.Second

func sameButText(a, b store.Row) bool {
	a.Text, a.Evidence = b.Text, b.Evidence
	return a.State == signals.Working && reflect.DeepEqual(a, b)
}
