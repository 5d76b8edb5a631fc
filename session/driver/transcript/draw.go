package transcript

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Live is what shows beneath the finished lines.
type Live struct {
	Doing   string   // while the agent works
	Choices []string // while it waits for one
	Hint    string   // stands in an empty box
	Footer  string
	Ended   bool // the process has gone, and the box goes with it
}

// Draw brings the screen and the log up to date.
func (t *Transcript) Draw(l Live) {
	rows, above, x := t.layout(l)
	live := strings.Join(rows, "\r\n")
	if below := len(rows) - 1 - above; below > 0 {
		live += ansi.CursorUp(below)
	}
	live += ansi.CursorHorizontalAbsolute(x + 1)
	if t.fresh == 0 && !t.resized && live == t.live {
		return
	}
	var out, log strings.Builder
	out.WriteString(ansi.SetModeSynchronizedOutput + ansi.SetModeBracketedPaste + "\r")
	fresh := t.lines[len(t.lines)-t.fresh:]
	if t.resized {
		out.WriteString(ansi.CursorHomePosition)
	} else if t.above > 0 {
		out.WriteString(ansi.CursorUp(t.above))
	}
	// Row by row: tmux would keep a screen that is erased from its top in history.
	out.WriteString(ansi.EraseEntireLine + " " + ansi.EraseScreenBelow + "\r")
	var finished []string
	if t.resized {
		finished = t.wrap(t.lines[:len(t.lines)-t.fresh])
		finished = finished[max(len(finished)-max(t.rows-len(rows), 0), 0):]
	}
	for _, row := range append(finished, t.wrap(fresh)...) {
		out.WriteString(row + "\r\n")
	}
	for _, l := range fresh {
		log.WriteString(l.String() + "\n")
	}
	// Neither fails: a full disk costs the log alone.
	_, _ = io.WriteString(t.log, log.String())
	_, _ = io.WriteString(t.screen, out.String()+live+ansi.ResetModeSynchronizedOutput)
	t.live, t.above, t.fresh, t.resized = live, above, 0, false
	if len(t.lines) > 2*keptLines {
		t.lines = slices.Clone(t.lines[len(t.lines)-keptLines:])
	}
}

func (t *Transcript) wrap(lines []line) (rows []string) {
	for _, l := range lines {
		rows = append(rows, l.rows(t.cols)...)
	}
	return rows
}

// layout returns the live part's rows, no more than the screen holds, and where the cursor is in them.
func (t *Transcript) layout(l Live) (rows []string, y, x int) {
	if l.Ended {
		return []string{""}, 0, 0
	}
	var lines []line
	if t.partial != "" {
		lines = append(lines, t.said(t.partial))
	}
	if lines = append(lines, line{}); l.Doing != "" {
		lines = append(lines, line{paint(yellow, "◐ "), dim, ansi.Truncate(Clean(l.Doing), max(t.cols-3, 1), "…")})
	}
	for i, choice := range l.Choices {
		lines = append(lines, line{paint(yellow, fmt.Sprintf("  %d. ", i+1)), plain, Clean(choice)})
	}
	fit := func(text string) string { return ansi.Truncate(text, max(t.cols-1, 1), "…") }
	rule := paint(dim, strings.Repeat("─", max(t.cols-1, 1)))
	rows = append(t.wrap(lines), rule)
	box, y, x := t.Box.rows(max(t.cols-4, 2), max(t.rows/3, 1))
	if t.Box.Empty() {
		box[0] = paint(dim, l.Hint)
	}
	y += len(rows)
	mark := paint(cyan, "› ")
	for _, row := range box {
		rows, mark = append(rows, fit(mark+row)), "  "
	}
	rows = append(rows, rule, fit(paint(dim, "  "+Clean(l.Footer))))
	from := min(max(len(rows)-t.rows, 0), y)
	return rows[from:min(from+t.rows, len(rows))], y - from, x + len("  ")
}
