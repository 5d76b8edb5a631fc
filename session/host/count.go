package host

import (
	"context"
	"time"

	"roost/session/agent"
	"roost/session/store"
	"roost/signals"
)

const (
	// A working agent's changes are counted as its row's text changes, but with a pause after
	// each count. The pause doubles while they stay the same, and keeps git under a twentieth of the time.
	firstPause, longestPause = 3 * time.Second, 2 * time.Minute
	// lastCountTime is how long the end of a session waits for its last count.
	lastCountTime = 3 * time.Second
)

// A counter keeps the row's branch and its lines added and removed. It has no timer:
// only something that the agent does leads to a count.
type counter struct {
	running bool
	again   bool // the agent came to rest during the count that runs
	pause   time.Duration
	next    time.Time // before this, a change of text starts no count
}

// counted reports whether the session's changes are its own enough to count. In a shared checkout
// a job's are not, and a home directory that is a repository is too much to search unasked.
func (h *host) counted() bool {
	c := h.Record.Checkout
	return c.Made() || c.Root != "" && !h.Record.Job() && c.Root != agent.Getenv(h.spec.Env, "HOME")
}

// count acts on a change of the row from old.
func (h *host) count(old store.Row) {
	c, row := &h.counter, h.Row
	switch {
	case !h.counted() || !row.Alive || h.life.setup:
	case old.State == signals.Working && row.State != signals.Working && row.State != signals.Ready:
		c.again, c.pause = true, 0
		h.startCount()
	case row.State == signals.Working && old.State != signals.Working:
		c.next = time.Now().Add(firstPause)
	case row.State == signals.Working && row.Text != old.Text && h.Record.Checkout.Made() && time.Since(h.life.started) > firstPause && time.Now().After(c.next):
		h.startCount()
	}
}

func (h *host) startCount() {
	c := &h.counter
	if c.running {
		return
	}
	c.running, c.again = true, false
	checkout, env, start := h.Record.Checkout, h.spec.allowedEnv(), time.Now()
	h.clients.Go(func() {
		n, err := checkout.Count(h.ended, env)
		branch := checkout.Branch()
		h.do(func() {
			if c.pause = min(2*c.pause, longestPause); n != h.Row.Count || c.pause == 0 {
				c.pause = firstPause
			}
			c.running, c.next = false, time.Now().Add(max(c.pause, 20*time.Since(start)))
			if err == nil {
				h.Row.Count, h.Row.Branch = n, signals.Inert(branch, store.MaxBranch)
			}
			if c.again {
				h.startCount()
			}
		})
	})
}

// countLast counts what the agent did since it was last at rest, before the row is stored for good.
func (h *host) countLast() {
	// A stop waits for git only when it cuts short the work in a worktree.
	atWork := h.Record.Checkout.Made() && (h.Row.State == signals.Working || h.counter.running)
	if !h.counted() || h.life.ending == shutdown || h.life.ending != notEnding && !atWork {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastCountTime)
	defer cancel()
	if n, err := h.Record.Checkout.Count(ctx, h.spec.allowedEnv()); err == nil {
		h.Row.Count, h.Row.Branch = n, signals.Inert(h.Record.Checkout.Branch(), store.MaxBranch)
	}
}
