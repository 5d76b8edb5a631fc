package session

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"roost/session/remote"
	"roost/session/store"
)

const watchVerb = "watch"

// An Overview is a Watcher of this machine and all its Hosts. It never waits for one of those:
// their rows join when they come, and stay, marked as unreachable, while the machine is down.
type Overview struct {
	*Watcher

	farMu    sync.Mutex
	machines []Machine
	farRows  map[string]store.Row
}

// WatchAll returns an overview that has this machine's stored rows already, and runs until ctx ends.
func WatchAll(ctx context.Context, home store.Home) (*Overview, error) {
	w, err := Watch(ctx, home)
	if err != nil {
		return nil, err
	}
	o := &Overview{Watcher: w, farRows: map[string]store.Row{}}
	for _, host := range Hosts(ctx) {
		o.machines = append(o.machines, Machine{Name: host})
	}
	for i, m := range o.Machines() {
		go o.followMachine(i, m.Name)
	}
	return o, nil
}

// Rows returns every machine's rows, oldest first.
func (o *Overview) Rows() []store.Row {
	rows := o.Watcher.Rows()
	o.farMu.Lock()
	defer o.farMu.Unlock()
	if len(o.farRows) > 0 {
		rows = slices.AppendSeq(rows, maps.Values(o.farRows))
		slices.SortFunc(rows, byAge)
	}
	return rows
}

// Machines returns how the other machines stand. Changed signals news of them too.
func (o *Overview) Machines() []Machine {
	o.farMu.Lock()
	defer o.farMu.Unlock()
	return slices.Clone(o.machines)
}

func (o *Overview) followMachine(i int, host string) {
	for backoff := (remote.Backoff{}); ; {
		began := time.Now()
		err := subscribe(o.ctx, host, watchVerb, Done{}, func(news RowNews) error {
			o.takeNews(i, news)
			return nil
		})
		if time.Since(began) > retryTime {
			backoff = remote.Backoff{}
		}
		if err == nil || errors.Is(err, remote.ErrDropped) {
			err = &remote.Unreachable{Host: host, Why: remote.ErrDropped.Error(), Hint: "roost keeps trying"}
		}
		if o.lose(i, err); !backoff.Wait(o.ctx, err) {
			return
		}
	}
}

func (o *Overview) takeNews(i int, news RowNews) {
	defer o.signal()
	o.farMu.Lock()
	defer o.farMu.Unlock()
	if m := &o.machines[i]; !m.Up {
		*m = machine(m.Name, nil)
		maps.DeleteFunc(o.farRows, func(_ string, row store.Row) bool { return row.Host == m.Name })
	}
	for _, row := range news.Rows {
		o.farRows[row.ID] = row
	}
	for _, id := range news.Removed {
		delete(o.farRows, id)
	}
}

func (o *Overview) lose(i int, err error) {
	defer o.signal()
	o.farMu.Lock()
	defer o.farMu.Unlock()
	m := &o.machines[i]
	*m = machine(m.Name, err)
	for id, row := range o.farRows {
		if row.Host == m.Name {
			row.Unreachable = true
			o.farRows[id] = row
		}
	}
}

// newsTime is the least time between two pieces of news.
const newsTime = 20 * time.Millisecond

// serveWatch sends this machine's rows, all of them first. It tidies as a list that was open here would.
func serveWatch(ctx context.Context, home store.Home, _ Done, s *remote.Stream) (Done, error) {
	open := s.UntilClosed(ctx)
	w, err := Watch(open, home)
	if err != nil {
		return Done{}, err
	}
	var tidying sync.WaitGroup
	defer tidying.Wait()
	sent, interrupted := SentRows{}, map[string]bool{}
	for first := true; ; first = false {
		news, tidy := sent.Update(w.Rows()), first
		if first || !news.Empty() {
			_ = remote.Emit(s, news) // the context hears of a dead link
		}
		for _, row := range news.Rows {
			tidy, interrupted[row.ID] = tidy || row.Interrupted && !interrupted[row.ID], row.Interrupted
		}
		if tidy {
			tidying.Go(func() { _, _ = Tidy{}.run(ctx, home) }) // a row that stays interrupted says so
		}
		time.Sleep(newsTime)
		select {
		case <-w.Changed():
		case <-open.Done():
			return Done{}, nil
		}
	}
}
