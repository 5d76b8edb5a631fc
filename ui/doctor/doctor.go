// Package doctor looks over roost's surroundings and says how to fix what it finds. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"roost/config"
	"roost/signals"
)

const maxLine = 2000

// Level says how much a finding matters.
type Level string

// The levels, from harmless to stopping something from working.
const (
	OK   Level = "ok"
	Note Level = "note"
	Warn Level = "warn"
	Fail Level = "fail"
)

// Finding is one thing that was checked.
type Finding struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`
}

// Section holds the findings on one subject.
type Section struct {
	Title    string    `json:"title"`
	Findings []Finding `json:"findings"`
}

// Report is all that was found.
type Report []Section

// Examine checks the settings for dir, the agents on PATH and the terminal.
func Examine(ctx context.Context, dir string) Report {
	settings, err := config.Load(dir)
	if err != nil {
		// Agents are not run, not even for their versions, without the environment rules.
		return Report{{"Settings", []Finding{failure(err)}}, {"Terminal", checkTerminal(ctx)}}
	}
	return Report{
		{"Settings", checkSettings(settings)},
		{"Agents", checkAgents(ctx, settings)},
		{"Terminal", checkTerminal(ctx)},
	}
}

// failure makes a finding of an error, whose hint is the fix.
func failure(err error) Finding {
	text, fix, _ := strings.Cut(err.Error(), "\nhint: ")
	return Finding{Fail, text, fix}
}

// Failed reports whether a finding stops something from working.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r, func(s Section) bool {
		return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Level == Fail })
	})
}

// Print writes the report as plain text.
func (r Report) Print(w io.Writer) {
	for i, section := range r {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, section.Title)
		for _, f := range section.Findings {
			fmt.Fprintf(w, "  %-4s  %s\n", f.Level, signals.Inert(f.Text, maxLine))
			if f.Fix != "" {
				fmt.Fprintf(w, "        fix: %s\n", signals.Inert(f.Fix, maxLine))
			}
		}
	}
}
