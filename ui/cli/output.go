package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// warn writes each message to standard error as one line, its hint included.
func warn(messages ...string) {
	for _, message := range messages {
		message = strings.ReplaceAll(message, "\nhint: ", "; ")
		for line := range strings.SplitSeq(message, "\n") {
			fmt.Fprintln(os.Stderr, "roost:", ansi.Strip(line))
		}
	}
}

func printJSON[T any](value T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(value)
}

// printTable lines up cells by the width that they take on a terminal.
func printTable(rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	_, err := os.Stdout.WriteString(out.String())
	return err
}
