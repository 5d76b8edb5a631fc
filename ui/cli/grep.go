package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
)

func grepCommand() *cobra.Command {
	var ignoreCase, asJSON bool
	cmd := &cobra.Command{
		Use: "grep PATTERN [S...]", Short: "Search sessions' screens and history",
		Long: "Prints each line that matches the regular expression as NAME:NUMBER:LINE, the newest session first.\n" +
			"The exit status is 1 if none does.",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeSessions,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			matches, err := session.Do(ctx, home, session.Grep{Pattern: args[0], IgnoreCase: ignoreCase, Sessions: args[1:]})
			if matches == nil {
				return err
			}
			if err == nil && len(matches) == 0 {
				err = errors.New("no line matches")
			}
			if asJSON {
				return errors.Join(printJSON(matches), err)
			}
			out := bufio.NewWriter(os.Stdout)
			for _, match := range matches {
				fmt.Fprintf(out, "%s:%d:%s\n", match.Name, match.Number, match.Line)
			}
			return errors.Join(out.Flush(), err)
		}),
	}
	cmd.Flags().BoolVarP(&ignoreCase, "ignore-case", "i", false, "match either case")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of {id, name, number, line}")
	return cmd
}
