package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"roost/config"
	"roost/session"
	"roost/session/store"
	"roost/ui/attach"
)

func attachCommand() *cobra.Command {
	var native, force bool
	cmd := &cobra.Command{
		Use:   "attach S",
		Short: "Use a session's terminal as your own",
		Long:  "Use a session's terminal as your own. Alt+← or Ctrl+] detaches; Alt+↑ and Alt+↓ hop between sessions.",
		Args:  cobra.ExactArgs(1), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			if native {
				return attachNative(ctx, home, session.TakeOver{Session: args[0], Force: force})
			} else if force {
				return misuse(errors.New("--force goes with --native"))
			}
			return attachTo(ctx, home, args[0], false)
		}),
	}
	cmd.Flags().BoolVar(&native, "native", false, "take a driven session over in the agent's own interface; leaving it hands back")
	cmd.Flags().BoolVar(&force, "force", false, "with --native, even in a turn or at a question")
	return cmd
}

func attachNative(ctx context.Context, home store.Home, a session.TakeOver) error {
	if !attach.Possible() {
		return attach.ErrNoTerminal
	}
	if _, err := session.Do(ctx, home, a); err != nil {
		return err
	}
	if err := attachTo(ctx, home, a.Session, false); err != nil {
		return err
	}
	row, err := session.Do(ctx, home, session.Show{Session: a.Session})
	if err == nil && row.Problem != "" {
		warn(row.Problem)
	}
	return err
}

// attachTo attaches to a session. One that is new may have ended already, and that is no error.
func attachTo(ctx context.Context, home store.Home, name string, isNew bool) error {
	row, err := session.Do(ctx, home, session.Show{Session: name})
	switch {
	case err != nil:
		return err
	case !row.Alive && !isNew:
		return session.Ended(name)
	}
	options := attach.Options{Start: row.ID, Probe: true}
	// Settings that cannot be read must not keep the user from a session.
	if settings, err := config.Load("/"); err == nil {
		options.Keys = settings.Keys
	} else {
		warn(err.Error())
	}
	result, err := attach.Run(ctx, home, options)
	if err != nil || !result.Ended {
		return err
	}
	if !result.Shown {
		err = printScreen(ctx, home, session.Screen{Session: result.Last, Styled: true})
	}
	row, showErr := session.Do(ctx, home, session.Show{Session: result.Last})
	if showErr == nil && !row.Alive {
		fmt.Printf("[%s: %s, %s]\n", row.Name, row.State, row.Evidence)
	}
	return err
}
