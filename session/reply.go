package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"roost/session/host"
	"roost/session/store"
	"roost/session/wire"
	"roost/signals"
)

// Send replies to a session, and resumes it if it has ended. It returns once the
// reply is submitted, or is stored and must wait.
type Send struct {
	Session, Text string
	AfterTurn     bool
	Clear         bool // empty the agent's input box first
}

// Sent is what became of a reply.
type Sent struct {
	Held    string   `json:"held"` // why it waits; empty once submitted
	Notices []string `json:"notices,omitempty"`
}

func (a Send) run(ctx context.Context, home store.Home) (Sent, error) {
	text, err := cleanReply(a.Text)
	if err != nil {
		return Sent{}, err
	}
	s, err := Resolve(home, a.Session)
	if err != nil {
		return Sent{}, err
	}
	return send(ctx, s, store.Reply{Text: text, AfterTurn: a.AfterTurn}, a.Clear)
}

func send(ctx context.Context, s store.Session, reply store.Reply, clearBox bool) (Sent, error) {
	for {
		var spec *host.Spec
		var notices []string
		response, err := askOr(ctx, s, wire.Request{Op: wire.OpSend, Reply: &reply, Clear: clearBox}, func(l *store.Ledger) (_ wire.Response, err error) {
			if l.Record.Job() {
				return wire.Response{}, fmt.Errorf("the job %q has ended, and a reply would run it again\nhint: if you mean to, use: roost resume %s", l.Row.Name, l.ID)
			}
			spec, notices, err = resumeSpec(ctx, l)
			return wire.Response{}, err
		})
		if err != nil || spec == nil {
			return Sent{Held: response.Held}, err
		}
		if spec.Record.Restarts = 0; spec.Record.Profile.Protocol && strings.HasPrefix(reply.Text, "/") {
			return command(ctx, *spec, reply, notices)
		}
		spec.Reply = &reply
		if _, err := host.Spawn(*spec); !errors.Is(err, host.ErrRunning) {
			return Sent{store.HeldStarting, notices}, err
		}
	}
}

// connectTime is how long a resumed agent may take to connect, while a command waits for it.
const connectTime = 15 * time.Second

// command gives a slash command to an ended agent that speaks the agent protocol. It acts now or never:
// in the queue, it could act at a time that nobody chose.
func command(ctx context.Context, spec host.Spec, reply store.Reply, notices []string) (Sent, error) {
	if reply.Text == "/stop" {
		return Sent{}, nil
	}
	if _, err := host.Spawn(spec); err != nil && !errors.Is(err, host.ErrRunning) {
		return Sent{Notices: notices}, err
	}
	s := spec.Home.Session(spec.Record.ID)
	starting, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	_ = stream(starting, s, wire.Request{Op: wire.OpWatch}, func(r wire.Response) bool { // the host refuses it otherwise
		return r.Row == nil || r.Row.Reason != signals.ReasonReport
	})
	response, err := ask(ctx, s, wire.Request{Op: wire.OpSend, Reply: &reply})
	if errors.Is(err, ErrNoHost) {
		err = errors.New("the agent ended before it had connected, so the command was not sent\nhint: see why with: roost log")
	}
	return Sent{response.Held, notices}, err
}

func cleanReply(text string) (string, error) {
	text, err := cleanText("reply", text)
	if err == nil && text == "" {
		err = errors.New("the reply is empty\nhint: to press Enter alone, use: roost keys")
	}
	return text, err
}

// cleanText removes what a terminal would act on, so that text stays text.
func cleanText(what, text string) (string, error) {
	if len(text) > store.MaxText {
		return "", fmt.Errorf("the %s is over the limit of 1 MiB\nhint: put it in a file, and tell the agent to read that", what)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text)
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)), nil
}

// Replies returns the replies that wait or are in doubt, oldest first.
type Replies struct{ Session string }

func (a Replies) run(ctx context.Context, home store.Home) ([]store.Reply, error) {
	s, err := Resolve(home, a.Session)
	if err != nil {
		return nil, err
	}
	response, err := askOr(ctx, s, wire.Request{Op: wire.OpReplies}, func(l *store.Ledger) (wire.Response, error) {
		return wire.Response{Replies: l.Queue.Replies}, nil
	})
	return append([]store.Reply{}, response.Replies...), err
}

// EditReply changes a reply's text. One that was in doubt waits to be typed again.
type EditReply struct {
	Session string
	Seq     int
	Text    string
}

func (a EditReply) run(ctx context.Context, home store.Home) (Done, error) {
	text, err := cleanReply(a.Text)
	if err == nil {
		_, err = edit(ctx, home, a.Session, store.Edit{Reply: &store.Reply{Seq: a.Seq, Text: text}})
	}
	return Done{}, err
}

// CancelReply drops a reply.
type CancelReply struct {
	Session string
	Seq     int
}

func (a CancelReply) run(ctx context.Context, home store.Home) (Done, error) {
	_, err := edit(ctx, home, a.Session, store.Edit{Reply: &store.Reply{Seq: a.Seq}})
	return Done{}, err
}

// ClearDraft empties the agent's input box, so that the replies that it holds up are typed.
type ClearDraft struct{ Session string }

func (a ClearDraft) run(ctx context.Context, home store.Home) (Done, error) {
	return askLive(ctx, home, a.Session, wire.Request{Op: wire.OpClear})
}
