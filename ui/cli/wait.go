package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
	"roost/signals"
)

const (
	never = 100 * 365 * 24 * time.Hour
	// lookTime is allowed for the first look however short the time-out, so that 0s has an answer.
	lookTime = 2 * time.Second
)

func waitCommand() *cobra.Command {
	states := []string{"working", "needs-input", "ready", "done", "failed", "stopped", "native"}
	var wanted []string
	var timeout time.Duration
	cmd := &cobra.Command{
		Use: "wait S|GROUP", Short: "Block until a session stops working, and print its state",
		Long: "Block until a session stops working, or is in a state given, and print its state.\n" +
			"A reply that is about to be typed is waited for too. It exits 124 on a time-out.\n" +
			"A group is waited for until all of its sessions are so at once.",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSession,
	}
	cmd.RunE = action(func(ctx context.Context, home store.Home, args []string) error {
		wait := session.Wait{Session: args[0]}
		for _, state := range wanted {
			if !slices.Contains(states, state) {
				return misuse(fmt.Errorf("%q is not a state\nhint: choose among %v", state, states))
			}
			wait.For = append(wait.For, signals.State(state))
		}
		if timeout < 0 {
			return misuse(errors.New("--timeout is negative\nhint: 0s looks once, and with no --timeout there is no limit"))
		} else if !cmd.Flags().Changed("timeout") {
			timeout = never
		}
		rows, err := waitForAll(ctx, home, wait, timeout)
		if last := rows[len(rows)-1]; errors.Is(err, context.DeadlineExceeded) {
			name := cmp.Or(strings.TrimSuffix(labelOf(last, args[0]), ": "), args[0])
			return failure{fmt.Errorf("timed out after %v: %q is %s", timeout, name, cmp.Or(last.State, "out of reach")), exitTimeout}
		}
		for _, row := range rows {
			if row.State != "" {
				fmt.Println(labelOf(row, args[0]) + string(row.State))
			}
		}
		return err
	})
	cmd.Flags().StringSliceVar(&wanted, "for", nil, "the `states` to wait for, separated by commas")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 30s; 0s looks once (default: never)")
	_ = cmd.RegisterFlagCompletionFunc("for", cobra.FixedCompletions(states, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// waitForAll waits for a session or a group, and returns at least one row: last, that of any failure.
// Members wake one another, so a group is at rest only once a second look finds that none has stirred.
func waitForAll(ctx context.Context, home store.Home, wait session.Wait, timeout time.Duration) ([]store.Row, error) {
	looking, cancel := context.WithTimeout(ctx, max(timeout, lookTime))
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, timeout)
	defer cancel()
	rows, err := members(looking, home, wait.Session)
	if errors.Is(err, session.ErrUnknown) {
		return []store.Row{{}}, err
	} else if err != nil { // a machine that is out of reach is waited for too
		row, err := session.Do(ctx, home, wait)
		return []store.Row{row}, err
	}
	for looks, stirred := 0, true; stirred; looks++ {
		stirred = looks == 0
		for i, old := range rows {
			wait.Session = old.ID
			rows[i], err = session.Do(ctx, home, wait)
			if errors.Is(err, context.DeadlineExceeded) && rows[i].ID == "" { // before it heard anything newer
				if rows[i] = old; wait.Reached(old) {
					err = nil
				}
			}
			if err != nil || len(rows) == 1 {
				return rows[:i+1], err
			}
			stirred = stirred || !rows[i].ChangedAt.Equal(old.ChangedAt)
		}
	}
	return rows, nil
}
