package console

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"roost/screen"
	"roost/session/cast"
	"roost/session/wire"
)

const (
	reelSize  = 128 << 10
	eventSize = 32 // what an event costs beside its data
)

// A tape keeps the last minutes in memory, for a bug report: two reels, each of which
// starts with a paint. What a person typed is kept only as "a key", Enter or an interrupt.
type tape struct {
	older, newer reel
	paused       bool // by a flood, which would pay for a paint many times a second
	missed       int  // bytes since the last look, while paused
}

type reel struct {
	start  time.Time
	size   wire.Size
	data   []byte
	events []event
}

type event struct {
	at   time.Duration
	end  int // in data
	code cast.Code
}

func (t *tape) restart(now time.Time, s *screen.Screen) {
	t.older, t.paused = reel{}, false
	t.newer = newReel(now, s, t.newer)
}

func newReel(now time.Time, s *screen.Screen, spent reel) reel {
	r := reel{start: now, data: spent.data[:0], events: spent.events[:0]}
	r.size.Cols, r.size.Rows = s.Size()
	r.add(now, cast.Output, append(s.Paint(0), s.Pending()...))
	return r
}

func (r *reel) add(now time.Time, code cast.Code, data []byte) {
	r.data = append(roomFor(r.data, len(data), reelSize), data...)
	r.events = append(r.events, event{now.Sub(r.start), len(r.data), code})
}

func (r *reel) full() bool { return len(r.data)+eventSize*len(r.events) >= reelSize }

// output takes what the screen has just been given.
func (t *tape) output(now time.Time, p []byte, s *screen.Screen) {
	if t.paused {
		t.missed += len(p)
		return
	}
	t.newer.add(now, cast.Output, p)
	switch {
	case !t.newer.full():
	case now.Sub(t.newer.start) < lookTime/4:
		t.older, t.paused = reel{}, true
	default:
		t.older, t.newer = t.newer, newReel(now, s, t.older)
	}
}

// look resumes once a flood has passed, and reports whether the tape is still paused.
func (t *tape) look(now time.Time, s *screen.Screen) bool {
	if t.missed < reelSize {
		t.resume(now, s)
	}
	t.missed = 0
	return t.paused
}

func (t *tape) resume(now time.Time, s *screen.Screen) {
	if t.paused {
		t.restart(now, s)
	}
}

func (t *tape) input(now time.Time, p []byte) {
	if t.paused || t.newer.full() {
		return
	}
	switch {
	case len(p) == 1 && p[0] < ' ', string(p) == "\x1b[I", string(p) == "\x1b[O": // a control key, or focus
	case p[len(p)-1] == '\r':
		p = []byte(".\r")
	default:
		p = []byte(".")
	}
	t.newer.add(now, cast.Input, p)
}

func (t *tape) resized(now time.Time, size wire.Size) {
	if !t.paused && !t.newer.full() {
		t.newer.add(now, cast.Resize, fmt.Appendf(nil, "%dx%d", size.Cols, size.Rows))
	}
}

// Recording returns the last minutes as an asciicast.
func (c *Console) Recording() (text string, err error) {
	c.With(func(s *screen.Screen) {
		now := time.Now()
		c.tape.resume(now, s)
		text, err = c.tape.cast(now)
	})
	return text, err
}

// Still returns an asciicast that shows only s.
func Still(s *screen.Screen) (string, error) {
	var t tape
	t.restart(time.Now(), s)
	return t.cast(t.newer.start)
}

func (t *tape) cast(now time.Time) (string, error) {
	reels := slices.DeleteFunc([]reel{t.older, t.newer}, func(r reel) bool { return len(r.events) == 0 })
	first := reels[0]
	var out bytes.Buffer
	w, err := cast.NewWriter(&out, cast.Header{Width: first.size.Cols, Height: first.size.Rows, Timestamp: first.start.Unix()})
	if err != nil {
		return "", err
	}
	for i, r := range reels {
		from := 0
		for k, e := range r.events {
			if i == 0 || k > 0 { // the later reel's paint shows nothing new
				err = w.Write(cast.Event{Time: r.start.Sub(first.start) + e.at, Code: e.code, Data: string(r.data[from:e.end])})
			}
			if from = e.end; err != nil {
				return "", err
			}
		}
	}
	// A replay ends at the last event, and the stillness since then decides the state.
	err = w.Write(cast.Event{Time: now.Sub(first.start), Code: cast.Output})
	return out.String(), err
}
