package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"roost/session"
	"roost/session/store"
	"roost/session/worktree"
)

func diffCommand() *cobra.Command {
	var stat, asJSON bool
	cmd := &cobra.Command{
		Use: "diff S", Short: "Show all that a session has changed since its base",
		Long: "Show all that a session has changed since its base: committed, uncommitted and untracked.\n" +
			"With no worktree, the base is the commit that was checked out at its launch.",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			d, err := session.Do(ctx, home, session.Diff{Session: args[0]})
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(d)
			case stat:
				var table [][]string
				for _, f := range d.Files {
					table = append(table, []string{worktree.Names([]string{f.Path}), string(f.Status), counts(f.Count)})
				}
				return printTable(table)
			}
			return printPatch(d.Files)
		}),
	}
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files alone")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the files and their patches")
	return cmd
}

func counts(n worktree.Count) string {
	if n == (worktree.Count{}) {
		return ""
	}
	return fmt.Sprintf("+%d −%d", n.Added, n.Removed)
}

// printPatch gives a pipe git's exact bytes, and a terminal coloured text that cannot act on it.
func printPatch(files []worktree.File) error {
	out := bufio.NewWriter(os.Stdout)
	terminal, coloured := term.IsTerminal(int(os.Stdout.Fd())), os.Getenv("NO_COLOR") == ""
	put := func(lines string, colour func(string) string) {
		for line := range strings.Lines(lines) {
			text := worktree.Printable(strings.TrimSuffix(line, "\n"))
			if code := colour(line); coloured && code != "" {
				text = "\x1b[" + code + "m" + text + "\x1b[m"
			}
			fmt.Fprintln(out, text)
		}
	}
	colours := map[worktree.Kind]string{worktree.Plus: "32", worktree.Minus: "31", worktree.Hunk: "36"}
	for _, f := range files {
		if !terminal {
			fmt.Fprint(out, f.Patch)
			continue
		}
		header, hunks := f.Split()
		put(header, func(string) string { return "1" })
		put(hunks, func(line string) string { return colours[worktree.Kind(line[0])] })
	}
	return out.Flush()
}

func mergeCommand() *cobra.Command {
	var merge session.Merge
	var handOver bool
	cmd := &cobra.Command{
		Use: "merge S", Short: "Commit a session's pending work and merge it into its base branch",
		Long: "Commit what is pending in a session's worktree and merge it into its base branch.\n" +
			"On a conflict, or with local changes in the way, nothing changes and the files are named.",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			merge.Session = args[0]
			merged, err := session.Do(ctx, home, merge)
			switch {
			case err != nil:
				return err
			case merged.Blocked() == nil:
				fmt.Println(merged.Summary())
				return nil
			case len(merged.Conflicts) == 0:
				return merged.Blocked()
			case !handOver:
				return fmt.Errorf("%w\nhint: hand the conflict to the agent with: roost merge --hand-over %q", merged.Blocked(), args[0])
			}
			sent, err := session.Do(ctx, home, session.HandOver{Session: args[0], Into: merged.Into, Conflicts: merged.Conflicts})
			if warn(sent.Notices...); err != nil {
				return fmt.Errorf("%w\n%w", merged.Blocked(), err)
			}
			return fmt.Errorf("%w\nhint: the agent has been asked to resolve it; merge again when it is done", merged.Blocked())
		}),
	}
	cmd.Flags().StringVarP(&merge.Message, "message", "m", "", "the message for the pending work's commit (default: the task)")
	cmd.Flags().StringVar(&merge.Into, "into", "", "another branch to merge into")
	cmd.Flags().BoolVar(&handOver, "hand-over", false, "on a conflict, ask the agent to resolve it")
	return cmd
}
