package remote

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// A link is the connection to one machine, or an attempt at it.
type link struct {
	ssh   *ssh
	ready chan struct{} // closed once mux or err is set
	mux   *yamux.Session
	err   error
}

// links holds this process's latest link to each machine.
var links struct {
	sync.Mutex
	byHost map[string]*link
}

// muxConfig has either end give up a link that has been silent for 15 s at most.
func muxConfig() *yamux.Config {
	c := yamux.DefaultConfig()
	c.KeepAliveInterval, c.ConnectionWriteTimeout, c.LogOutput = 5*time.Second, 10*time.Second, io.Discard
	return c
}

// linkTo returns the link to a machine, and starts one if the last has ended.
func linkTo(host string) (*link, error) {
	links.Lock()
	defer links.Unlock()
	if l := links.byHost[host]; l != nil && !l.ended() {
		return l, nil
	}
	process, err := startSSH(host)
	if err != nil {
		return nil, err
	}
	l := &link{ssh: process, ready: make(chan struct{})}
	if links.byHost == nil {
		links.byHost = map[string]*link{}
	}
	links.byHost[host] = l
	go func() {
		defer close(l.ready)
		if l.err = process.awaitGreeting(); l.err == nil {
			l.mux, l.err = yamux.Client(process, muxConfig())
		} else {
			process.kill()
		}
	}()
	return l, nil
}

func (l *link) settled() bool {
	select {
	case <-l.ready:
		return true
	default:
		return false
	}
}

func (l *link) ended() bool { return l.settled() && (l.err != nil || l.mux.IsClosed()) }

// Abandon ends the attempts to connect, as the process leaves. Links that are up end with it.
func Abandon() {
	links.Lock()
	defer links.Unlock()
	for _, l := range links.byHost {
		if !l.settled() {
			l.ssh.kill()
		}
	}
}

// ErrDropped means that the link failed, and that the request may have arrived.
var ErrDropped = errors.New("the connection dropped")

// Open sends a request, and returns the stream that its answers come on. ctx bounds only the wait for the link.
func Open(ctx context.Context, host string, r Request) (*Stream, error) {
	l, err := linkTo(host)
	if err != nil {
		return nil, err
	}
	select {
	case <-l.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.err != nil {
		return nil, l.err
	}
	conn, err := l.mux.OpenStream()
	if err != nil {
		return nil, ErrDropped
	}
	s := newStream(conn)
	if err := Send(s, r); err != nil {
		s.CloseWrite()
		return nil, err
	}
	return s, nil
}

// A Backoff paces the attempts to reach a machine. The zero value is ready for the first.
type Backoff struct{ pause time.Duration }

// Wait pauses after an attempt that failed with err, and reports false if ctx ended first.
func (b *Backoff) Wait(ctx context.Context, err error) bool {
	b.pause = min(max(2*b.pause, 100*time.Millisecond), 5*time.Second)
	pause := b.pause
	// A server may ban an address that keeps failing to log in.
	if u, ok := errors.AsType[*Unreachable](err); ok && u.lasting {
		pause *= 6
	}
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// Down reports whether err is the link's, and not an answer from the far roost.
func Down(err error) bool {
	_, unreachable := errors.AsType[*Unreachable](err)
	return unreachable || errors.Is(err, ErrDropped)
}

// Persist calls try again each time that the link drops, until patience has passed since the first
// time; 0 is for ever. It then returns ErrDropped. A machine that is down to begin with is not waited for.
func Persist(ctx context.Context, patience time.Duration, try func() error) error {
	err := try()
	if !errors.Is(err, ErrDropped) {
		return err
	}
	var backoff Backoff
	for dropped := time.Now(); Down(err); err = try() {
		if patience > 0 && time.Since(dropped) > patience {
			return ErrDropped
		} else if !backoff.Wait(ctx, err) {
			return ctx.Err()
		}
	}
	return err
}
