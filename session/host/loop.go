package host

import (
	"context"
	"errors"
)

var errGone = errors.New("the session has ended")

// A loop is how other goroutines reach the one that owns the session.
type loop struct {
	calls chan func()
	poked chan struct{}
	ended context.Context // done once the session's end is on disk
	end   context.CancelFunc
}

func newLoop() loop {
	ended, end := context.WithCancel(context.Background())
	return loop{make(chan func()), make(chan struct{}, 1), ended, end}
}

// poke has the host settle, and never blocks.
func (l *loop) poke() {
	select {
	case l.poked <- struct{}{}:
	default:
	}
}

// do runs f on the host's own goroutine, and reports false if the host is leaving instead.
func (l *loop) do(f func()) bool {
	done := make(chan struct{})
	select {
	case l.calls <- func() { f(); close(done) }:
		<-done
		return true
	case <-l.ended.Done():
		return false
	}
}

// call is do, but returns only once the row shows what f did.
func (l *loop) call(f func() error) (err error) {
	if !l.do(func() { err = f() }) {
		return errGone
	}
	l.do(func() {})
	return err
}

// refresh returns once the row shows the agent's present status.
func (l *loop) refresh() error { return l.call(func() error { return nil }) }
