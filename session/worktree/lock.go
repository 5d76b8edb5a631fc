package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lock waits for the right to change the repository's worktrees, which git cannot do for two at once.
func (c Checkout) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.Mkdir(filepath.Join(c.Common, "roost"), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("cannot write to the repository: %w", err)
	}
	return await(ctx, flock.New(filepath.Join(c.Common, "roost", "lock")))
}

// lockKept waits for the right to change what is kept of this worktree. If nothing is, there is no wait.
func (c Checkout) lockKept(ctx context.Context) (unlock func(), err error) {
	if unlock, err = await(ctx, flock.New(c.keptDir(), flock.SetFlag(os.O_RDONLY))); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return unlock, err
}

// lockBoth takes the worktree's lock first, so that waiting for it holds up no other.
func (c Checkout) lockBoth(ctx context.Context) (unlock func(), err error) {
	unlockKept, err := c.lockKept(ctx)
	if err != nil {
		return nil, err
	}
	unlockRepository, err := c.lock(ctx)
	if err != nil {
		unlockKept()
		return nil, err
	}
	return func() { unlockRepository(); unlockKept() }, nil
}

func await(ctx context.Context, lock *flock.Flock) (unlock func(), err error) {
	_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	return func() { lock.Close() }, err
}
