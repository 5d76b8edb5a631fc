package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/environ"
	"roost/session/store"
	"roost/ui/mcp"
)

func teamCommand(use, short string, run func(context.Context, store.Home, session.Up) error) *cobra.Command {
	var up session.Up
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.MaximumNArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			up.Team = append(args, "")[0]
			return run(ctx, home, up)
		}),
	}
	cmd.Flags().StringVarP(&up.Dir, "dir", "C", "", "the project's directory (default: this one)")
	return cmd
}

func upCommand() *cobra.Command {
	return teamCommand("up [TEAM]", "Start the team in the settings, less those that run", func(ctx context.Context, home store.Home, up session.Up) error {
		started, err := session.Do(ctx, home, up)
		warn(started.Notices...)
		for _, row := range started.Rows {
			fmt.Println(row.ID, fullName(row))
		}
		return err
	})
}

func downCommand() *cobra.Command {
	return teamCommand("down [TEAM]", "Stop the team in the settings", func(ctx context.Context, home store.Home, up session.Up) error {
		team, err := session.Do(ctx, home, session.TeamRows(up))
		if warn(team.Notices...); err != nil {
			return err
		}
		return stopAll(ctx, home, team.Rows)
	})
}

// stopAll stops sessions. The one that this runs in goes last, since this process ends with it.
func stopAll(ctx context.Context, home store.Home, rows []store.Row) error {
	stop := func(row store.Row) error {
		_, err := session.Do(ctx, home, session.Stop{Session: row.ID})
		return err
	}
	own := slices.IndexFunc(rows, func(r store.Row) bool { return r.ID == os.Getenv(environ.SessionVariable) })
	if own < 0 {
		return each(rows, stop)
	}
	return errors.Join(each(slices.Concat(rows[:own], rows[own+1:]), stop), stop(rows[own]))
}

// members returns the sessions that names stand for, each a session's or a group's, and the errors of those that are neither.
func members(ctx context.Context, home store.Home, names ...string) (rows []store.Row, err error) {
	for _, name := range names {
		found, missing := session.Do(ctx, home, session.Members{Session: name})
		if err = errors.Join(err, missing); missing == nil {
			rows = append(rows, found...)
		}
	}
	return rows, err
}

// labelOf starts a line about a session that was named by its group, and is otherwise empty.
func labelOf(row store.Row, name string) string {
	if row.Group != "" && (name == row.Group || name == row.Host+":"+row.Group) {
		return fullName(row) + ": "
	}
	return ""
}

// eachMember acts on a session, or on each of a group's.
func eachMember(ctx context.Context, home store.Home, name string, act func(row store.Row, label string) error) error {
	rows, err := members(ctx, home, name)
	return errors.Join(err, each(rows, func(row store.Row) error {
		label := labelOf(row, name)
		if err := act(row, label); err != nil {
			return fmt.Errorf("%s%w", label, err)
		}
		return nil
	}))
}

func mcpCommand() *cobra.Command {
	var as string
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve a session's group to its agent, as MCP tools", Args: cobra.NoArgs,
		Long: "Serve a session's group to its agent, as MCP tools on standard input and output.\n" +
			"Sessions in a group are given this server; you need not set it up.",
		RunE: action(func(ctx context.Context, home store.Home, _ []string) error {
			self := os.Getenv(environ.SessionVariable)
			if as != "" {
				s, err := session.Resolve(home, as)
				if err != nil {
					return err
				}
				self = s.ID
			}
			if id, ok := store.IDOf(self); !ok || id != self {
				return misuse(errors.New("this is not inside a session\nhint: name the one to speak for with --as"))
			}
			return mcp.Serve(ctx, home, self, version())
		}),
	}
	cmd.Flags().StringVar(&as, "as", "", "the `session` to speak for (default: the one that this runs in)")
	return cmd
}
