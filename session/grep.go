package session

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"roost/session/store"
)

// Grep searches the screen and history of sessions, the newest first. A line that wrapped counts as one.
type Grep struct {
	Pattern    string // a regular expression, in Go's syntax
	IgnoreCase bool
	Sessions   []string // empty for all
	Limit      int      // on matches; 0 is none
}

// A Match is a line that Grep found.
type Match struct {
	Session string `json:"id" far:"session"`
	Name    string `json:"name" far:"session"`
	Number  int    `json:"number"` // from 1, in Screen's history
	Line    string `json:"line"`
}

const (
	grepBatch = 8               // sessions searched at once
	grepTime  = 5 * time.Second // for one host to answer
)

// run returns what it found even if some session could not be read.
func (a Grep) run(ctx context.Context, home store.Home) ([]Match, error) {
	pattern, err := regexp.Compile(a.Pattern)
	if err == nil && a.IgnoreCase {
		pattern, err = regexp.Compile("(?i)" + a.Pattern)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nhint: a backslash makes a character such as ( plain", err)
	}
	rows, err := a.rows(ctx, home)
	if err != nil {
		return nil, err
	}
	matches := []Match{}
	for batch := range slices.Chunk(rows, grepBatch) {
		found := make([][]Match, len(batch))
		var searching errgroup.Group
		for i, row := range batch {
			searching.Go(func() (err error) {
				found[i], err = grepSession(ctx, home, row, pattern)
				return err
			})
		}
		err = errors.Join(err, searching.Wait())
		if matches = append(matches, slices.Concat(found...)...); a.Limit > 0 && len(matches) >= a.Limit {
			return matches[:a.Limit], err
		}
	}
	return matches, err
}

func (a Grep) rows(ctx context.Context, home store.Home) (rows []store.Row, err error) {
	if len(a.Sessions) == 0 {
		rows, err = storedRows(home)
		slices.Reverse(rows)
	}
	for _, name := range a.Sessions {
		row, err := Show{name}.run(ctx, home)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, err
}

func grepSession(ctx context.Context, home store.Home, row store.Row, pattern *regexp.Regexp) (matches []Match, err error) {
	ctx, cancel := context.WithTimeout(ctx, grepTime)
	defer cancel()
	text, err := Screen{Session: row.ID, History: true}.run(ctx, home)
	if err != nil && !errors.Is(err, ErrUnknown) {
		return nil, fmt.Errorf("cannot search %s: %w", row.Name, err)
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSuffix(line, "\n"); pattern.MatchString(line) {
			matches = append(matches, Match{row.ID, row.Name, number, strings.Clone(line)})
		}
	}
	return matches, nil
}
