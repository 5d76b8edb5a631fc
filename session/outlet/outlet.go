// Package outlet writes to terminals without ever waiting for them.
package outlet

import (
	"cmp"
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

// An Outlet writes to a non-blocking file. What the file cannot take at once
// waits in a backlog, which a goroutine writes for as long as there is any.
type Outlet struct {
	raw syscall.RawConn
	try func(fd uintptr) // kept, so that a write allocates nothing

	mu      sync.Mutex
	rest    []byte // what try has yet to write
	backlog []segment
	size    int
	idle    chan struct{} // closed when the backlog has gone; nil with none
	broken  bool
}

// New returns an outlet to file.
func New(file *os.File) (*Outlet, error) {
	raw, err := file.SyscallConn()
	o := &Outlet{raw: raw}
	o.try = func(fd uintptr) {
		if n, err := write(fd, o.rest); err == nil {
			o.rest = o.rest[n:]
		}
	}
	return o, err
}

// Write sends p. The mark is the caller's note on the stream as it stands before p: see Drop.
func (o *Outlet) Write(p, mark []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.broken || len(p) == 0 {
		return
	}
	if o.idle == nil {
		o.rest = p
		o.broken = o.raw.Control(o.try) != nil
		if p, o.rest = o.rest, nil; len(p) > 0 && !o.broken {
			o.idle, o.size = make(chan struct{}), len(p)
			go o.drain(append(buffer(), p...))
		}
		return
	}
	if n := len(o.backlog); n == 0 || len(o.backlog[n-1].data)+len(p) > segmentSize {
		o.backlog = append(o.backlog, segment{buffer(), mark, time.Now()})
	}
	last := &o.backlog[len(o.backlog)-1]
	last.data = append(last.data, p...)
	o.size += len(p)
}

func (o *Outlet) drain(data []byte) {
	for {
		err := o.writeAll(data)
		o.mu.Lock()
		if o.size -= len(data); cap(data) == segmentSize {
			buffers.Put((*[segmentSize]byte)(data[:segmentSize]))
		}
		if o.broken = err != nil; o.broken || len(o.backlog) == 0 {
			close(o.idle)
			o.backlog, o.size, o.idle = nil, 0, nil
			o.mu.Unlock()
			return
		}
		data, o.backlog[0] = o.backlog[0].data, segment{}
		o.backlog = o.backlog[1:]
		o.mu.Unlock()
	}
}

func (o *Outlet) writeAll(data []byte) (err error) {
	waitErr := o.raw.Write(func(fd uintptr) bool {
		for err = nil; len(data) > 0 && (err == nil || errors.Is(err, syscall.EINTR)); {
			var n int
			n, err = write(fd, data)
			data = data[max(n, 0):]
		}
		return !errors.Is(err, syscall.EAGAIN)
	})
	return cmp.Or(waitErr, err)
}

// Backlog returns how many bytes wait, and since when the oldest that could be dropped has.
func (o *Outlet) Backlog() (size int, since time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.backlog) > 0 {
		since = o.backlog[0].queued
	}
	return o.size, since
}

// Drop discards the writes that have not begun, and returns the mark of the first.
func (o *Outlet) Drop() (mark []byte, dropped bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.backlog) == 0 {
		return nil, false
	}
	for _, s := range o.backlog {
		o.size -= len(s.data)
	}
	mark, o.backlog = o.backlog[0].mark, nil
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
