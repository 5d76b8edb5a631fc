package cli

import (
	"context"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
)

func usageCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "usage", Short: "Total tokens and cost, by session and by model", Args: cobra.NoArgs,
		Long: "Total tokens and cost, by session and by model, as driven agents report them. What is unknown is a dash,\n" +
			"and is in no total. A model with a ? is the configured one, which the agent has not confirmed.",
		RunE: action(func(ctx context.Context, home store.Home, _ []string) error {
			rows, err := session.Do(ctx, home, session.List{})
			if err != nil {
				return err
			} else if asJSON {
				return printJSON(session.UsageOf(rows))
			}
			return printTable(session.UsageOf(rows).Table())
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the totals as JSON")
	return cmd
}
