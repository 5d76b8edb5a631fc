package cli

import (
	"context"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
)

func pinCommand() *cobra.Command {
	return pinning("pin", "Keep sessions at the top of the list, and from being cleaned up", true)
}

func unpinCommand() *cobra.Command { return pinning("unpin", "Undo pin", false) }

func pinning(verb, short string, pinned bool) *cobra.Command {
	return &cobra.Command{
		Use: verb + " S...", Short: short,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeSessions,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			return each(args, func(name string) error {
				_, err := session.Do(ctx, home, session.Label{Session: name, Pinned: &pinned})
				return err
			})
		}),
	}
}

func renameCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rename S NAME", Short: "Give a session another name",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			_, err := session.Do(ctx, home, session.Label{Session: args[0], Name: &args[1]})
			return err
		}),
	}
}
