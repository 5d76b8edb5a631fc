package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/store"
	"roost/signals"
	"roost/ui/words"
)

func lsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "ls", Aliases: []string{"list"}, Short: "List the sessions", Args: cobra.NoArgs,
	}
	cmd.RunE = action(listAll(cmd, func(rows []store.Row) error {
		switch {
		case asJSON:
			return printJSON(rows)
		case len(rows) == 0:
			warn("no sessions\nhint: start one with: roost run")
			return nil
		}
		table := [][]string{{"ID", "NAME", "STATE", "PROFILE", "LINES", "AGE", "TEXT"}}
		for _, row := range rows {
			table = append(table, []string{
				row.ID, fullName(row), stateOf(row), words.Runs(&row),
				counts(row.Count), age(row.ChangedAt), signals.Inert(cmp.Or(row.Question, row.Problem, words.Queue(&row), stillOf(row)+row.Text), 70),
			})
		}
		return printTable(withHostColumn(table, rows))
	}))
	listHosts(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of rows")
	return cmd
}

func showCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "show S", Short: "Show one session, with the evidence for its state",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			row, err := session.Do(ctx, home, session.Show{Session: args[0]})
			if err != nil {
				return err
			} else if asJSON {
				return printJSON(row)
			}
			return printTable(details(row))
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the row")
	return cmd
}

func details(row store.Row) (table [][]string) {
	add := func(label, value string) {
		if value != "" {
			table = append(table, []string{label, value})
		}
	}
	add("id", row.ID)
	add("host", row.Host)
	add("name", fullName(row))
	add("state", stateOf(row)+", for "+age(row.ChangedAt))
	add("reason", string(row.Reason))
	add("evidence", row.Evidence)
	add("text", stillOf(row)+row.Text)
	add("question", row.Question)
	add("subject", row.Subject)
	for i, choice := range row.Choices {
		add("choice "+strconv.Itoa(i+1), choice)
	}
	add("dialog", row.Dialog)
	add("replies", words.Queue(&row))
	add("problem", row.Problem)
	add("profile", row.Profile)
	add("model", row.Model)
	add("reported", row.ReportedModel)
	add("thinking", row.Thinking)
	add("tool", row.Tool)
	if row.Driven || len(row.ByModel) > 0 || row.Context.Used > 0 {
		add("usage", strings.Join(row.Figures(), ", "))
	}
	for _, link := range row.PRLinks {
		add("pull request", link)
	}
	add("dir", signals.Inert(row.Dir, 4096))
	add("branch", row.Branch)
	add("lines", counts(row.Count))
	if row.Alive {
		add("pid", fmt.Sprintf("%d, with host %d", row.PID, row.HostPID))
	}
	return table
}

func fullName(row store.Row) string {
	if row.Group == "" {
		return row.Name
	}
	return row.Group + "/" + row.Name
}

func stateOf(row store.Row) string {
	if !row.Alive && row.State != signals.Stopped {
		return string(row.State) + " (ended)"
	}
	return string(row.State)
}

func stillOf(row store.Row) string {
	if row.StillSince.IsZero() {
		return ""
	}
	return "(still for " + age(row.StillSince) + ") "
}

func age(since time.Time) string {
	if since.IsZero() {
		return "?"
	}
	text, _ := words.Age(time.Since(since), time.Second)
	return text
}
