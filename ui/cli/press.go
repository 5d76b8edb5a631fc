package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
)

func answerCommand() *cobra.Command {
	var dialog string
	cmd := &cobra.Command{
		Use: "answer S N", Short: "Pick choice N, from 1, of a session's menu",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			n, err := strconv.Atoi(args[1])
			if err != nil || n < 1 {
				return misuse(fmt.Errorf("%q is not a choice's number\nhint: see the choices with: roost show", args[1]))
			}
			_, err = session.Do(ctx, home, session.Answer{Session: args[0], Choice: n, Dialog: dialog})
			return err
		}),
	}
	cmd.Flags().StringVar(&dialog, "dialog", "", "only if the dialog with this `fingerprint`, from roost show, still shows")
	return cmd
}

func keysCommand() *cobra.Command {
	return &cobra.Command{
		Use: "keys S KEY...", Short: "Press keys in a session",
		Long:    "Press keys in a session: Enter, Esc, Tab, Space, Up, PageDown, F5, C-c, M-x, S-Tab, ctrl+c.\nA word that names no key is typed as it is.",
		Example: "  roost keys api Down Enter",
		Args:    cobra.MinimumNArgs(2), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			_, err := session.Do(ctx, home, session.Press{Session: args[0], Keys: args[1:]})
			return err
		}),
	}
}

func interruptCommand() *cobra.Command {
	return &cobra.Command{
		Use: "interrupt S", Short: "Stop a session's turn",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			_, err := session.Do(ctx, home, session.Interrupt{Session: args[0]})
			return err
		}),
	}
}
