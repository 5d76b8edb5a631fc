package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"roost/session/store"
	"roost/ui/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Take a tour with scripted agents; it leaves nothing behind",
		Args: cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ store.Home, _ []string) error { return demo.Run(ctx) }),
	}
}

func demoSweeperCommand() *cobra.Command {
	return &cobra.Command{
		Use: demo.SweeperVerb, Hidden: true, Args: cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ store.Home, _ []string) error {
			return demo.Sweep(context.WithoutCancel(ctx))
		}),
	}
}

// demoAgentCommand is what the demo profile runs.
func demoAgentCommand() *cobra.Command {
	var model string
	cmd := &cobra.Command{
		Use: "demo-agent [TASK]", Hidden: true,
		RunE: action(func(_ context.Context, _ store.Home, args []string) error {
			return demo.Agent(model, strings.Join(args, " "))
		}),
	}
	cmd.Flags().StringVar(&model, "model", "", "a name to show")
	return cmd
}
