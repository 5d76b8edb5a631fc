// Package cli is roost's command line: one file for each verb, or each few that go together.
package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"roost/config"
	"roost/session/environ"
	"roost/session/host"
	"roost/session/proc"
	"roost/session/protocol"
	"roost/session/remote"
	"roost/session/store"
)

// The exit statuses.
const (
	exitFailure = 1
	exitMisuse  = 2
	exitTimeout = 124
)

// Main runs the command line and returns the exit status.
func Main(args []string) int {
	if len(args) == 2 && args[0] == proc.HostVerb {
		return status(host.Main(os.Stdin, os.Stdout, protocol.Server{Version: version()}.Start))
	}
	defer remote.Abandon()
	root := Command()
	root.SetArgs(keepText(root, args))
	cmd, err := root.ExecuteC()
	if err != nil && !errors.As(err, &failure{}) {
		err = explain(cmd, err)
	}
	return status(err)
}

// Command returns the whole command line, which the manual pages are made from too.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "roost",
		Short: "Run many coding agents at once, and see which of them needs you",
		Long: "roost runs many coding agents at once and shows, on one screen, which of them needs you.\n" +
			"With no command it opens that list. S is a session's id, a unique prefix of it, or its name;\n" +
			"HOST:S is one on another machine.",
		Version: version(), SilenceErrors: true, SilenceUsage: true,
		RunE: action(openList),
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Start and end", []*cobra.Command{
			runCommand(),
			stopCommand(),
			resumeCommand(),
			rmCommand(),
			restoreCommand(),
			purgeCommand(),
			renameCommand(),
			pinCommand(),
			unpinCommand(),
		}},
		{"Look", []*cobra.Command{
			lsCommand(),
			webCommand(),
			showCommand(),
			screenCommand(),
			logCommand(),
			usageCommand(),
			grepCommand(),
			waitCommand(),
			recordCommand(),
			replayCommand(),
		}},
		{"Talk", []*cobra.Command{
			attachCommand(),
			sendCommand(),
			repliesCommand(),
			answerCommand(),
			keysCommand(),
			interruptCommand(),
			modelCommand(),
		}},
		{"Review", []*cobra.Command{
			diffCommand(),
			mergeCommand(),
			compareCommand(),
		}},
		{"Teams", []*cobra.Command{
			upCommand(),
			downCommand(),
			boardCommand(),
			mcpCommand(),
		}},
		{"Set up", []*cobra.Command{
			profilesCommand(),
			modelsCommand(),
			trustCommand(),
			importCommand(),
			doctorCommand(),
			demoCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(hookCommand(), linkCommand(), wardenCommand(), demoAgentCommand(), demoSweeperCommand())
	listHosts(root)
	return root
}

// A failure is an error with its exit status. Any other comes from cobra, and is a misuse.
type failure struct {
	error
	status int
}

func (f failure) Unwrap() error { return f.error }

// misuse marks an error in how a command was called.
func misuse(err error) error { return failure{err, exitMisuse} }

// action makes a verb's body into cobra's RunE. Every verb goes through it.
func action(body func(ctx context.Context, home store.Home, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := config.StateDir()
		if err == nil {
			home := store.Home{Dir: dir}
			environ.RenewSSHAgent(home)
			if err = addHosts(cmd, home); err == nil {
				err = body(cmd.Context(), home, args)
			}
		}
		if err == nil || errors.As(err, &failure{}) {
			return err
		}
		return failure{err, exitFailure}
	}
}

// status reports err, and returns its exit status.
func status(err error) int {
	if err == nil {
		return 0
	}
	warn(err.Error())
	f := failure{status: exitFailure}
	errors.As(err, &f)
	return f.status
}
