package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
	"roost/session/worktree"
)

// fanOut is `run --fanout`: it prints each session's id on a line.
func fanOut(ctx context.Context, home store.Home, launch session.Launch, agents []string) error {
	started, err := session.Do(ctx, home, session.Fanout{Launch: launch, Agents: session.FanoutAgents(strings.Join(agents, " "))})
	warn(started.Notices...)
	for _, row := range started.Rows {
		fmt.Println(row.ID)
	}
	return err
}

func compareCommand() *cobra.Command {
	var asJSON bool
	var keep string
	cmd := &cobra.Command{
		Use: "compare [S...] | --keep S", Short: "Set a fan-out's sessions side by side, or keep one",
		Long: "Show the states, times, changes and last screens of S's fan-out, of the latest one, or of the sessions named.\n" +
			"--keep deletes the rest of a session's fan-out and prints their ids; roost restore brings them back.",
		ValidArgsFunction: completeSessions,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			if keep != "" && len(args) > 0 {
				return misuse(errors.New("--keep takes no other session\nhint: for example: roost compare --keep S"))
			} else if keep != "" {
				removed, err := session.Do(ctx, home, session.Keep{Session: keep})
				for _, r := range removed {
					warn(r.Notices...)
					fmt.Println(r.ID)
				}
				return err
			}
			var compare session.Compare
			if len(args) > 0 {
				compare = session.Compare{Session: args[0], With: args[1:]}
			}
			attempts, err := session.Do(ctx, home, compare)
			if err != nil {
				return err
			}
			for i := range attempts {
				attempts[i].Screen = ansi.Strip(attempts[i].Screen)
			}
			if asJSON {
				return printJSON(attempts)
			}
			return printAttempts(attempts)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of attempts")
	cmd.Flags().StringVar(&keep, "keep", "", "keep this session, and delete the rest of its fan-out")
	_ = cmd.RegisterFlagCompletionFunc("keep", completeSessions) // fails only for a flag that does not exist
	return cmd
}

func printAttempts(attempts []session.Attempt) error {
	const screenLines = 8
	table := [][]string{{"ID", "NAME", "STATE", "TIME", "FILES", "LINES"}}
	var details strings.Builder
	for _, a := range attempts {
		took := time.Duration(a.Seconds) * time.Second
		table = append(table, []string{a.Row.ID, fullName(a.Row), stateOf(a.Row), took.String(), strconv.Itoa(len(a.Files)), counts(a.Row.Count)})
		var paths []string
		for _, f := range a.Files {
			paths = append(paths, f.Path)
		}
		fmt.Fprintf(&details, "\n%s: %s\n", fullName(a.Row), cmp.Or(a.Problem, worktree.Names(paths), "no changes"))
		lines := strings.FieldsFunc(a.Screen, func(r rune) bool { return r == '\n' })
		for _, line := range lines[max(0, len(lines)-screenLines):] {
			fmt.Fprintln(&details, "  │", line)
		}
	}
	if err := printTable(table); err != nil {
		return err
	}
	_, err := fmt.Print(details.String())
	return err
}
