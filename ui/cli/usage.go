package cli

import (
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
	}
	cmd.RunE = action(listAll(cmd, func(rows []store.Row) error {
		if asJSON {
			return printJSON(session.UsageOf(rows))
		}
		return printTable(session.UsageOf(rows).Table())
	}))
	listHosts(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the totals as JSON")
	return cmd
}
