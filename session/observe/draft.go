package observe

import (
	"bytes"
	"strings"
)

// readDraft returns the first line of the user's text in the input box, which
// spans the frame's text from start to end. A placeholder or a suggestion is
// not the user's: it is faint, or coloured with the cursor yet to enter it.
func (r *reader) readDraft(start, end int) string {
	text, draft := r.frame.text, ""
	for line := range bytes.Lines(text[start:end]) {
		own := withoutPanel(string(line))
		if i := strings.IndexFunc(own, isText); i >= 0 {
			start, draft = start+i, strings.TrimRightFunc(own[i:], isFrame)
			break
		}
		start += len(line)
	}
	if draft == "" {
		return ""
	}
	y := bytes.Count(text[:start], newline)
	x := r.column(y, start-rowStart(text, y))
	cell := r.screen.Cell(x, y)
	if next := r.screen.Cell(x+1, y); cell.Inverse || cell.Background != next.Background {
		cell = next // the first is under the agent's own cursor
	}
	below := r.frame.y - y
	entered := below == 0 && r.frame.x > x || below > 0 && below <= bytes.Count(text[start:end], newline)
	// A draft stays one when the cursor goes back to its start.
	if cell.Faint || cell.Coloured && !entered && !strings.HasSuffix(r.view.draft, draft) {
		return ""
	}
	return draft
}

// column returns the column of the byte at offset in row y's text.
func (r *reader) column(y, offset int) int {
	cols, _ := r.screen.Size()
	x := 0
	for ; x < cols-1 && (offset > 0 || r.screen.Cell(x, y).Text == ""); x++ {
		offset -= len(r.screen.Cell(x, y).Text)
	}
	return x
}

// DraftLine returns the first line of what the input box holds.
func (o *Observer) DraftLine() string { return o.view.draft }

// ClearKeys returns what to press, repeatedly until Draft is false, to empty the input box.
func (o *Observer) ClearKeys() string {
	if o.reader.clear != "" {
		return o.reader.clear
	}
	// Kill to the end of the line and to its start, then join it to the one before.
	return "\x0b\x15\x7f"
}
