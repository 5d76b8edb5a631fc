package session

import (
	"context"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"roost/session/board"
	"roost/session/store"
	"roost/session/wire"
	"roost/signals"
)

// latestRow is Show for a session that acts. It may do so before its first row is stored,
// and its stint must be its host's.
func latestRow(ctx context.Context, home store.Home, name string) (store.Row, error) {
	if id, ok := store.IDOf(name); ok && id == name {
		if c, row, err := Connect(ctx, home.Session(id)); err == nil {
			c.Close()
			return row, nil
		}
	}
	return Show{name}.run(ctx, home)
}

// Peers returns the rows of the others in a session's group.
type Peers struct{ Session string }

func (a Peers) run(ctx context.Context, home store.Home) ([]store.Row, error) {
	_, rows, err := storedPeers(ctx, home, a.Session)
	return currentRows(ctx, home, rows), err
}

func storedPeers(ctx context.Context, home store.Home, name string) (self store.Row, peers []store.Row, err error) {
	if self, err = latestRow(ctx, home, name); err != nil || self.Group == "" {
		return self, nil, err
	}
	peers, err = storedRows(home)
	return self, slices.DeleteFunc(peers, func(r store.Row) bool { return r.Group != self.Group || r.ID == self.ID }), err
}

// Peer returns the row of another in a session's group, by its id or its exact name.
// It is all that an agent can reach.
type Peer struct{ Session, Peer string }

func (a Peer) run(ctx context.Context, home store.Home) (store.Row, error) {
	_, peer, err := a.find(ctx, home)
	return peer, err
}

func (a Peer) find(ctx context.Context, home store.Home) (self, peer store.Row, err error) {
	self, peers, err := storedPeers(ctx, home, a.Session)
	if err != nil {
		return self, peer, err
	}
	i := slices.IndexFunc(peers, func(r store.Row) bool { return r.ID == a.Peer })
	if i < 0 { // names are unique in a group
		i = slices.IndexFunc(peers, func(r store.Row) bool { return r.Name == a.Peer || r.Group+"/"+r.Name == a.Peer })
	}
	if i < 0 {
		return self, peer, board.Refuse(board.NotFound, "no other session in your group is named %.80q\nhint: list your peers", a.Peer)
	}
	return self, current(ctx, home.Session(peers[i].ID), peers[i]), nil
}

// Message gives another in a session's group a turn, after its current one, that is marked as
// coming from an agent. It never answers a question or a dialog, and starts nothing.
type Message struct{ Session, To, Text string }

// Messaged is what became of a Message.
type Messaged struct {
	Outcome  string `json:"outcome"`
	ID       string `json:"id"`
	Name     string `json:"name"`
	Relation string `json:"relation"`
	Dialog   bool   `json:"dialog,omitempty"` // the peer waits for the user
}

// The outcomes of a Message. One for a session that has ended waits for its resume.
const (
	outcomeDelivered  = "delivered"
	outcomeQueued     = "queued"
	outcomeStopped    = "stopped"
	outcomeNotRunning = "not running"
	outcomeDuplicate  = "duplicate"
)

func (a Message) run(ctx context.Context, home store.Home) (Messaged, error) {
	if n := utf8.RuneCountInString(a.Text); n > board.MaxMessage {
		return Messaged{}, board.Refuse(board.TooLong, "the message has %d characters, and the limit is %d\nhint: put it in a file, and send the path", n, board.MaxMessage)
	}
	text, _ := board.Clean("message", a.Text, board.MaxMessage)
	if text == "" || a.To == "" {
		return Messaged{}, board.Refuse(board.BadRequest, "a message needs a recipient and a text")
	}
	self, peer, err := Peer{a.Session, a.To}.find(ctx, home)
	if err != nil {
		return Messaged{}, err
	}
	result := Messaged{ID: peer.ID, Name: peer.Name, Relation: board.Sibling, Dialog: peer.Dialog != ""}
	err = board.Of(home, self.Group).Pass(self.ID, peer.ID, text, func() (err error) {
		result.Outcome, err = post(ctx, home.Session(peer.ID), agentMessage(self, text))
		return err
	})
	if errors.Is(err, board.ErrDuplicate) {
		result.Outcome, err = outcomeDuplicate, nil
	}
	return result, err
}

// agentMessage returns text as a turn that is marked as a session's.
func agentMessage(sender store.Row, text string) store.Reply {
	from := store.Peer{Kind: "message", From: sender.Name, Relation: board.Sibling}
	return store.Reply{Text: board.Envelope(from, sender.ID, text), Peer: &from}
}

// postTime bounds the wait for a host, which the rest of the group's messages wait behind.
const postTime = 10 * time.Second

// post stores a peer's item in a session's queue, and returns the outcome.
func post(ctx context.Context, s store.Session, item store.Reply) (outcome string, err error) {
	ctx, cancel := context.WithTimeout(ctx, postTime)
	defer cancel()
	row, err := latestRow(ctx, s.Home, s.ID)
	if err != nil {
		return "", err
	}
	// A shell would run the text.
	if record, _ := s.Record(); row.Profile == "" || row.Profile == "shell" || record.Profile.Extends == "shell" || row.NoMessages {
		return "", board.Refuse(board.Unsupported, "%s takes no messages from agents", row.Name)
	}
	item.AfterTurn = true
	response, err := askOr(ctx, s, wire.Request{Op: wire.OpPost, Reply: &item}, func(l *store.Ledger) (wire.Response, error) {
		if outcome = outcomeNotRunning; l.Row.State == signals.Stopped {
			outcome = outcomeStopped
		}
		q, err := l.Queue.Add(item)
		if err == nil {
			err = l.SetQueue(q)
		}
		if err != nil {
			return wire.Response{}, err
		}
		return wire.Response{}, l.SaveRow(l.Row.Ended(l.Row.State))
	})
	switch {
	case err != nil && err.Error() == store.ErrPeersFull.Error(): // a host's errors arrive as text
		return "", board.Refuse(board.Full, "%s has too many unread messages: %v", row.Name, err)
	case err != nil || outcome != "":
		return outcome, err
	case response.Held != "":
		return outcomeQueued, nil
	}
	return outcomeDelivered, nil
}
