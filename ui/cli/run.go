package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
	"roost/ui/attach"
)

func runCommand() *cobra.Command {
	var launch session.Launch
	var size string
	var attachNow, worktree bool
	var fanout []string
	cmd := &cobra.Command{
		Use: "run [flags] [TASK | -- CMD ARG...]", Aliases: []string{"spawn"},
		Short: "Start a session and print its id",
		Long: "Start a session and print its id. A TASK of - is read from standard input.\n" +
			"After --, a command runs as a job, or with --profile is read by that profile's patterns.",
		Example:           "  roost run --profile claude 'fix the flaky auth test'\n  roost run -- go test ./...",
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.RunE = action(func(ctx context.Context, home store.Home, args []string) (err error) {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			if args, launch.Command = args[:dash], args[dash:]; len(launch.Command) == 0 {
				return misuse(errors.New("no command follows --\nhint: for example: roost run -- make test"))
			}
		}
		if launch.Cols, launch.Rows, err = parseSize(size); err != nil {
			return err
		}
		if attachNow && !attach.Possible() {
			return attach.ErrNoTerminal
		} else if attachNow && size == "" {
			launch.Cols, launch.Rows = attach.Size()
		}
		if launch.Task, err = text(args); err != nil {
			return err
		}
		if cmd.Flags().Changed("worktree") {
			launch.Worktree = &worktree
		}
		if fanout != nil {
			return fanOut(ctx, home, launch, fanout)
		}
		launched, err := session.Do(ctx, home, launch)
		if warn(launched.Notices...); err != nil {
			return err
		}
		if fmt.Println(launched.Row.ID); attachNow {
			return attachTo(ctx, home, launched.Row.ID, true)
		}
		return nil
	})
	f := cmd.Flags()
	f.StringVarP(&launch.Profile, "profile", "p", "", "the agent to run")
	f.StringVarP(&launch.Model, "model", "m", "", "its model")
	f.StringVar(&launch.Thinking, "thinking", "", "its thinking level")
	f.StringVar(&launch.Billing, "billing", "", "auto, subscription or api")
	f.StringVar(&launch.Preset, "preset", "", "a saved set of these choices")
	f.StringVarP(&launch.Name, "name", "n", "", "the session's name (default: the task's first words)")
	f.StringVarP(&launch.Group, "group", "g", "", "the group that it joins")
	f.StringVar(&launch.MCPMode, "mcp-mode", "", "in a group, its MCP servers: project, none, user or off")
	f.StringVarP(&launch.Dir, "dir", "C", "", "the directory to run in (default: this one)")
	f.StringVar(&launch.Host, "host", "", "the SSH `destination` to run on; --dir is then relative to your home there")
	f.StringVar(&size, "size", "", "the screen's size, as COLSxROWS (default 120x36)")
	f.BoolVarP(&attachNow, "attach", "a", false, "attach at once")
	f.BoolVarP(&worktree, "worktree", "w", false, "work in a new git worktree, on a branch of its own")
	f.StringArrayVar(&fanout, "fanout", nil, "run the task on each of these, in worktrees: claude:opus,codex,gemini")
	cmd.MarkFlagsMutuallyExclusive("fanout", "attach")
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("profile", completeSetting(profileNames))
	_ = cmd.RegisterFlagCompletionFunc("preset", completeSetting(presetNames))
	_ = cmd.RegisterFlagCompletionFunc("model", completeSetting(modelNames))
	completeHosts(cmd)
	_ = cmd.MarkFlagDirname("dir")
	return cmd
}

func parseSize(size string) (cols, rows int, err error) {
	if size == "" {
		return 0, 0, nil
	}
	width, height, _ := strings.Cut(size, "x")
	cols, _ = strconv.Atoi(width)
	rows, _ = strconv.Atoi(height)
	if cols < 1 || rows < 1 {
		return 0, 0, misuse(fmt.Errorf("--size %q is not a size\nhint: give columns and rows, such as 120x36", size))
	}
	return cols, rows, nil
}

// text joins words, or for a lone dash reads standard input: a byte past the limit at most.
func text(words []string) (string, error) {
	if len(words) != 1 || words[0] != "-" {
		return strings.Join(words, " "), nil
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, store.MaxText+1))
	return string(data), err
}
