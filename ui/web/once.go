package web

import (
	"net/http"
	"sync"
)

const keptOutcomes = 256

// outcomes remembers the latest requests that had an Idempotency-Key. A browser sends a request
// again by itself when a kept-alive connection breaks, and a reply must not be typed twice for that.
type outcomes struct {
	mu    sync.Mutex
	byKey map[string]func() outcome
	order [keptOutcomes]string
	next  int
}

func newOutcomes() *outcomes { return &outcomes{byKey: map[string]func() outcome{}} }

// once returns run's outcome, or that of the request that r repeats, waiting for it if need be.
func (o *outcomes) once(r *http.Request, run func() outcome) outcome {
	key := r.Header.Get("Idempotency-Key")
	if key == "" || r.Method == http.MethodGet {
		return run()
	}
	key = r.Method + " " + r.URL.Path + " " + key
	o.mu.Lock()
	first, repeated := o.byKey[key]
	if !repeated {
		first = sync.OnceValue(run)
		delete(o.byKey, o.order[o.next])
		o.byKey[key], o.order[o.next], o.next = first, key, (o.next+1)%keptOutcomes
	}
	o.mu.Unlock()
	got := first()
	if got.status == http.StatusBadRequest { // nothing was done: its body may have been cut short
		o.mu.Lock()
		delete(o.byKey, key)
		o.mu.Unlock()
	}
	return got
}
