package cli

import (
	"context"
	"fmt"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"roost/session/store"
	"roost/ui/web"
)

func webCommand() *cobra.Command {
	var port uint16
	var noOpen bool
	cmd := &cobra.Command{
		Use: "web", Args: cobra.NoArgs, Short: "Serve the list to a browser",
		Long: "Serve the list and a JSON API on 127.0.0.1, until interrupted. The first line printed is the page's\n" +
			"address, with its token: whoever has that can run commands as you.",
		RunE: action(func(ctx context.Context, home store.Home, _ []string) error {
			var opening sync.WaitGroup
			defer opening.Wait()
			ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
			defer stop()
			server, err := web.Listen(home, int(port))
			if err != nil {
				return err
			}
			if fmt.Println(server.URL()); !noOpen {
				opening.Go(func() {
					if err := server.Open(ctx); err != nil {
						warn("cannot open a browser: " + err.Error() + "\nhint: open the address above")
					}
				})
			}
			return server.Serve(ctx)
		}),
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the port to listen on (default: any free one)")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not open a browser")
	listHosts(cmd)
	return cmd
}
