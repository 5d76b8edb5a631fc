package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"roost/session/store"
)

// List returns every session's row, oldest first.
type List struct{}

func (List) run(ctx context.Context, home store.Home) ([]store.Row, error) {
	rows, err := storedRows(home)
	return currentRows(ctx, home, rows), err
}

// currentRows brings stored rows up to date.
func currentRows(ctx context.Context, home store.Home, rows []store.Row) []store.Row {
	// Together, so that hosts that hang cost one wait and not one each.
	var asking sync.WaitGroup
	for i, row := range rows {
		if row.Alive {
			asking.Go(func() { rows[i] = current(ctx, home.Session(row.ID), row) })
		}
	}
	asking.Wait()
	return rows
}

// Show returns one session's row.
type Show struct{ Session string }

func (a Show) run(ctx context.Context, home store.Home) (store.Row, error) {
	s, err := Resolve(home, a.Session)
	if err != nil {
		return store.Row{}, err
	}
	row, ok := storedRow(s)
	if !ok {
		return row, unknown(a.Session)
	}
	return current(ctx, s, row), nil
}

// Members returns the row of the session with that name, or else the rows of the group with it.
type Members struct{ Session string }

func (a Members) run(ctx context.Context, home store.Home) ([]store.Row, error) {
	row, err := Show(a).run(ctx, home)
	// A group's name beats the start of an id.
	if err == nil && (row.ID == a.Session || row.Name == a.Session && row.Group != a.Session) {
		return []store.Row{row}, nil
	}
	rows, _ := storedRows(home)
	if rows = slices.DeleteFunc(rows, func(r store.Row) bool { return r.Group == "" || r.Group != a.Session }); len(rows) > 0 {
		return currentRows(ctx, home, rows), nil
	}
	return []store.Row{row}, err
}

// listTime is how long a listing waits for a host before it shows the stored row.
const listTime = time.Second

// current returns the row of a session whose stored row is given.
func current(ctx context.Context, s store.Session, stored store.Row) store.Row {
	if stored.Exact && stored.Alive {
		return stored
	}
	row, err := greeting(ctx, s)
	switch {
	case err == nil:
		return row
	case !errors.Is(err, ErrNoHost):
		stored.Problem = "its host does not answer"
		return stored
	}
	return withoutHost(s, stored)
}

// greeting returns the row as its host has it.
func greeting(ctx context.Context, s store.Session) (store.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	c, row, err := Connect(ctx, s)
	if err == nil {
		c.Close()
	}
	return row, err
}

// withoutHost returns the row of a session whose host could not be reached.
func withoutHost(s store.Session, stored store.Row) store.Row {
	if !stored.Alive {
		return stored
	}
	row, err := s.RowOrLost()
	if err != nil {
		return stored.Lost()
	}
	return row
}

// storedRows reads the rows on disk, oldest first.
func storedRows(home store.Home) ([]store.Row, error) {
	rows, err := readEach(home, storedRow)
	slices.SortFunc(rows, byAge)
	return rows, err
}

// storedTitles is storedRows for whoever needs only names. Agents rename their own sessions and files
// get damaged, so the rows themselves are read, and not an index that could disagree with them.
func storedTitles(home store.Home) ([]store.Title, error) {
	return readEach(home, func(s store.Session) (store.Title, bool) {
		if title, ok := s.Title(); ok {
			return title, true
		}
		row, ok := storedRow(s)
		return row.Title(), ok
	})
}

// readEach returns what read finds of each session, in the order of their ids.
func readEach[T any](home store.Home, read func(store.Session) (T, bool)) ([]T, error) {
	ids, err := home.IDs()
	values, found := make([]T, len(ids)), make([]bool, len(ids))
	var readers sync.WaitGroup
	for first, step := 0, min(4, len(ids)/64+1); first < step; first++ {
		readers.Go(func() {
			for i := first; i < len(ids); i += step {
				values[i], found[i] = read(home.Session(ids[i]))
			}
		})
	}
	readers.Wait()
	kept := values[:0]
	for i := range values {
		if found[i] {
			kept = append(kept, values[i])
		}
	}
	return kept, err
}

// storedRow returns a session's row on disk. One that is being made or deleted has none.
func storedRow(s store.Session) (store.Row, bool) {
	row, err := s.Row()
	if errors.Is(err, fs.ErrNotExist) {
		return store.Row{}, false
	}
	if row.Problem == store.DamagedRow && s.Locked() {
		if !s.HasRow() { // a host greets only once it has stored one, which was then removed
			row, err = greeting(context.Background(), s)
			return row, err == nil
		}
		row.Alive = true // its host knows better
	}
	switch {
	case row.Alive || row.Problem != "":
	case s.RecordCutShort():
		row.Problem = "its record is damaged; a resume goes by this row"
	case row.Queued+row.Unconfirmed > 0 && s.QueueCutShort():
		row.Problem = "its queued replies are damaged"
	}
	return row, true
}

func byAge(a, b store.Row) int {
	if c := a.CreatedAt.Compare(b.CreatedAt); c != 0 {
		return c
	}
	return strings.Compare(a.ID, b.ID)
}

// Resolve finds the session that an id, a unique prefix of one, or a name stands for.
func Resolve(home store.Home, name string) (store.Session, error) {
	if id, ok := store.IDOf(name); ok && id == name && home.Session(id).HasRow() {
		return home.Session(id), nil
	}
	titles, err := storedTitles(home)
	if err != nil {
		return store.Session{}, err
	}
	for _, matches := range []func(store.Title) bool{
		func(t store.Title) bool { return t.Name == name && t.Group == "" || t.Group+"/"+t.Name == name },
		func(t store.Title) bool { return t.Name == name },
		func(t store.Title) bool { return name != "" && strings.HasPrefix(t.ID, name) },
		func(t store.Title) bool { return strings.EqualFold(t.Name, name) },
	} {
		var ids []string
		for _, title := range titles {
			if matches(title) {
				ids = append(ids, title.ID)
			}
		}
		if len(ids) == 1 {
			return home.Session(ids[0]), nil
		} else if len(ids) > 1 {
			return store.Session{}, fmt.Errorf("%q could be any of %d sessions\nhint: use an id: %s", name, len(ids), strings.Join(ids[:min(len(ids), 8)], " "))
		}
	}
	return store.Session{}, unknown(name)
}

// ErrUnknown means that no session goes by the name given.
var ErrUnknown = errors.New("no session named")

func unknown(name string) error {
	return fmt.Errorf("%w %q\nhint: see them all with: roost ls", ErrUnknown, name)
}
