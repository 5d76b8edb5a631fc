package observe

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"roost/profile"
	"roost/signals"
)

const (
	pointers = "❯›>●▶▸►→➜➤◉»"
	// pointerWidth is the room that a pointer and its space take before a choice.
	pointerWidth = 2
	// reach is how many rows may lie between a menu's choices and a matched line below them.
	reach = 6
	// hintGap parts a choice or a question from a hint to its right.
	hintGap = "      "
)

// A row is one line of the screen without its frame.
type row struct {
	indent int // in characters, the frame's included
	text   string
	rule   bool // it is only a horizontal line
	room   int  // the columns left before the frame or the screen's edge
}

func (r *reader) rows() []row {
	cols, _ := r.screen.Size()
	var rows []row
	for line := range strings.SplitSeq(string(r.frame.text), "\n") {
		line = withoutPanel(line)
		body := strings.TrimLeftFunc(line, isFrame)
		w := row{indent: utf8.RuneCountInString(line[:len(line)-len(body)]), text: strings.TrimRightFunc(body, isFrame)}
		w.rule = w.text == "" && strings.ContainsAny(line, "─━═╌┄")
		w.room = cols - w.indent - utf8.RuneCountInString(w.text)
		rows = append(rows, w)
	}
	return rows
}

// column returns where the byte at offset in the row's text stands.
func (w row) column(offset int) int { return w.indent + utf8.RuneCountInString(w.text[:offset]) }

// readMenu reads the dialog that a pattern found at row y. fallback is its
// question if the layout offers no better one.
func (r *reader) readMenu(y int, fallback string) *menu {
	rows := r.rows()
	m := r.readChoices(rows, y)
	heading := rows[:y+1]
	if len(m.choices) > 0 {
		rows = rows[:m.choices[0].y]
		heading = rows
		m.highlighted, m.typed = r.highlight(m), r.typedChoice(m)
	}
	question, subject := readHeading(heading)
	// A line of just "[y/n]" has its question above it.
	if m.line != "" && (!asks(question) || !strings.ContainsAny(m.line[:1], "([")) {
		question, subject = m.line, linesAbove(rows)
	}
	body := plainText(rows)
	if text := findText(r.Question, body); text != "" {
		question = text
	}
	if r.Subject != nil {
		subject = findText(r.Subject, body)
	}
	m.question, m.subject = signals.Inert(cmp.Or(question, m.untyped(fallback)), maxQuestion), signals.Inert(subject, maxSubject)
	for i, c := range m.choices {
		m.choices[i].label = signals.Inert(c.label, maxText)
	}
	return m
}

// readChoices tries each layout, the surest first. It finds an empty menu if there is none.
func (r *reader) readChoices(rows []row, y int) *menu {
	last := len(rows) - 1
	// "Go on? (y/n)" under a numbered plan is not about its steps.
	if m := cmp.Or(r.readButtons(rows), r.readLetters(rows, last)); m != nil {
		return m
	}
	list, top := readList(rows, y), max(0, y-reach)
	if list != nil {
		if top = list.choices[len(list.choices)-1].y + 1; r.highlight(list) > 0 {
			return list
		}
	}
	for at := last; at >= top; at-- {
		if m := cmp.Or(readNumbers(rows[at], at), r.readRow(rows, at, y)); m != nil {
			return m
		}
	}
	if y >= top {
		list = cmp.Or(r.readLetters(rows, y), list)
	}
	return cmp.Or(list, r.readShaded(rows, y), &menu{})
}

// readAsked reads the choices of a question in plain text, found at row y, or nil.
// A list with no highlight may be prose, and counts only beside the question.
func (r *reader) readAsked(y int, question string) *menu {
	m := r.readMenu(y, question)
	if len(m.choices) == 0 || m.highlighted == 0 && m.line == "" && !touches(m.choices[0].y, m.choices[len(m.choices)-1].y, y) {
		return nil
	}
	return m.asking(question)
}

// readReported reads the choices of a blocked report, which no pattern has found, or nil.
func (r *reader) readReported(question string, plain bool) *menu {
	last := bytes.Count(r.frame.text, newline)
	if plain {
		return r.readAsked(last, question)
	}
	if m := r.readMenu(last, question); len(m.choices) > 0 {
		return m.asking(question)
	}
	return nil
}

