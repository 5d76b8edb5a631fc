package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"roost/config"
	"roost/profile"
	"roost/session/cast"
	"roost/session/observe"
	"roost/session/store"
	"roost/signals"
)

func replayCommand() *cobra.Command {
	var name string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "replay FILE.cast",
		Short: "Print the states that a profile reads in a recording",
		Long: "Run an asciicast v2 recording through the same screen and ladder as a live session,\n" +
			"on the recording's clock, and print a line for each change.",
		Example: "  roost replay bug.cast --profile claude",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(_ context.Context, _ store.Home, args []string) error {
			settings, err := config.Load(".")
			if err != nil {
				return err
			}
			warn(settings.Notices()...)
			p, err := settings.Profile(name)
			if err != nil {
				return err
			}
			return replay(os.Stdout, args[0], p, asJSON)
		}),
	}
	cmd.Flags().StringVar(&name, "profile", "generic", "the profile whose patterns read it")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each change as a line of JSON")
	return cmd
}

// A replayLine is one change of state.
type replayLine struct {
	T        float64        `json:"t"`
	State    signals.State  `json:"state"`
	Reason   signals.Reason `json:"reason"`
	Evidence string         `json:"evidence"`
	Question string         `json:"question,omitempty"`
	Subject  string         `json:"subject,omitempty"`
	Choices  []string       `json:"choices,omitempty"`
}

func (l replayLine) String() string {
	detail := l.Evidence
	if len(l.Choices) > 0 {
		detail = strings.TrimSpace(l.Question+" "+l.Subject) + " [" + strings.Join(l.Choices, " | ") + "]"
	}
	return fmt.Sprintf("%8.2f  %-11s  %-12s  %s", l.T, l.State, l.Reason, detail)
}

func replay(out io.Writer, path string, p profile.Profile, asJSON bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	recording, err := cast.NewReader(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var last cast.Change
	var writeErr error
	err = cast.Replay(recording, observe.Options{Reading: p.Reading, Interrupt: p.InterruptKeys()}, func(c cast.Change) {
		if writeErr != nil || c.State == last.State && c.Reason == last.Reason && c.Question == last.Question && c.Dialog == last.Dialog {
			return
		}
		last = c
		line := replayLine{float64(c.Time.Microseconds()) / 1e6, c.State, c.Reason, c.Evidence, c.Question, c.Subject, c.Choices}
		if asJSON {
			writeErr = json.NewEncoder(out).Encode(line)
		} else {
			_, writeErr = fmt.Fprintln(out, line)
		}
	})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return writeErr
}
