package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"roost/config"
	"roost/session/store"
)

func importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE", Args: cobra.ExactArgs(1), Short: "Print a nid YAML file's agents as roost profiles",
		Long: "Print the agents of a nid YAML file as a roost.json, and name on standard error whatever could not be\n" +
			"carried over. No file is changed: copy the profiles into your settings.",
		RunE: action(func(_ context.Context, _ store.Home, args []string) error {
			settings, problems, err := config.ImportNid(args[0])
			for _, p := range problems {
				warn(p.String())
			}
			if err == nil {
				_, err = os.Stdout.Write(settings)
			}
			return err
		}),
	}
}
