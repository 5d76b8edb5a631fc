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
	*base
	running bool
	again   bool // the agent came to rest during the count that runs
	pause   time.Duration
	next    time.Time // before this, a change of text starts no count
}

// counted reports whether the session's changes are its own enough to count. In a shared checkout
// a job's are not, and a home directory that is a repository is too much to search unasked.
func (c *counter) counted() bool {
	in := c.Record.Checkout
	return in.Made() || in.Root != "" && !c.Record.Job() && in.Root != agent.Getenv(c.spec.Env, "HOME")
}

// follow acts on a change of the row from old.
func (c *counter) follow(old store.Row, l *life) {
	switch row := c.Row; {
	case !c.counted() || !row.Alive || l.setup:
	case old.State == signals.Working && row.State != signals.Working && row.State != signals.Ready:
		c.again, c.pause = true, 0
		c.startCount()
	case row.State == signals.Working && old.State != signals.Working:
		c.next = time.Now().Add(firstPause)
	case row.State == signals.Working && row.Text != old.Text && c.Record.Checkout.Made() && time.Since(l.started) > firstPause && time.Now().After(c.next):
		c.startCount()
	}
}

func (c *counter) startCount() {
	if c.running {
		return
	}
	c.running, c.again = true, false
	checkout, env, start := c.Record.Checkout, c.spec.Allowed(), time.Now()
	c.errands.Go(func() {
		n, err := checkout.Count(c.ended, env)
		branch := checkout.Branch()
		c.do(func() {
			if c.pause = min(2*c.pause, longestPause); n != c.Row.Count || c.pause == 0 {
				c.pause = firstPause
			}
			c.running, c.next = false, time.Now().Add(max(c.pause, 20*time.Since(start)))
			if err == nil {
				c.Row.Count, c.Row.Branch = n, signals.Inert(branch, store.MaxBranch)
			}
			if c.again {
				c.startCount()
			}
		})
	})
}

// countLast counts what the agent did since it was last at rest, before the row is stored for good.
func (c *counter) countLast(why ending) {
	// A stop waits for git only when it cuts short the work in a worktree.
	atWork := c.Record.Checkout.Made() && (c.Row.State == signals.Working || c.running)
	if !c.counted() || why == shutdown || why != notEnding && !atWork {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastCountTime)
	defer cancel()
	if n, err := c.Record.Checkout.Count(ctx, c.spec.Allowed()); err == nil {
		c.Row.Count, c.Row.Branch = n, signals.Inert(c.Record.Checkout.Branch(), store.MaxBranch)
	}
}
