package cli

import (
	"context"
	"os"

	"roost/session/store"
	"roost/ui"
)

func openList(ctx context.Context, home store.Home, _ []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	return ui.Run(ctx, home, dir)
}
