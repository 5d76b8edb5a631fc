package session

import (
	"bytes"
	"context"
	"errors"
	"io"

	"roost/session/proc"
	"roost/session/remote"
	"roost/session/store"
)

const (
	boardVerb   = "board"
	logVerb     = "log"
	previewVerb = "preview"
)

// resubscribe passes on a stream's values, and goes on once a link that dropped is back.
func resubscribe[A, V any](ctx context.Context, host, verb string, args A, take func(V)) {
	for backoff := (remote.Backoff{}); ; {
		err := subscribe(ctx, host, verb, args, func(value V) error {
			backoff = remote.Backoff{}
			take(value)
			return nil
		})
		if !remote.Down(err) || !backoff.Wait(ctx, err) {
			return
		}
	}
}

// farBoard is WatchBoard for another machine.
func farBoard(ctx context.Context, host, group string) <-chan struct{} {
	changed := make(chan struct{}, 1)
	go func() {
		defer close(changed)
		resubscribe(ctx, host, boardVerb, group, func(Done) {
			select {
			case changed <- struct{}{}:
			default:
			}
		})
	}()
	return changed
}

// serveBoard begins with a signal, for whatever changed while no one was listening.
func serveBoard(ctx context.Context, home store.Home, group string, s *remote.Stream) (Done, error) {
	changes, err := WatchBoard(s.UntilClosed(ctx), home, group)
	for open := err == nil; open; _, open = <-changes {
		_ = remote.Emit(s, Done{}) // the context hears of a dead link
	}
	return Done{}, err
}

type previewArgs struct {
	Session string
	Window  Window
}

func servePreview(ctx context.Context, home store.Home, args previewArgs, s *remote.Stream) (Done, error) {
	session, err := Resolve(home, args.Session)
	if err != nil {
		return Done{}, err
	}
	for frame := range Preview(s.UntilClosed(ctx), home, session.ID, args.Window) {
		_ = remote.Emit(s, frame) // the context hears of a dead link
	}
	return Done{}, nil
}

type logArgs struct {
	Session string
	Follow  bool
	Count   int       // how much of the log the asker has
	Seen    proc.Tail // and how that ends
}

// A logPart is a piece of a log, which begins At bytes into it.
type logPart struct {
	At    int
	Lines []byte
}

// farLog copies the log of a session on another machine. After a drop it goes on from where it was.
func farLog(ctx context.Context, host string, args logArgs, w io.Writer) error {
	patience := retryTime
	if args.Follow {
		patience = 0
	}
	err := remote.Persist(ctx, patience, func() error {
		return subscribe(ctx, host, logVerb, args, func(part logPart) error {
			args.Count = part.At + len(part.Lines)
			_, _ = args.Seen.Write(part.Lines)
			_, err := io.WriteString(w, remote.Plain(string(part.Lines)))
			return err
		})
	})
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

func serveLog(ctx context.Context, home store.Home, args logArgs, s *remote.Stream) (Done, error) {
	out := &logSender{stream: s}
	if args.Count > 0 {
		var now bytes.Buffer
		if err := Log(ctx, home, args.Session, false, &now); err != nil {
			return Done{}, err
		}
		// It is at Count, or earlier if the log's older half has been dropped since.
		if i := bytes.LastIndex(now.Bytes()[:min(now.Len(), args.Count)], args.Seen); i >= 0 {
			out.skip = i + len(args.Seen)
		}
	}
	return Done{}, Log(s.UntilClosed(ctx), home, args.Session, args.Follow, out)
}

// A logSender sends whole lines, so that no character is cut in two.
type logSender struct {
	stream   *remote.Stream
	skip, at int
	pending  []byte
}

func (l *logSender) Write(p []byte) (int, error) {
	skipped := min(l.skip, len(p))
	l.skip, l.at, l.pending = l.skip-skipped, l.at+skipped, append(l.pending, p[skipped:]...)
	end := bytes.LastIndexByte(l.pending, '\n') + 1
	if end == 0 {
		return len(p), nil
	}
	part := logPart{l.at, l.pending[:end]}
	l.at, l.pending = l.at+end, l.pending[end:]
	return len(p), remote.Emit(l.stream, part)
}
