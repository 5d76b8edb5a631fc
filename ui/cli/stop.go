package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"roost/session"
	"roost/session/store"
)

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use: "stop S|GROUP...", Short: "End sessions, and all that they started",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeSessions,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			rows, err := members(ctx, home, args...)
			return errors.Join(err, stopAll(ctx, home, rows))
		}),
	}
}

func resumeCommand() *cobra.Command {
	var interrupted bool
	cmd := &cobra.Command{
		Use: "resume S|GROUP... | --interrupted", Short: "Start ended sessions again",
		ValidArgsFunction: completeSessions,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			if interrupted == (len(args) > 0) {
				return misuse(errors.New("name sessions, or give --interrupted\nhint: see them all with: roost ls"))
			} else if interrupted {
				return resumeInterrupted(ctx, home)
			}
			return each(args, func(name string) error {
				return eachMember(ctx, home, name, func(row store.Row, label string) error {
					if label != "" && row.Alive { // a resume would end a takeover
						return nil
					}
					resumed, err := session.Do(ctx, home, session.Resume{Session: row.ID})
					warn(resumed.Notices...)
					return err
				})
			})
		}),
	}
	cmd.Flags().BoolVar(&interrupted, "interrupted", false, "all that were working when their host or machine went down")
	return cmd
}

func resumeInterrupted(ctx context.Context, home store.Home) error {
	result, err := session.Do(ctx, home, session.ResumeInterrupted{})
	for _, row := range result.Resumed {
		fmt.Println(row.ID)
	}
	if err == nil && len(result.Notices) > 0 {
		err = errors.New(strings.Join(result.Notices, "\n"))
	}
	return err
}

// each acts on several sessions at once. One's failure does not spare the rest.
func each[T any](names []T, act func(T) error) error {
	errs := make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(16)
	for i, name := range names {
		group.Go(func() error {
			errs[i] = act(name)
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(errs...))
}