// readInverse reads the choices under the last question on the screen if one is in inverse video, else nil.
func (r *reader) readInverse() *menu {
	const farthest = 14 // rows from the question to the screen's end
	text := r.frame.text
	at := bytes.LastIndex(text, []byte("?\n"))
	if at < 0 || bytes.Count(text[at:], newline) > farthest {
		return nil
	}
	y := bytes.Count(text[:at], newline)
	m := r.readMenu(y, "")
	if m.highlighted == 0 || m.choices[0].y <= y || m.choices[0].y > y+2 {
		return nil
	}
	if c := m.choices[m.highlighted-1]; !r.screen.Cell(c.x, c.y).Inverse || !r.shaded(c) {
		return nil
	}
	return m
}

// touches reports whether row y is within rows first to last, or at most a blank line away.
func touches(first, last, y int) bool { return first-2 <= y && y <= last+2 }

func asks(text string) bool { return strings.HasSuffix(text, "?") || strings.HasSuffix(text, ":") }

func followsQuestion(rows []row, y int) bool {
	return slices.ContainsFunc(rows[max(0, y-2):y], func(w row) bool { return asks(w.text) })
}

// linesAbove returns the end of the last paragraph, which is what a question on the next line is about.
func linesAbove(rows []row) string {
	const most = 3
	var lines []string
	for _, w := range slices.Backward(rows) {
		if len(lines) == most || w.text == "" && len(lines) > 0 {
			break
		} else if w.text != "" {
			lines = slices.Insert(lines, 0, w.text)
		}
	}
	return strings.Join(lines, " ")
}

// plainText is what the question, subject and buttons patterns see: no frames
// or indents, and each rule as a single "─".
func plainText(rows []row) *profile.Text {
	var b []byte
	for _, w := range rows {
		if w.rule {
			b = append(b, "─"...)
		}
		b = append(append(b, w.text...), '\n')
	}
	text := new(profile.Text)
	text.Set(b)
	return text
}

// highlight returns the one choice with a pointer, else the one in other colours, from 1; else 0.
func (r *reader) highlight(m *menu) int {
	pointed := func(c choice) bool { return c.mark }
	filled := func(c choice) bool { return r.screen.Cell(c.x, c.y).Background != 0 }
	for _, stands := range []func(choice) bool{pointed, r.shaded, filled} {
		if i := slices.IndexFunc(m.choices, stands); i >= 0 && !slices.ContainsFunc(m.choices[i+1:], stands) {
			return i + 1
		}
	}
	return 0
}

// shaded reports whether c is inverse, or on another background than what is before it.
// One such cell is only an agent's own cursor.
func (r *reader) shaded(c choice) bool {
	own, next, before := r.screen.Cell(c.x, c.y), r.screen.Cell(c.x+min(len(c.label), 2)-1, c.y), r.screen.Cell(c.x-2, c.y)
	return own.Inverse && next.Inverse || own.Background != before.Background && own.Background == next.Background
}

// typedChoice returns the choice whose key stands before the cursor, from 1, or 0.
func (r *reader) typedChoice(m *menu) int {
	_, line := r.frame.cutAtCursor()
	if last := m.choices[len(m.choices)-1]; r.frame.y < last.y || r.frame.y == last.y && m.line == "" && !m.sideways {
		return 0
	}
	word := string(line[len(bytes.TrimRightFunc(line, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })):])
	return slices.IndexFunc(m.choices, func(c choice) bool { return c.key != "" && c.key == word }) + 1
}

// readHeading reads the rows above a menu's choices. The question is the
// nearest paragraph that asks something, and the subject is the paragraph
// between it and the choices, else the one before it.
func readHeading(rows []row) (question, subject string) {
	const farthest = 4
	var paragraphs []string // the nearest first
	fresh := true
	for _, w := range slices.Backward(rows) {
		text, _, _ := strings.Cut(w.text, hintGap)
		switch {
		case text == "":
		case fresh:
			paragraphs = append(paragraphs, text)
		default:
			paragraphs[len(paragraphs)-1] = text + " " + paragraphs[len(paragraphs)-1]
		}
		// Agents leave no blank line above a question, so its capital marks its start.
		fresh = text == "" || startsQuestion(paragraphs[len(paragraphs)-1])
	}
	paragraphs = paragraphs[:min(len(paragraphs), farthest)]
	for _, has := range []func(string, string) bool{strings.HasSuffix, strings.Contains} {
		i := slices.IndexFunc(paragraphs, func(p string) bool { return has(p, "?") })
		switch {
		case i > 0:
			return paragraphs[i], paragraphs[0]
		case i == 0 && len(paragraphs) > 1:
			return paragraphs[0], paragraphs[1]
		case i == 0:
			return paragraphs[0], ""
		}
	}
	if len(paragraphs) > 0 {
		return paragraphs[0], ""
	}
	return "", ""
}

func startsQuestion(text string) bool { return isCapital(text[0]) && strings.HasSuffix(text, "?") }

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }
