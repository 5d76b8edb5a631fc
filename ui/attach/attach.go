// Package attach gives the user's terminal to a session's host, and takes it back.
package attach

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"roost/profile"
	"roost/session"
	"roost/session/environ"
	"roost/session/keys"
	"roost/session/remote"
	"roost/session/store"
	"roost/session/wire"
)

// Options describe one stay among the sessions.
type Options struct {
	Order  []string                // session ids, to hop along; nil for all, oldest first
	Start  string                  // the id to begin at
	Keys   map[string]profile.Keys // the user's bindings, by action
	Banner bool                    // show the name and the way out at once, and not only after a hop
	Probe  bool                    // ask the terminal for its colours; the list has done so already
	Typed  []byte                  // input that was read ahead
	Modes  *wire.Termios           // to restore if this process is killed; nil for those at the call
	Alerts <-chan []byte           // notifications, to write between the agent's sequences
}

// Result tells how a stay ended.
type Result struct {
	Last  string // the id of the session that was left
	Ended bool   // it ended, or had, and that is why
	Shown bool   // a session was on the terminal
	Typed []byte // input that followed the detach key
}

// DefaultKeys returns the bindings that hold while attached, by action.
func DefaultKeys() map[string]profile.Keys {
	return map[string]profile.Keys{
		wire.Detach:   {"alt+left", "ctrl+]"},
		wire.Previous: {"alt+up"},
		wire.Next:     {"alt+down"},
		wire.Literal:  {"ctrl+alt+v"},
	}
}

func bindings(own map[string]profile.Keys) (map[string][]string, error) {
	all := map[string][]string{}
	for action, names := range DefaultKeys() {
		if chosen, ok := own[action]; ok && (len(chosen) > 0 || action != wire.Detach) {
			names = chosen
		}
		all[action] = names
	}
	_, err := keys.NewMatcher(all, wire.Literal)
	return all, err
}

// Run attaches the terminal on standard input, until the user detaches or the session ends.
func Run(ctx context.Context, home store.Home, o Options) (Result, error) {
	result := Result{Last: o.Start}
	bound, err := bindings(o.Keys)
	if err != nil {
		return result, err
	}
	own := os.Getenv(environ.SessionVariable)
	if o.Start == own {
		return result, errors.New("a session cannot be attached from inside itself\nhint: detach first")
	}
	t, err := openTerminal()
	if err != nil {
		return result, err
	}
	defer t.restore()
	environ.RenewSSHAgent(home)
	stay := stay{terminal: t, home: home, self: own, alerts: o.Alerts, signals: make(chan os.Signal, 4)}
	modes := cmp.Or(o.Modes, t.modes)
	if strings.Contains(o.Start, ":") || len(session.Hosts(ctx)) > 0 {
		stay.warden, _ = startWarden(modes) // no reason to keep the user from a session
		defer stay.warden.dismiss()
	}
	signal.Notify(stay.signals, syscall.SIGWINCH, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	defer signal.Stop(stay.signals)

	c, err := stay.dial(ctx, o.Start)
	if result.Ended = errors.Is(err, session.ErrNoHost); result.Ended {
		return result, nil
	} else if err != nil {
		return result, err
	}
	request := wire.Attach{Bindings: bound, Typed: o.Typed, Modes: modes, Probing: o.Probe}
	if o.Probe {
		t.probe()
	}
	for banner := o.Banner; ; banner = true {
		if banner {
			request.Banner = wayOut(bound[wire.Detach])
		}
		left, err := stay.visit(ctx, c, request)
		request.Typed, request.Probing, result.Shown = left.Typed, left.Probing, stay.shown
		if left.Action == wire.Previous || left.Action == wire.Next {
			if c, result.Last = stay.neighbour(ctx, o.Order, result.Last, left.Action); c != nil {
				continue
			}
		}
		if result.Ended, result.Typed = left.Action != wire.Detach, left.Typed; left.Probing {
			t.awaitAnswers(home)
		}
		return result, err
	}
}

// neighbour connects to the next session that runs, going round the order. With no other, that is the same one.
func (s *stay) neighbour(ctx context.Context, order []string, from, action string) (*session.Conn, string) {
	if order = slices.Clone(order); order == nil {
		order = everySession(ctx, s.home)
	}
	if action == wire.Previous {
		slices.Reverse(order)
	}
	at := slices.Index(order, from)
	down := map[string]bool{} // machines, so that each is waited for once
	for _, id := range slices.Concat(order[at+1:], order[:max(at, 0)], []string{from}) {
		machine, _, _ := strings.Cut(id, ":")
		if id == s.self || down[machine] {
			continue
		}
		c, err := s.dial(ctx, id)
		if err == nil {
			return c, id
		}
		down[machine] = remote.Down(err)
	}
	return nil, from
}

// everySession returns the ids on all the machines that answer soon, oldest first.
func everySession(ctx context.Context, home store.Home) (ids []string) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	rows, _, _ := session.ListAll(ctx, home)
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return ids
}

