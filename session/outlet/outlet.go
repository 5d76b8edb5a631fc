// Package outlet writes to terminals without ever waiting for them.
package outlet

import (
	"context"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"
)

// segmentSize is how much a reader must take before what follows can be dropped.
const segmentSize = 32 << 10

type segment struct {
	data   []byte
	mark   []byte
	queued time.Time
}

var buffers = sync.Pool{New: func() any { return new([segmentSize]byte) }}

func buffer() []byte { return buffers.Get().(*[segmentSize]byte)[:0] }

// An Outlet writes to a non-blocking file. What the file cannot take at once waits in a backlog.
// A goroutine writes that as room comes, and so does each Write, whose caller may leave no time for others.
type Outlet struct {
	raw syscall.RawConn
	try func(fd uintptr) // flush, kept so that a write allocates nothing

	mu       sync.Mutex
	rest     []byte // what is left of the write that has begun
	held     []byte // the buffer that rest is in, unless that is the caller's
	backlog  []segment
	size     int           // of the backlog
	idle     chan struct{} // closed when all has gone; nil with nothing waiting
	draining bool
	broken   bool
}

// New returns an outlet to file.
func New(file *os.File) (*Outlet, error) {
	raw, err := file.SyscallConn()
	o := &Outlet{raw: raw}
	o.try = o.flush
	return o, err
}

// Write sends p. The mark is the caller's note on the stream as it stands before p: see Drop.
func (o *Outlet) Write(p, mark []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch n := len(o.backlog); {
	case o.broken || len(p) == 0:
		return
	case o.idle == nil:
		o.rest = p
	case n > 0 && len(o.backlog[n-1].data)+len(p) <= segmentSize:
		o.backlog[n-1].data, o.size = append(o.backlog[n-1].data, p...), o.size+len(p)
		return // one try for each segment keeps the file full
	default:
		o.backlog, o.size = append(o.backlog, segment{append(buffer(), p...), mark, time.Now()}), o.size+len(p)
	}
	if o.raw.Control(o.try) != nil {
		o.fail()
	}
	if len(o.rest) > 0 && o.idle == nil {
		o.held = append(buffer(), o.rest...)
		o.rest, o.idle = o.held, make(chan struct{})
		if !o.draining {
			o.draining = true
			go o.drain()
		}
	}
}

// flush writes what the file will take.
func (o *Outlet) flush(fd uintptr) {
	for len(o.rest) > 0 {
		switch n, err := write(fd, o.rest); {
		case errors.Is(err, syscall.EAGAIN):
			return
		case err == nil:
			if o.rest = o.rest[n:]; len(o.rest) == 0 {
				o.next()
			}
		case !errors.Is(err, syscall.EINTR):
			o.fail()
		}
	}
}

// next begins the next segment, or else goes idle.
func (o *Outlet) next() {
	if cap(o.held) == segmentSize {
		buffers.Put((*[segmentSize]byte)(o.held[:segmentSize]))
	}
	if o.rest, o.held = nil, nil; len(o.backlog) > 0 {
		o.held, o.backlog[0] = o.backlog[0].data, segment{}
		o.rest, o.backlog, o.size = o.held, o.backlog[1:], o.size-len(o.held)
	} else if o.idle != nil {
		close(o.idle)
		o.backlog, o.idle = nil, nil
	}
}

func (o *Outlet) fail() {
	o.broken, o.backlog, o.size = true, nil, 0
	o.next()
}

func (o *Outlet) drain() {
	err := o.raw.Write(func(fd uintptr) bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.flush(fd)
		o.draining = o.idle != nil
		return !o.draining
	})
	if err != nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.fail()
	}
}

// Backlog returns how many bytes wait, and since when the oldest that could be dropped has.
func (o *Outlet) Backlog() (size int, since time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.backlog) > 0 {
		since = o.backlog[0].queued
	}
	return o.size + len(o.rest), since
}

// Drop discards the writes that have not begun, and returns the mark of the first.
func (o *Outlet) Drop() (mark []byte, dropped bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.backlog) == 0 {
		return nil, false
	}
	mark, o.backlog, o.size = o.backlog[0].mark, nil, 0
	return mark, true
}

// Wait returns once the backlog has gone, and reports false if ctx ended first.
func (o *Outlet) Wait(ctx context.Context) bool {
	o.mu.Lock()
	idle := o.idle
	o.mu.Unlock()
	if idle == nil {
		return true
	}
	select {
	case <-idle:
		return true
	case <-ctx.Done():
		return false
	}
}
