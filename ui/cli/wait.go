package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
	"roost/signals"
)

func waitCommand() *cobra.Command {
	states := []string{"working", "needs-input", "ready", "done", "failed", "stopped", "native"}
	var wanted []string
	var timeout time.Duration
	cmd := &cobra.Command{
		Use: "wait S", Short: "Block until a session stops working, and print its state",
		Long: "Block until a session stops working, or is in a state given, and print its state.\n" +
			"A reply that is about to be typed is waited for too. It exits 124 on a time-out.",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			wait := session.Wait{Session: args[0]}
			for _, state := range wanted {
				if !slices.Contains(states, state) {
					return misuse(fmt.Errorf("%q is not a state\nhint: choose among %v", state, states))
				}
				wait.For = append(wait.For, signals.State(state))
			}
			if timeout != 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout)
				defer cancel()
			}
			row, err := session.Do(ctx, home, wait)
			if errors.Is(err, context.DeadlineExceeded) {
				return failure{fmt.Errorf("timed out after %v: %q is %s", timeout, args[0], cmp.Or(row.State, "out of reach")), exitTimeout}
			} else if row.State != "" {
				fmt.Println(row.State)
			}
			return err
		}),
	}
	cmd.Flags().StringSliceVar(&wanted, "for", nil, "the `states` to wait for, separated by commas")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 30s (default: never)")
	_ = cmd.RegisterFlagCompletionFunc("for", cobra.FixedCompletions(states, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}
