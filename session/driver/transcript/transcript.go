// Package transcript draws a driven session as terminal output: finished lines, which
// scroll into history, and beneath them a live part that is drawn again at each change.
package transcript

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	maxLine     = 4 << 10 // bytes; a longer line is broken
	keptLines   = 300     // to fill the screen again after a resize
	resultLines = 8       // of a tool's output
	diffLines   = 40      // of a change that nobody is asked to approve
)

// A Transcript is not safe for concurrent use. All text given to it is made inert.
type Transcript struct {
	Box Box

	screen, log io.Writer
	cols, rows  int
	resized     bool
	lines       []line // the latest finished ones
	fresh       int    // how many of them are yet to be drawn
	live        string // as last drawn
	above       int    // rows of the live part above the cursor

	speaking bool   // a message has begun
	fenced   bool   // a code fence in it is open
	partial  string // its unfinished line
	last     string
}

// New returns a transcript for a blank screen. The log gets each finished line, plain and unwrapped.
func New(screen, log io.Writer, cols, rows int) *Transcript {
	return &Transcript{screen: screen, log: log, cols: cols, rows: rows}
}

// Resize makes the next Draw wrap the whole screen again.
func (t *Transcript) Resize(cols, rows int) { t.cols, t.rows, t.resized = cols, rows, true }

// Last returns the last line that the agent has said since the last reply.
func (t *Transcript) Last() string { return t.last }

func (t *Transcript) add(l line) {
	t.lines = append(t.lines, l)
	t.fresh++
}

// cut returns the first line of text, or as much of it as a line may hold, and whether it is finished.
func cut(text string) (first, rest string, finished bool) {
	if first, _, finished = strings.Cut(text[:min(len(text), maxLine)], "\n"); finished {
		return strings.TrimSuffix(first, "\r"), text[len(first)+1:], true
	} else if len(text) <= maxLine {
		return text, "", false
	}
	end := strings.LastIndexByte(first, ' ') + 1
	if end == 0 {
		end = maxLine
		for end > maxLine-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
	}
	return text[:end], text[end:], true
}

// block adds up to limit lines of text under one mark.
func (t *Transcript) block(mark, text string, limit int, style func(string) string) {
	indent := strings.Repeat(" ", ansi.StringWidth(mark))
	for text = strings.TrimRight(text, "\r\n"); text != ""; mark, limit = indent, limit-1 {
		if limit == 0 {
			t.add(line{indent, dim, fmt.Sprintf("… %d more lines", strings.Count(text, "\n")+1)})
			return
		}
		var first string
		first, text, _ = cut(text)
		t.add(line{mark, style(first), Clean(first)})
	}
}

func all(style string) func(string) string { return func(string) string { return style } }

const unlimited = -1

// gap ends the message, and leaves one blank line.
func (t *Transcript) gap() {
	t.EndMessage()
	if n := len(t.lines); n > 0 && t.lines[n-1].text != "" {
		t.add(line{})
	}
}

// Reply adds what the agent was sent.
func (t *Transcript) Reply(text string) {
	t.gap()
	t.block(paint(cyan, "› "), text, unlimited, all(bold))
	t.last = ""
}

// Say adds a piece of the agent's message.
func (t *Transcript) Say(text string) {
	for text, t.partial = t.partial+text, ""; text != ""; {
		if !t.speaking {
			if text = strings.TrimLeft(text, "\r\n"); text == "" {
				return
			}
			t.gap()
		}
		first, rest, finished := cut(text)
		if !finished {
			t.partial = first
			return
		}
		l := t.said(first)
		t.add(l)
		if strings.TrimSpace(first) != "" && !isFence(first) {
			t.last = ansi.Strip(l.text)
		}
		text, t.speaking, t.fenced = rest, true, t.fenced != isFence(first)
	}
}

func (t *Transcript) said(text string) line {
	l := markdown(Clean(text), t.fenced)
	if l.mark = "  "; !t.speaking {
		l.mark = "● "
	}
	return l
}

// EndMessage finishes the agent's message.
func (t *Transcript) EndMessage() {
	if t.partial != "" {
		t.Say("\n")
	}
	t.speaking, t.fenced = false, false
}

// Tool adds a tool call.
func (t *Transcript) Tool(name, subject string) {
	t.gap()
	t.add(toolLine(name, subject))
}

func toolLine(name, subject string) line {
	first, rest, _ := cut(subject)
	if rest != "" {
		first += " …"
	}
	name, _, _ = cut(name)
	return line{paint(green, "▸ "), plain, paint(bold, Clean(name)) + " " + Clean(first)}
}

// Diff adds the start of a change.
func (t *Transcript) Diff(diff string) { t.block("    ", diff, diffLines, diffStyle) }

// Result adds the start of a tool's output.
func (t *Transcript) Result(output string, failed bool) {
	t.EndMessage()
	style := dim
	if failed {
		style = red
	}
	t.block(paint(dim, "  └ "), strings.ReplaceAll(ansi.Strip(output), "\r", ""), resultLines, all(style))
}

// Approve adds a question about a tool call, after the whole of its command or change.
func (t *Transcript) Approve(question, name, subject, diff string) {
	if t.EndMessage(); len(t.lines) == 0 || t.lines[len(t.lines)-1] != toolLine(name, subject) {
		t.Tool(name, subject)
	}
	if _, rest, _ := cut(subject); rest != "" {
		t.block("    ", subject, unlimited, all(cyan))
	}
	t.block("    ", diff, unlimited, diffStyle)
	t.Ask(question)
}

// Ask adds a question.
func (t *Transcript) Ask(question string) {
	t.EndMessage()
	t.block(paint(yellow, "  ? "), question, unlimited, all(bold))
}

// Note adds a remark of roost's own.
func (t *Transcript) Note(text string) {
	t.gap()
	t.block(paint(dim, "· "), text, diffLines, all(dim))
}

// Fail adds an error.
func (t *Transcript) Fail(text string) {
	t.gap()
	t.block(paint(red, "✗ "), text, diffLines, all(red))
}
