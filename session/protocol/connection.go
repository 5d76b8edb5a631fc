package protocol

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"roost/session/store"
	"roost/session/wire"
	"roost/signals"
)

const (
	maxLine        = 4 << 20
	maxUnread      = 16 << 20
	maxConnections = 1024

	// drainTime bounds the wait for an ended agent's last lines, since a child may keep its connection open.
	drainTime = time.Second
)

// A connection has one goroutine that answers its lines in order, and one that writes.
type connection struct {
	*net.UnixConn
	pending  chan struct{}
	reported bool

	// The rest is locked with the agent.
	capabilities []string
	items        bool // it takes peer items
	sent         int  // the last seq
	responses    []byte
	finished     bool // no more requests will come
}

func (c *connection) takes(r store.Reply) bool { return r.Peer == nil || c.items }

func (c *connection) wake() {
	select {
	case c.pending <- struct{}{}:
	default:
	}
}

func (a *Agent) accept(listener *wire.Listener) {
	var open atomic.Int32
	for {
		accepted, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(50 * time.Millisecond) // out of descriptors
		case open.Load() >= maxConnections:
			accepted.Close()
		default:
			c := &connection{UnixConn: accepted.UnixConn, pending: make(chan struct{}, 1)}
			open.Add(1)
			a.readers.Go(func() { a.read(c) })
			go func() {
				defer open.Add(-1)
				defer c.Close()
				defer context.AfterFunc(a.ctx, func() { c.Close() })()
				a.write(c)
			}()
		}
	}
}

// read answers every line received, whether or not the answers can still be written.
func (a *Agent) read(c *connection) {
	lines := bufio.NewScanner(c)
	lines.Buffer(nil, maxLine+1)
	for lines.Scan() {
		if len(lines.Bytes()) == 0 {
			continue
		}
		response := a.answer(c, lines.Bytes())
		a.mu.Lock()
		c.responses = append(append(c.responses, response...), '\n')
		unread := len(c.responses)
		a.mu.Unlock()
		if c.wake(); unread > maxUnread {
			break
		}
	}
	_ = c.SetWriteDeadline(time.Now().Add(drainTime))
	a.mu.Lock()
	if c.finished = true; a.current == c {
		a.current = nil
	}
	a.mu.Unlock()
	c.wake()
	a.Changed()
}

func (a *Agent) write(c *connection) {
	for range c.pending {
		data, last := a.output(c)
		if len(data) > 0 {
			_, _ = c.Write(data) // the reader sees the connection end
			c.wake()
		}
		if last {
			return
		}
	}
}

// A delivery is the event that hands over a reply or a peer's item.
type delivery struct {
	Event string `json:"event"`
	ID    string `json:"id"`
	Seq   int    `json:"seq"`
	Text  string `json:"text"`
	Mode  string `json:"mode,omitempty"`
	*store.Peer
}

// output returns what to write next. Deliveries are taken from the queue one by one,
// so that a long queue never counts as unread output.
func (a *Agent) output(c *connection) (data []byte, last bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	data, c.responses = c.responses, nil
	i := slices.IndexFunc(a.queue, func(r store.Reply) bool { return r.Seq > c.sent && c.takes(r) })
	if i < 0 || a.current != c {
		return data, c.finished
	}
	r := a.queue[i]
	d := delivery{Event: "deliver", ID: a.host.ID, Seq: r.Seq, Text: r.Text, Peer: r.Peer}
	switch c.sent = r.Seq; {
	case r.Peer != nil:
	case r.AfterTurn:
		d.Mode = "followUp"
	case a.report.State == string(signals.Working) && slices.Contains(c.capabilities, "steer"):
		d.Mode = "steer"
	}
	line, _ := json.Marshal(d)
	return append(append(data, line...), '\n'), false
}

// drain reads what the ended process had written: often its last report and ack. Only then is its exit shown.
func (a *Agent) drain() {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		// Connections are accepted in order, so once this one is answered none is left waiting.
		if c, err := wire.Dial(a.host.Path("agent.sock")); err == nil {
			_ = wire.Send(c, request{Op: "ping"})
			_, _ = c.ReadLine()
			c.Close()
		}
		a.readers.Wait()
	}()
	select {
	case <-drained:
	case <-time.After(drainTime):
	}
	a.mu.Lock()
	a.listener.Close()
	a.listener = nil
	a.mu.Unlock()
	a.cancel()
	a.Changed()
}
