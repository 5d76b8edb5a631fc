// Package protocol serves the agent protocol (docs/agent-protocol.md) for one session, inside its host.
// The agent runs on a terminal like any other, but reports its own state and is handed its replies.
package protocol

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"roost/session/agent"
	"roost/session/host"
	"roost/session/store"
	"roost/session/tty"
	"roost/session/wire"
	"roost/signals"
)

// An Agent is one start of a process that speaks the protocol.
type Agent struct {
	*tty.Agent
	host    host.Line
	token   string
	version string
	model   string // as launched
	started time.Time
	ctx     context.Context // ends after the process, once all that it wrote has been read
	cancel  context.CancelFunc
	readers sync.WaitGroup
	watches watches
	ending  sync.Once

	mu        sync.Mutex
	listener  *wire.Listener // nil once the process has ended
	screen    agent.Status   // as last read while the process ran
	report    *report        // the latest
	current   *connection    // of that report, while it is open
	deaf      bool           // that connection takes no peer items
	switches  bool           // its hello had model-switch
	meter     store.Meter
	queue     []store.Reply
	expected  bool      // a reply was handed over, and no report has followed
	stirred   time.Time // by a report or a handing over
	stillness *time.Timer
}

// A Server starts such agents.
type Server struct {
	Version string // roost's, as hello tells it
}

// Start listens on the session's own socket, and starts the process with the means to find it.
func (s Server) Start(c agent.Config, line host.Line) (agent.Agent, error) {
	record, _ := line.Record() // without it, usage has no model's name
	a := &Agent{version: s.Version, host: line, meter: line.Meter, model: record.Model, started: time.Now()}
	socket, err := wire.ShortPath(line.Path("agent.sock"))
	if err != nil {
		return nil, err
	}
	if a.token, err = tokenOf(line.Session); err != nil {
		return nil, fmt.Errorf("cannot store the session: %w", err)
	}
	if err := os.MkdirAll(line.JobDir(), 0o700); err != nil {
		return nil, err
	}
	if a.listener, err = wire.Listen(line.Path("agent.sock")); err != nil {
		return nil, err
	}
	c.Env = append(c.Env, "ROOST_JOB_ID="+line.ID, "ROOST_JOB_TOKEN="+a.token, "ROOST_SOCKET="+socket, "ROOST_JOB_DIR="+line.JobDir())
	if a.Agent, err = tty.Start(c); err != nil {
		return nil, errors.Join(err, a.listener.Close())
	}
	a.screen.State, a.stillness = signals.Working, time.AfterFunc(0, c.Changed)
	a.ctx, a.cancel = context.WithCancel(context.Background())
	a.resumeWatches()
	go a.accept(a.listener)
	return a, nil
}

// tokenOf returns the session's token. It must outlive the host, so it is stored. It opens nothing but
// the socket beside it, which whoever can read it could reach anyway.
func tokenOf(s store.Session) (token string, err error) {
	if store.ReadJSON(s.Path("token.json"), &token) == nil && token != "" {
		return token, nil
	}
	token = rand.Text()
	return token, store.WriteJSON(s.Path("token.json"), token)
}

// Mend is part of agent.Mender. Open connections outlive the socket, but no new one could be made.
func (a *Agent) Mend() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.listener == nil || !a.listener.Removed() {
		return
	}
	listener, err := a.listener.Again()
	if err != nil {
		return
	}
	a.listener = listener
	go a.accept(listener)
	a.watches.Lock()
	defer a.watches.Unlock()
	// The running agent does without these, and a later one starts afresh.
	_ = errors.Join(os.MkdirAll(a.host.JobDir(), 0o700), store.WriteJSON(a.host.Path("token.json"), a.token), a.saveWatches(a.watches.list))
}

// Status is the screen's reading until the first report, and from then on the latest report's.
func (a *Agent) Status() agent.Status {
	s := a.Agent.Status()
	a.mu.Lock()
	defer a.mu.Unlock()
	if s.ExitCode == nil {
		a.screen = s
	} else if a.ending.Do(func() { go a.drain() }); a.ctx.Err() != nil {
		if a.report != nil {
			s.Text = a.report.status().Text
		}
		return s
	}
	if s = a.screen; a.report != nil {
		s = a.report.status()
		s.Told.NoMessages, s.Told.SwitchesModel, s.Told.Meter = a.deaf, a.switches, a.meter
		s.Told.Still = time.Since(a.stirred) >= a.Profile.Settle()
		if s.State != signals.Working && a.expected && !s.Told.Still {
			s.State, s.Evidence, s.Question, s.Choices, s.Dialog = signals.Working, "a reply was handed over", "", nil, ""
		}
	}
	switch s.Draft = false; {
	case a.current != nil:
		s.Hold = ""
	case a.report == nil && (s.State == signals.Working || !s.Up):
		s.Hold = store.HeldStarting
	default:
		s.Hold = "the agent is not connected"
	}
	return s
}

// Offer is part of host.Mailbox.
func (a *Agent) Offer(queue []store.Reply) (taken []int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.queue = queue; a.current == nil {
		return nil
	}
	for _, r := range queue {
		if r.State != store.Handed && a.current.takes(r) {
			taken = append(taken, r.Seq)
			a.stir(r.Peer == nil || a.expected && time.Since(a.stirred) < a.Profile.Settle())
		}
	}
	a.current.wake()
	return taken
}

// stir starts the wait for stillness again. The caller holds mu.
func (a *Agent) stir(expected bool) {
	a.stirred, a.expected = time.Now(), expected
	a.stillness.Reset(a.Profile.Settle())
}

// Answer replies with the text of a reported choice. Before any report, it presses keys.
func (a *Agent) Answer(ctx context.Context, dialog string, n int) error {
	s := a.Status()
	switch {
	case s.Reason != signals.ReasonReport || s.Told == nil:
		return a.Agent.Answer(ctx, dialog, n)
	case s.Dialog == "":
		return agent.ErrNoDialog
	case dialog != "" && dialog != s.Dialog:
		return agent.ErrDialogChanged
	case n < 1 || n > len(s.Choices):
		return fmt.Errorf("there is no choice %d: they go from 1 to %d", n, len(s.Choices))
	}
	return a.host.Post(store.Reply{Text: s.Choices[n-1]})
}

// Clear does nothing: replies do not pass through an input box.
func (a *Agent) Clear(context.Context) error { return nil }

// Stop ends the process and all that it started.
func (a *Agent) Stop() {
	a.Agent.Stop()
	a.Status()
	<-a.ctx.Done()
}

// take makes r the latest report, and its connection the session's.
func (a *Agent) take(c *connection, r *report) {
	a.mu.Lock()
	items := r.AgentItems.value
	if a.current != c || items && !c.items {
		c.sent = 0
	}
	c.items, a.deaf = items, !items && !slices.Contains(c.capabilities, "agent-items")
	a.switches = slices.Contains(c.capabilities, "model-switch")
	if r.Thinking.value == "" && a.report != nil {
		r.Thinking = a.report.Thinking
	}
	a.stir(false)
	a.report, a.current, a.meter = r, c, r.measured(a.meter, a.model)
	a.mu.Unlock()
	a.host.Settle()
}
