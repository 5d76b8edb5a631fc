package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"roost/screen"
	"roost/session/console"
	"roost/session/keys"
	"roost/session/outlet"
	"roost/session/store"
	"roost/session/wire"
)

// Input is a message from an attached terminal to the far roost.
type Input struct {
	Keys []byte     `json:"keys,omitempty"`
	Note *wire.Note `json:"note,omitempty"`
}

// Output is a value that the far roost sends to an attached terminal. The End's value is a wire.Left.
type Output []byte

// leaveKey is the one key that the far host takes for its own: one that no keyboard has.
// It tells a user who left, and so hands a takeover back, from a link that dropped.
const leaveKey, leaveBytes = "ctrl+alt+shift+⎋", "\x1b[9099;8u"

// maxPending is how many reads of the keyboard may wait for a stalled link.
const maxPending = 8192

// A standIn acts on this machine for a session's host on another. It reads roost's own keys here, and
// keeps a copy of what the terminal shows, so that it can let go and restore it with no help from the link.
type standIn struct {
	home   store.Home
	file   *os.File
	stream *Stream
	input  chan Input
	leave  context.CancelCauseFunc

	told   func(undo []byte)
	shown  bool
	unsent []byte // output that the mirror has, and the terminal was too slow to take

	mu     sync.Mutex
	mirror *screen.Screen
	serial uint64 // of the mirror's modes, when told was last called
}

// StandIn serves a client's attach request as a host would, from a stream that an attach request opened.
// told gets the bytes that would restore the terminal, whenever they change. end gives the error that the stream's End holds.
func StandIn(home store.Home, client *wire.Conn, s *Stream, told func(undo []byte), end func(Answer) error) (wire.Left, error) {
	defer told(nil)
	defer s.CloseWrite()
	request, err := wire.Receive[wire.Request](client)
	fd, ok := client.TakeFile()
	if err != nil || !ok || request.Attach == nil {
		return wire.Left{}, errors.New("no terminal came with the request")
	}
	file, err := outlet.Open(fd, "terminal")
	if err != nil {
		return wire.Left{}, err
	}
	defer file.Close()
	a := *request.Attach
	matcher, err := keys.NewMatcher(a.Bindings, wire.Literal)
	if err != nil {
		return wire.Left{}, err
	}
	typed := a.Typed
	a.Bindings, a.Typed, a.Modes = map[string][]string{wire.Detach: {leaveKey}}, nil, nil
	if err := Send(s, a); err != nil {
		return wire.Left{}, err
	}

	ctx, leave := context.WithCancelCause(context.Background())
	defer leave(nil)
	t := &standIn{home: home, file: file, stream: s, input: make(chan Input, maxPending), leave: leave, told: told}
	t.mirror = screen.New(cmp.Or(a.Cols, store.DefaultCols), cmp.Or(a.Rows, store.DefaultRows), 0)
	go t.sendInput(ctx)
	go t.takeNotes(client)
	listened := make(chan wire.Left)
	go func() { listened <- t.listen(ctx, matcher, typed, a.Probing) }()

	answer, err := s.Follow(context.Background(), t.show)
	leave(nil)
	left := <-listened
	if err == nil {
		err = end(answer)
	}
	if err == nil {
		var far wire.Left
		_ = json.Unmarshal(answer.Value, &far) // at worst a displaced panel just ends
		left.Action = cmp.Or(left.Action, far.Action)
		return left, nil
	}
	if left.Unsent = t.restore(); left.Action != "" || errors.Is(context.Cause(ctx), errLeft) {
		err = nil
	}
	return left, err
}

var errLeft = errors.New("the client left")

// queue never waits, since the detach key may come next.
func (t *standIn) queue(in Input) {
	select {
	case t.input <- in:
	default:
		t.leave(ErrDropped)
	}
}

// sendInput passes input on until it is time to leave, and then what is left of it.
func (t *standIn) sendInput(ctx context.Context) {
	defer t.stream.CloseWrite()
	context.AfterFunc(ctx, func() {
		_ = t.stream.conn.SetReadDeadline(time.Now().Add(lastWord))
		_ = t.file.SetWriteDeadline(time.Now().Add(lastWord))
		_ = t.file.SetReadDeadline(time.Unix(1, 0))
	})
	for ctx.Err() == nil || len(t.input) > 0 {
		select {
		case in := <-t.input:
			if Send(t.stream, in) != nil {
				return
			}
		case <-ctx.Done():
		}
	}
}

func (t *standIn) takeNotes(client *wire.Conn) {
	for {
		note, err := wire.Receive[wire.Note](client)
		if err != nil || note.Leave {
			t.leave(errLeft)
			return
		}
		if note.Size != nil && min(note.Size.Cols, note.Size.Rows) > 0 {
			t.mu.Lock()
			t.mirror.Resize(min(note.Size.Cols, store.MaxSide), min(note.Size.Rows, store.MaxSide))
			t.mu.Unlock()
		}
		t.queue(Input{Note: &note})
	}
}

// listen passes on the terminal's input, its answers too, until one of roost's own keys.
func (t *standIn) listen(ctx context.Context, m *keys.Matcher, typed []byte, probing bool) wire.Left {
	defer t.leave(errLeft)
	forward := func(p []byte) {
		if len(p) > 0 {
			t.queue(Input{Keys: slices.Clone(p)})
		}
	}
	var seen screen.Terminal
	left := console.ReadKeys(t.file, m, typed, func() bool { return ctx.Err() != nil }, forward, func(answer []byte) {
		if forward(answer); console.Learn(&seen, answer) && probing {
			probing = false
			_ = t.home.SaveTerminal(seen) // at worst agents are told the older colours
		}
	})
	if left.Probing = probing; left.Action != "" {
		forward([]byte(leaveBytes))
	}
	return left
}

func (t *standIn) show(value json.RawMessage) error {
	var out Output
	if err := json.Unmarshal(value, &out); err != nil {
		return fmt.Errorf("cannot read the session's output: %w", err)
	}
	t.reflect(out)
	n, err := t.file.Write(out)
	t.shown, t.unsent = true, out[n:]
	return err
}

// reflect comes before the terminal gets out, so that no mode is ever on that could not be undone.
func (t *standIn) reflect(out []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = t.mirror.Write(out)
	t.mirror.TakeAnswers()
	if serial := t.mirror.ModeSerial(); serial != t.serial {
		t.serial = serial
		t.told(t.undo())
	}
}

// undo clears the title too, for a terminal that has no stack of them to go back along.
func (t *standIn) undo() []byte { return append([]byte("\x18\x1b]2;\a"), t.mirror.Undo()...) }

// restore puts the terminal back as it was, and returns what it was too slow to take.
func (t *standIn) restore() (unsent []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.shown {
		return nil
	}
	last := slices.Concat(t.unsent, t.undo(), t.mirror.Park())
	n, _ := t.file.Write(last)
	return last[n:]
}
