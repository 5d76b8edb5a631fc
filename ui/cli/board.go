package cli

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/board"
	"roost/session/environ"
	"roost/session/store"
	"roost/signals"
)

// boardFlags are what all of the board's verbs share.
type boardFlags struct {
	session.UseBoard
	asJSON bool
}

func boardCommand() *cobra.Command {
	var f boardFlags
	cmd := f.verb(session.BoardList, "board", "See and change a group's tasks, notes and locks", cobra.NoArgs, nil)
	cmd.Long = "See and change a group's tasks, notes and locks. --group may be left out where only one could be meant.\n" +
		"Inside a session of a group, --as is that session."
	cmd.PersistentFlags().StringVarP(&f.Group, "group", "g", "", "the group whose board it is")
	cmd.PersistentFlags().StringVar(&f.As, "as", "", "the `session` that acts (default: you)")
	cmd.PersistentFlags().BoolVar(&f.asJSON, "json", false, "print the task, or the array of tasks")
	_ = cmd.RegisterFlagCompletionFunc("as", completeSessions)

	add := f.verb(session.BoardAdd, "add TITLE", "Add a task and print its id", cobra.MinimumNArgs(1), func(args []string) (err error) {
		f.Title, err = text(args)
		return err
	})
	add.Flags().StringVar(&f.Text, "detail", "", "what there is to do")
	add.Flags().IntSliceVar(&f.After, "after", nil, "the `ids` of tasks that must be finished first")
	paths := func(args []string) error { f.Paths = args; return nil }
	cmd.AddCommand(
		f.verb(session.BoardList, "ls", "List the tasks, notes and locks", cobra.NoArgs, nil),
		f.verb(session.BoardList, "show ID", "Show a task with its detail, result and notes", cobra.ExactArgs(1), f.taskAndText),
		add,
		f.verb(session.BoardClaim, "claim [ID] --as S", "Claim a task, or the next that is free, and print its id", cobra.MaximumNArgs(1), f.taskAndText),
		f.verb(session.BoardDone, "done ID [RESULT]", "Mark a task done", cobra.MinimumNArgs(1), f.taskAndText),
		f.verb(session.BoardRelease, "release ID", "Give a task back", cobra.ExactArgs(1), f.taskAndText),
		f.verb(session.BoardDrop, "drop ID [WHY]", "Give a task up", cobra.MinimumNArgs(1), f.taskAndText),
		f.verb(session.BoardAssign, "assign ID S", "Tell a session to take a task", cobra.ExactArgs(2), func(args []string) error {
			f.To = args[1]
			return f.taskAndText(args[:1])
		}),
		f.verb(session.BoardNote, "note [ID] TEXT", "Leave a note on a task, or for the group", cobra.MinimumNArgs(1), func(args []string) (err error) {
			if _, err := taskID(args[0]); err == nil {
				return f.taskAndText(args)
			}
			f.Text, err = text(args)
			return err
		}),
		f.verb(session.BoardLock, "lock PATH... --as S", "Tell the group that a session is changing these paths", cobra.MinimumNArgs(1), paths),
		f.verb(session.BoardUnlock, "unlock [PATH...]", "Remove locks", cobra.ArbitraryArgs, paths),
	)
	return cmd
}

func taskID(word string) (int, error) {
	id, err := strconv.Atoi(strings.TrimPrefix(word, "#"))
	if err != nil || id < 1 {
		return 0, misuse(fmt.Errorf("%q is not a task's id\nhint: see them with: roost board ls", word))
	}
	return id, nil
}

func (f *boardFlags) taskAndText(args []string) (err error) {
	if len(args) == 0 {
		return nil
	}
	if f.Task, err = taskID(args[0]); err == nil {
		f.Text, err = text(args[1:])
	}
	return err
}

func (f *boardFlags) verb(verb session.BoardVerb, use, short string, count cobra.PositionalArgs, parse func([]string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: count,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			if f.Verb = verb; parse != nil {
				if err := parse(args); err != nil {
					return err
				}
			}
			if own := os.Getenv(environ.SessionVariable); f.As == "" && own != "" {
				if r, _ := home.Session(own).Record(); r.Group != "" && r.Profile.Name != "shell" && (f.Group == "" || f.Group == r.Group) {
					f.As = own
				}
			}
			used, err := session.Do(ctx, home, f.UseBoard)
			if warn(used.Notices...); err != nil {
				return err
			}
			return f.print(used)
		}),
	}
}

func (f *boardFlags) print(used session.BoardUsed) (err error) {
	if f.Verb == session.BoardList && f.Task != 0 {
		if used.Task, err = used.Board.Task(f.Task); err != nil {
			return err
		}
	}
	switch {
	case f.asJSON && used.Task != nil:
		return printJSON(used.Task)
	case f.asJSON:
		return printJSON(used.Board.Tasks)
	case f.Verb == session.BoardAdd || f.Verb == session.BoardClaim:
		fmt.Println(used.Task.ID)
	case f.Verb == session.BoardList && used.Task != nil:
		return printTask(&used.Board, *used.Task)
	case f.Verb == session.BoardList:
		return printBoard(&used.Board)
	}
	return nil
}

func taskCells(b *board.Board, t board.Task) []string {
	return []string{strconv.Itoa(t.ID), string(t.State), t.Title, b.Standing(t)}
}

func printBoard(b *board.Board) error {
	var table [][]string
	for _, t := range b.Tasks {
		table = append(table, taskCells(b, t))
		for _, n := range t.Notes {
			table = append(table, []string{"", "note", signals.Inert(n.Text, 80), n.By})
		}
	}
	for _, l := range b.Locks {
		table = append(table, []string{"-", "lock", l.Path, l.Owner.Name})
	}
	err := printTable(table)
	printNotes(b.Notes)
	return err
}

func printTask(b *board.Board, t board.Task) error {
	err := printTable([][]string{taskCells(b, t)})
	if t.Detail != nil {
		fmt.Println(*t.Detail)
	}
	if printNotes(t.Notes); t.Result != nil {
		fmt.Println("result:", *t.Result)
	}
	return err
}

func printNotes(notes []board.Note) {
	for _, n := range notes {
		fmt.Printf("note from %s: %s\n", n.By, n.Text)
	}
}
