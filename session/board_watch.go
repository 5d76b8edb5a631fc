package session

import (
	"context"
	"os"

	"roost/session/board"
	"roost/session/store"
)

// WatchBoard signals each change of a group's board, until ctx ends and the channel closes. Signals merge.
// A claim also lapses when its session ends, which only the rows tell. A group on another machine is host:G.
func WatchBoard(ctx context.Context, home store.Home, group string) (<-chan struct{}, error) {
	if host, there := locate(ctx, home, group); host != "" {
		return farBoard(ctx, host, there), nil
	}
	dir := board.Of(home, group).Dir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	files, err := watchFiles(dir)
	if err != nil {
		return nil, err
	}
	changed := make(chan struct{}, 1)
	go func() {
		defer close(changed)
		defer files.Close()
		for {
			if name, err := nextChange(ctx, files); ctx.Err() != nil {
				return
			} else if err == nil && name != board.FileName {
				continue
			}
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}()
	return changed, nil
}
