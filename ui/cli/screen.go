package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
)

func screenCommand() *cobra.Command {
	var screen session.Screen
	cmd := &cobra.Command{
		Use: "screen S", Short: "Print a session's screen, also once it has ended",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			screen.Session = args[0]
			return printScreen(ctx, home, screen)
		}),
	}
	cmd.Flags().BoolVar(&screen.History, "history", false, "with all that has scrolled away")
	cmd.Flags().BoolVar(&screen.Styled, "ansi", false, "with colours")
	return cmd
}

func printScreen(ctx context.Context, home store.Home, screen session.Screen) error {
	text, err := session.Do(ctx, home, screen)
	if err == nil && text != "" {
		_, err = fmt.Println(text)
	}
	return err
}

func logCommand() *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use: "log [S]", Short: "Print a session's events and lines, or every session's events",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			if len(args) == 0 {
				return session.Events(ctx, home, follow, os.Stdout)
			}
			return session.Log(ctx, home, args[0], follow, os.Stdout)
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on as it grows, until the session ends")
	return cmd
}

func recordCommand() *cobra.Command {
	return &cobra.Command{
		Use: "record S FILE", Short: "Save a session's last minutes as an asciicast, for a bug report",
		Long: "Save a session's last minutes as an asciicast, for a bug report or for roost replay.\n" +
			"It holds all that the screen showed, so read it before you share it. Typed keys are left out.",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			cast, err := session.Do(ctx, home, session.Record{Session: args[0]})
			if err != nil {
				return err
			}
			return os.WriteFile(args[1], []byte(cast), 0o600)
		}),
	}
}
