package cast

import (
	"errors"
	"io"
	"strconv"
	"time"

	"roost/screen"
	"roost/session/observe"
)

// A Change is a status and the time at which it began.
type Change struct {
	Time time.Duration
	observe.Status
}

// Replay runs a recording through a screen and an observer as a live host
// would, on the recording's clock, and calls changed each time the status
// changes. It ends once the last event has been read and believed.
func Replay(r *Reader, o observe.Options, changed func(Change)) error {
	start := time.Unix(0, 0)
	s := screen.New(r.Header.Width, r.Header.Height, 0)
	observer := observe.New(s, o, start)
	var last observe.Status
	var due time.Time
	var end time.Duration
	read := func(now time.Time) {
		var status observe.Status
		if status, due = observer.Read(now); !status.Same(last) {
			last = status
			changed(Change{now.Sub(start), status})
		}
	}
	runUntil := func(now time.Time) {
		for !due.IsZero() && !due.After(now) {
			read(due)
		}
	}
	read(start)
	for {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			runUntil(start.Add(end + observe.ConfirmTime))
			return nil
		} else if err != nil {
			return err
		}
		end = e.Time
		now := start.Add(end)
		runUntil(now)
		apply(e, now, s, observer)
		read(now)
	}
}

// apply relies on Next having checked e's data.
func apply(e Event, now time.Time, s *screen.Screen, observer *observe.Observer) {
	switch e.Code {
	case Output:
		_, _ = s.Write([]byte(e.Data))
		s.TakeAnswers()
		observer.Output()
	case Input:
		observer.Input(now, []byte(e.Data))
	case Resize:
		cols, rows, _ := e.Size()
		s.Resize(cols, rows)
		observer.Resized(now)
	case Exit:
		code, _ := strconv.Atoi(e.Data)
		observer.Exited(now, code, false)
	}
}
