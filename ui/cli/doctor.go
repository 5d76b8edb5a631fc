package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"roost/session/store"
	"roost/ui/doctor"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor", Args: cobra.NoArgs, Short: "Check the settings, the agents and the terminal, and say how to fix them",
		RunE: action(func(ctx context.Context, _ store.Home, _ []string) error {
			// The probes are away from the terminal, so Ctrl+C must end them through the context.
			ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
			defer stop()
			report := doctor.Examine(ctx, ".")
			if ctx.Err() != nil {
				return errors.New("interrupted")
			}
			if !asJSON {
				report.Print(os.Stdout)
			} else if err := printJSON(report); err != nil {
				return err
			}
			if report.Failed() {
				return errors.New("what is marked fail needs its fix")
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of sections, each with its findings")
	return cmd
}
