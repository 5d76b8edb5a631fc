package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"roost/config"
	"roost/session"
	"roost/session/remote"
	"roost/session/store"
	"roost/ui/attach"
)

// linkCommand is what ssh runs on another machine.
func linkCommand() *cobra.Command {
	return &cobra.Command{
		Use: remote.Verb, Hidden: true, Args: cobra.NoArgs,
		RunE: action(func(ctx context.Context, home store.Home, _ []string) error { return session.Serve(ctx, home) }),
	}
}

func wardenCommand() *cobra.Command {
	return &cobra.Command{
		Use: attach.WardenVerb, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return attach.Ward() },
	}
}

// listHosts gives a command that lists sessions the flag that adds machines.
func listHosts(cmd *cobra.Command) {
	cmd.Flags().StringArray("host", nil, "also list the sessions on this SSH `destination`")
	completeHosts(cmd)
}

func completeHosts(cmd *cobra.Command) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("host", completeSetting(func(_ *cobra.Command, s *config.Settings) []string { return s.Hosts }))
}

// hostsOf returns the machines that a command's --host names.
func hostsOf(cmd *cobra.Command) []string {
	if flag := cmd.Flags().Lookup("host"); flag == nil || !flag.Changed {
		return nil
	} else if many, ok := flag.Value.(interface{ GetSlice() []string }); ok {
		return many.GetSlice()
	}
	one, _ := cmd.Flags().GetString("host")
	return []string{one}
}

// addHosts puts those machines in a command's context.
func addHosts(cmd *cobra.Command, home store.Home) error {
	hosts := hostsOf(cmd)
	for _, host := range hosts {
		if err := config.CheckHost(host); err != nil {
			return misuse(err)
		}
	}
	ctx, err := session.WithHosts(cmd.Context(), home, hosts...)
	cmd.SetContext(ctx)
	return err
}

// listAll passes every machine's rows to show. One that is down is named, and is a failure if --host asked for it.
func listAll(cmd *cobra.Command, show func([]store.Row) error) func(context.Context, store.Home, []string) error {
	return func(ctx context.Context, home store.Home, _ []string) error {
		rows, machines, err := session.ListAll(ctx, home)
		if err != nil {
			return err
		}
		err = show(rows)
		for _, m := range machines {
			if !m.Up && slices.Contains(hostsOf(cmd), m.Name) {
				err = errors.Join(err, errors.New(m.Problem))
			} else if !m.Up {
				warn(m.Problem)
			}
		}
		return err
	}
}

// withHostColumn adds a column after the first to a table of rows under a heading, if any is another machine's.
func withHostColumn(table [][]string, rows []store.Row) [][]string {
	if slices.ContainsFunc(rows, func(row store.Row) bool { return row.Host != "" }) {
		table[0] = slices.Insert(table[0], 1, "HOST")
		for i, row := range rows {
			table[1+i] = slices.Insert(table[1+i], 1, row.Host)
		}
	}
	return table
}
