package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"roost/config"
	"roost/session/store"
	"roost/signals"
)

func trustCommand() *cobra.Command {
	var yes bool
	var dir string
	cmd := &cobra.Command{
		Use: "trust", Args: cobra.NoArgs, Short: "Show what a project's settings would run, and allow it",
		Long: "Show the entries of a project's settings file that can run commands, and allow them.\n" +
			"Until then they do nothing. Any edit of the file withdraws the trust.",
		RunE: action(func(context.Context, store.Home, []string) error { return trust(dir, yes) }),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "show them, but do not ask")
	cmd.Flags().StringVarP(&dir, "dir", "C", ".", "the project's directory")
	return cmd
}

func trust(dir string, yes bool) error {
	settings, err := config.Load(dir)
	if err != nil {
		return err
	}
	servers, _, err := config.LoadMCP(dir)
	if err != nil {
		warn(err.Error())
	}
	if settings.Project == nil && servers == nil {
		return errors.New("there is no project settings file to trust\nhint: one goes in .roost/roost.json, in the directory or at its repository's root")
	}
	if err := errors.Join(trustFile(settings.Project, yes), trustFile(servers, yes)); err != nil {
		return err
	}
	// Only now are the entries checked.
	if settings, err = config.Load(dir); err != nil {
		return err
	}
	warn(settings.Notices()...)
	return nil
}

func trustFile(project *config.Project, yes bool) error {
	if project == nil {
		return nil
	}
	file := signals.Inert(project.File, 4096)
	switch {
	case project.Gated() == "":
		fmt.Println("nothing in", file, "needs trust")
	case project.Trusted:
		fmt.Printf("%s is already trusted with:\n\n%s", file, project.Gated())
	default:
		fmt.Printf("%s asks for these, which can run commands as you:\n\n%s\n", file, project.Gated())
		if !yes {
			if err := askToTrust(); err != nil {
				return err
			}
		}
		if err := project.Trust(); err != nil {
			return fmt.Errorf("cannot record the trust: %w", err)
		}
		fmt.Println("trusted, until the file is edited")
	}
	return nil
}

func askToTrust() error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("not trusted: there is no terminal to ask at\nhint: if you have read it and agree, run: roost trust --yes")
	}
	fmt.Fprint(os.Stderr, "Trust this file? [y/N] ")
	line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input is a no
	if answer := strings.ToLower(strings.TrimSpace(line)); answer != "y" && answer != "yes" {
		return errors.New("not trusted")
	}
	return nil
}
