package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
	"roost/signals"
)

func sendCommand() *cobra.Command {
	var send session.Send
	cmd := &cobra.Command{
		Use: "send S|GROUP TEXT", Aliases: []string{"reply"},
		Short: "Reply to a session",
		Long: "Reply to a session, resuming it if it has ended. A TEXT of - is read from standard input.\n" +
			"It prints `submitted`, or `queued: WHY` once the reply is stored and waits.",
		Args: cobra.MinimumNArgs(2), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) (err error) {
			if send.Text, err = text(args[1:]); err != nil {
				return err
			}
			return eachMember(ctx, home, args[0], func(row store.Row, label string) error {
				one := send
				one.Session = row.ID
				sent, err := session.Do(ctx, home, one)
				if warn(sent.Notices...); err == nil {
					fmt.Println(label + outcome(sent))
				}
				return err
			})
		}),
	}
	cmd.Flags().BoolVar(&send.AfterTurn, "after-turn", false, "wait for the turn to end")
	cmd.Flags().BoolVar(&send.Clear, "clear", false, "empty the agent's input box first")
	return cmd
}

func outcome(sent session.Sent) string {
	if sent.Held == "" {
		return "submitted"
	}
	return "queued: " + sent.Held
}

func repliesCommand() *cobra.Command {
	var asJSON, clearBox bool
	var cancel, edit int
	cmd := &cobra.Command{
		Use:   "replies S [--cancel N | --edit N TEXT | --clear]",
		Short: "See, edit or cancel the replies that wait",
		Args:  cobra.MinimumNArgs(1), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			words, err := text(args[1:])
			switch {
			case err != nil:
			case (edit != 0) != (len(args) > 1):
				err = misuse(errors.New("--edit and a text go together\nhint: for example: roost replies S --edit 3 'new text'"))
			case edit != 0:
				_, err = session.Do(ctx, home, session.EditReply{Session: args[0], Seq: edit, Text: words})
			case cancel != 0:
				_, err = session.Do(ctx, home, session.CancelReply{Session: args[0], Seq: cancel})
			case clearBox:
				_, err = session.Do(ctx, home, session.ClearDraft{Session: args[0]})
			default:
				err = printReplies(ctx, home, args[0], asJSON)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array, with each whole text")
	cmd.Flags().IntVar(&cancel, "cancel", 0, "drop reply `N`")
	cmd.Flags().IntVar(&edit, "edit", 0, "give reply `N` a new text; an unconfirmed one is then typed again")
	cmd.Flags().BoolVar(&clearBox, "clear", false, "empty the agent's input box, so that they are typed")
	cmd.MarkFlagsMutuallyExclusive("json", "cancel", "edit", "clear")
	return cmd
}

func printReplies(ctx context.Context, home store.Home, name string, asJSON bool) error {
	replies, err := session.Do(ctx, home, session.Replies{Session: name})
	if err != nil {
		return err
	} else if asJSON {
		return printJSON(replies)
	}
	var table [][]string
	for _, r := range replies {
		table = append(table, []string{strconv.Itoa(r.Seq), string(r.State), signals.Inert(r.Text, 100)})
	}
	return printTable(table)
}
