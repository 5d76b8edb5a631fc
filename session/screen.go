package session

import (
	"context"
	"errors"

	"roost/screen"
	"roost/session/console"
	"roost/session/store"
	"roost/session/wire"
)

// Screen returns a session's screen as lines of text, also once it has ended.
type Screen struct {
	Session string
	History bool // with all that has scrolled away, and soft wraps joined
	Styled  bool // with colours
}

func (a Screen) run(ctx context.Context, home store.Home) (string, error) {
	return read(ctx, home, a.Session, wire.Request{Op: wire.OpScreen, History: a.History, Styled: a.Styled}, func(s *screen.Screen) (string, error) {
		return console.Text(s, a.History, a.Styled), nil
	})
}

// Record returns a session's last minutes as an asciicast, or its last screen once it has ended.
type Record struct{ Session string }

func (a Record) run(ctx context.Context, home store.Home) (string, error) {
	return read(ctx, home, a.Session, wire.Request{Op: wire.OpRecord}, console.Still)
}

func read(ctx context.Context, home store.Home, name string, r wire.Request, saved func(*screen.Screen) (string, error)) (string, error) {
	s, err := Resolve(home, name)
	if err != nil {
		return "", err
	}
	response, err := ask(ctx, s, r)
	if !errors.Is(err, ErrNoHost) {
		return response.Text, err
	}
	last, err := lastScreen(s)
	if err != nil {
		return "", err
	}
	return saved(last)
}

// lastScreen returns the saved screen with all its history, or a blank one.
func lastScreen(s store.Session) (*screen.Screen, error) {
	const maxHistory = 1_000_000
	last, err := s.Screen(maxHistory)
	if last == nil {
		last = screen.New(store.DefaultCols, store.DefaultRows, 0)
	}
	return last, err
}

// A Window chooses lines of a screen: Rows of them, ending Back lines above the last one used.
type Window = wire.Window

// A Frame is the lines in a Window, which hold no sequence but SGR.
type Frame = wire.Frame

// Preview sends the lines in a window of the session with that id, and again whenever they
// change. The channel closes after the last screen of a session that has ended, or when ctx ends.
func Preview(ctx context.Context, home store.Home, id string, w Window) <-chan Frame {
	frames := make(chan Frame)
	show := func(f Frame) {
		select {
		case frames <- f:
		case <-ctx.Done():
		}
	}
	go func() {
		defer close(frames)
		if host, there := locate(ctx, home, id); host != "" {
			resubscribe(ctx, host, previewVerb, previewArgs{there, w}, show)
			return
		}
		s := home.Session(id)
		_ = stream(ctx, s, wire.Request{Op: wire.OpPreview, Window: w}, func(r wire.Response) bool {
			if r.Frame != nil {
				show(*r.Frame)
			}
			return true
		})
		if ctx.Err() == nil {
			last, _ := lastScreen(s)
			show(console.Frame(last, w))
		}
	}()
	return frames
}

// stream passes a host's responses to take, until that returns false or the host goes.
func stream(ctx context.Context, s store.Session, r wire.Request, take func(wire.Response) bool) error {
	c, _, err := Connect(ctx, s)
	if err != nil {
		return err
	}
	defer c.Close()
	for err = c.Ask(r); err == nil; {
		var response wire.Response
		if response, err = c.Next(); err == nil && !take(response) {
			break
		}
	}
	return err
}