func wayOut(names []string) string {
	text := names[0]
	if len(names) > 1 {
		text += " or " + names[1]
	}
	return strings.NewReplacer("left", "←", "right", "→").Replace(text) + " detaches"
}

type stay struct {
	*terminal
	home    store.Home
	self    string // the session that this process runs in
	warden  *warden
	alerts  <-chan []byte
	signals chan os.Signal
	shown   bool
}

// dial returns a connection that outlasts ctx, so that the host can be asked to leave.
func (s *stay) dial(ctx context.Context, id string) (*session.Conn, error) {
	return session.Dial(context.WithoutCancel(ctx), s.home, id, s.warden.tell)
}

// visit hands the terminal to one host, and returns once it has let go or died.
func (s *stay) visit(ctx context.Context, c *session.Conn, request wire.Attach) (wire.Left, error) {
	defer c.Close()
	request.Size = s.size()
	if err := c.Ask(wire.Request{Op: wire.OpAttach, Attach: &request}, s.own); err != nil {
		return wire.Left{Probing: request.Probing}, nil
	}
	gone := make(chan struct{})
	asked := make(chan bool, 1)
	go func() { asked <- s.sendNotes(ctx, c, gone) }()
	var undo []byte
	response, err := c.Next()
	for ; err == nil && response.Left == nil; response, err = c.Next() {
		undo = response.Undo
	}
	close(gone)
	leaving := <-asked
	s.shown = s.shown || undo != nil || err == nil
	switch {
	case errors.Is(err, session.ErrNoHost):
		return wire.Left{Probing: request.Probing}, nil
	case err != nil && undo != nil:
		if s.write(append(undo, wire.Bottom...)); leaving {
			return wire.Left{Action: wire.Detach}, nil
		}
		return wire.Left{}, errors.New("the session's host went down\nhint: start it again with: roost resume")
	case err != nil:
		if response.Left != nil { // the link to its machine has dropped
			s.write(response.Left.Unsent)
		}
		return wire.Left{Probing: request.Probing}, err
	case leaving:
		response.Left.Action = wire.Detach
	}
	s.write(response.Left.Unsent)
	return *response.Left, nil
}

// leaveTime is how long a host that was asked to leave may take, before the client restores the terminal itself.
const leaveTime = 5 * time.Second

// sendNotes tells the host of resizes and alerts until it has gone, and reports whether it was asked to leave.
func (s *stay) sendNotes(ctx context.Context, c *session.Conn, gone <-chan struct{}) (asked bool) {
	for !asked {
		var note wire.Note
		select {
		case received := <-s.signals:
			note = wire.Note{Size: new(s.size()), Leave: received != syscall.SIGWINCH}
		case note.Show = <-s.alerts:
		case <-ctx.Done():
			note.Leave = true
		case <-gone:
			return false
		}
		asked = note.Leave
		_ = wire.Send(c.Conn, note) // the reader hears of a dead host
	}
	_ = c.SetReadDeadline(time.Now().Add(leaveTime))
	return true
}
