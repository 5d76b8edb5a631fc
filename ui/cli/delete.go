package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
)

func rmCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rm S...", Short: "Stop sessions and delete them, with their worktrees",
		Long: "Stop sessions and delete them, with their worktrees. Until cleanupDays has passed, roost restore brings both back.",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeSessions,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			// Here too, for those who never open the list. What fails is tried again next time.
			_, _ = session.Do(ctx, home, session.PurgeOld{})
			return each(slices.Compact(slices.Sorted(slices.Values(args))), func(name string) error {
				removed, err := session.Do(ctx, home, session.Remove{Session: name})
				warn(removed.Notices...)
				return err
			})
		}),
	}
}

func restoreCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "restore [S...]", Short: "Bring back deleted sessions and their work, or list them",
		ValidArgsFunction: completeDeleted,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			if len(args) == 0 {
				return listDeleted(ctx, home, asJSON)
			}
			return each(args, func(name string) error {
				if name == "" {
					return errors.New("a session's name cannot be empty")
				}
				restored, err := session.Do(ctx, home, session.Restore{Session: name})
				if warn(restored.Notices...); err == nil {
					fmt.Println(restored.Row.ID)
				}
				return err
			})
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "list them as an array of rows")
	return cmd
}

func listDeleted(ctx context.Context, home store.Home, asJSON bool) error {
	rows, machines, err := session.DeletedAll(ctx, home)
	for _, m := range machines {
		if !m.Up {
			warn(m.Problem)
		}
	}
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(rows)
	case len(rows) == 0:
		warn("there is no deleted session")
		return nil
	}
	table := [][]string{{"ID", "NAME", "DELETED", "BRANCH", "LINES"}}
	for _, row := range rows {
		table = append(table, []string{row.ID, fullName(row), age(row.DeletedAt) + " ago", row.Branch, counts(row.Count)})
	}
	return printTable(table)
}

func purgeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "purge S...", Short: "Discard deleted sessions for good, unmerged work too",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeDeleted,
		RunE: action(func(ctx context.Context, home store.Home, args []string) (err error) {
			// In turn, so that the last of those that shared a worktree takes it along.
			for _, name := range args {
				_, purgeErr := session.Do(ctx, home, session.Purge{Session: name})
				err = errors.Join(err, purgeErr)
			}
			return err
		}),
	}
}

func completeDeleted(cmd *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	_ = action(func(ctx context.Context, home store.Home, _ []string) error {
		rows, err := session.Do(ctx, home, session.Deleted{})
		for _, row := range rows {
			ids = append(ids, cobra.CompletionWithDesc(row.ID, fullName(row)))
		}
		return err
	})(cmd, nil)
	return ids, cobra.ShellCompDirectiveNoFileComp
}
