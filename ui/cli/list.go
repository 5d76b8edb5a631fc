package cli

import (
	"context"
	"fmt"
	"os"

	"roost/session/store"
	"roost/ui"
)

func openList(ctx context.Context, home store.Home, _ []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("the current directory is gone: %w\nhint: change to another", err)
	}
	return ui.Run(ctx, home, dir)
}
