package session

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"roost/session/store"
	"roost/signals"
)

// Log copies a session's events and lines to w. With follow it goes on until the session ends, or ctx does.
func Log(ctx context.Context, home store.Home, name string, follow bool, w io.Writer) error {
	if host, there := locate(ctx, home, name); host != "" {
		return farLog(ctx, host, logArgs{Session: there, Follow: follow}, w)
	}
	s, err := Resolve(home, name)
	if err != nil {
		return err
	}
	log := s.Log().Reader()
	defer log.Close()
	if !follow {
		_, err := log.WriteTo(w)
		return err
	}
	files, err := watchFiles(s.Dir())
	if err != nil {
		return err
	}
	defer files.Close()
	ctx, ended := context.WithCancel(ctx)
	defer ended()
	go func() {
		defer ended()
		_, _ = Wait{s.ID, []signals.State{"ended"}}.run(ctx, home) // no such state, so it lasts until the end
	}()
	for {
		last := ctx.Err() != nil
		if _, err := log.WriteTo(w); err != nil || last {
			return err
		}
		_, _ = nextChange(ctx, files) // whatever it was, the log is read again
	}
}

// Events copies every session's events to w, in the order of their times. With follow it goes on until ctx ends.
func Events(ctx context.Context, home store.Home, follow bool, w io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watcher, err := Watch(ctx, home)
	if err != nil {
		return err
	}
	readers := map[string]*store.LogReader{}
	defer func() {
		for _, r := range readers {
			r.Close()
		}
	}()
	for {
		var lines []string
		for _, row := range watcher.Rows() {
			if readers[row.ID] == nil {
				readers[row.ID] = home.Session(row.ID).Events().Reader()
			}
			var text bytes.Buffer
			if _, err := readers[row.ID].WriteTo(&text); err != nil {
				return err
			}
			for line := range strings.Lines(text.String()) {
				when, event, _ := strings.Cut(line, " ")
				lines = append(lines, fmt.Sprintf("%s %s: %s", when, row.Name, event))
			}
		}
		slices.SortStableFunc(lines, func(a, b string) int {
			aTime, _, _ := strings.Cut(a, " ")
			bTime, _, _ := strings.Cut(b, " ")
			return strings.Compare(aTime, bTime)
		})
		if _, err := io.WriteString(w, strings.Join(lines, "")); err != nil || !follow {
			return err
		}
		select {
		case <-watcher.Changed():
		case <-ctx.Done():
			return nil
		}
	}
}
