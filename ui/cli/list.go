package cli

import (
	"context"
	"errors"

	"roost/session/store"
	"roost/ui/attach"
)

func openList(ctx context.Context, _ store.Home, _ []string) error {
	if !attach.Possible() {
		return errors.New("the list needs a terminal\nhint: in a script, use: roost ls")
	}
	return lsCommand().ExecuteContext(ctx)
}
