package web

import (
	"crypto/sha256"
	"net/http"
	"sync"
)

const keptOutcomes = 256

// outcomes remembers the latest requests that had an Idempotency-Key. A browser sends a request
// again by itself when a kept-alive connection breaks, and a reply must not be typed twice for that.
type outcomes struct {
	mu    sync.Mutex
	byKey map[requestKey]func() outcome
	order [keptOutcomes]requestKey
	next  int
}

// A requestKey has all of a request, so that another under the same header is not lost.
type requestKey struct {
	header, method, path string
	body                 [sha256.Size]byte
}

func newOutcomes() *outcomes { return &outcomes{byKey: map[requestKey]func() outcome{}} }

// once returns run's outcome, or that of the request that r repeats, waiting for it if need be.
func (o *outcomes) once(r request, run func() outcome) outcome {
	header := r.Header.Get("Idempotency-Key")
	if header == "" || r.Method == http.MethodGet {
		return run()
	}
	key := requestKey{header, r.Method, r.URL.Path, sha256.Sum256(r.body)}
	o.mu.Lock()
	first, repeated := o.byKey[key]
	if !repeated {
		first = sync.OnceValue(run)
		delete(o.byKey, o.order[o.next])
		o.byKey[key], o.order[o.next], o.next = first, key, (o.next+1)%keptOutcomes
	}
	o.mu.Unlock()
	return first()
}
