package observe

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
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

// readMenu reads the dialog that a pattern found at row y. fallback is its
// question if the layout offers no better one.
func (r *reader) readMenu(y int, fallback string) *menu {
	rows := r.rows()
	m := r.readButtons(rows)
	if m == nil {
		m = readList(rows, y)
	}
	heading := rows[:y+1]
	if len(m.choices) > 0 {
		rows = rows[:m.choices[0].y]
		heading = rows
		r.findHighlight(m)
	}
	question, subject := readHeading(heading)
	body := plainText(rows)
	if text := findText(r.Question, body); text != "" {
		question = text
	}
	if r.Subject != nil {
		subject = findText(r.Subject, body)
	}
	if question == "" {
		question = fallback
		if m.typed > 0 {
			question = strings.TrimSuffix(question, strconv.Itoa(m.typed))
		}
	}
	m.question, m.subject = signals.Inert(question, maxQuestion), signals.Inert(subject, maxSubject)
	for i, c := range m.choices {
		m.choices[i].label = signals.Inert(c.label, maxText)
	}
	return m
}

// readReported reads the menu of a blocked report, for a profile that has no pattern to find it by.
// A question's list may be prose, and counts only with a highlight.
func (r *reader) readReported(question string, plain bool) *menu {
	m := r.readMenu(bytes.Count(r.frame.text, newline), question)
	if len(m.choices) == 0 || plain && m.highlighted == 0 {
		return nil
	}
	m.question = cmp.Or(signals.Inert(question, maxQuestion), m.question)
	return m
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

func (r *reader) readButtons(rows []row) *menu {
	if r.Buttons == nil {
		return nil
	}
	text := plainText(rows)
	found, ok := r.Buttons.Find(text)
	if !ok {
		return nil
	}
	before := string(text.Bytes()[:found.Start])
	y := strings.Count(before, "\n")
	x := rows[y].indent + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	m := &menu{sideways: true}
	for part := range strings.SplitAfterSeq(string(text.Bytes()[found.Start:found.End]), "  ") {
		if label := strings.TrimSpace(part); label != "" {
			m.choices = append(m.choices, choice{label: label, x: x + strings.Index(part, label), y: y})
		}
		x += utf8.RuneCountInString(part)
	}
	return m
}

// An item is a row taken apart as a choice.
type item struct {
	choice
	number int // 0 if it has none
	labelX int
}

func readItem(w row, y int) item {
	it := item{choice: choice{y: y}}
	var text string
	text, it.mark = cutPointer(w.text)
	column := func() int { return w.indent + utf8.RuneCountInString(w.text[:len(w.text)-len(text)]) }
	it.x = column()
	it.number, text = cutNumber(text)
	it.labelX = column()
	it.label, _, _ = strings.Cut(text, hintGap)
	return it
}

// cutPointer removes what stands before a choice, and reports whether that marks it as the selected one.
func cutPointer(text string) (rest string, mark bool) {
	for _, lead := range [...]string{"-> ", "=> ", "(•) ", "(*) ", "( ) "} {
		if rest, ok := strings.CutPrefix(text, lead); ok {
			return strings.TrimLeft(rest, " "), lead != "( ) "
		}
	}
	first, size := utf8.DecodeRuneInString(text)
	rest = strings.TrimLeft(text[size:], " ")
	if strings.ContainsRune(pointers+"○◯↑↓", first) && strings.HasPrefix(text[size:], " ") {
		return rest, strings.ContainsRune(pointers, first)
	}
	// Before anything but a number, these would be a bullet or a quotation.
	if n, _ := cutNumber(rest); n > 0 && strings.ContainsRune(pointers+"*", first) {
		return rest, true
	}
	return text, false
}

// cutNumber removes a choice's number, written as "1.", "1)", "(1)", "[1]", "1:" or "1 -". It is 0 if there is none.
func cutNumber(text string) (n int, rest string) {
	head, rest, ok := strings.Cut(text, " ")
	rest, dashed := strings.CutPrefix(rest, "- ")
	digits := strings.Trim(head, ".:()[]")
	if n, err := strconv.Atoi(digits); ok && err == nil && n > 0 && (dashed || !strings.HasSuffix(head, digits)) {
		return n, strings.TrimLeft(rest, " ")
	}
	return 0, text
}

// readList reads the lowest list on the screen that is not far above row y.
func readList(rows []row, y int) *menu {
	for last := len(rows) - 1; last >= max(0, y-reach); last-- {
		var items []item
		switch it := readItem(rows[last], last); {
		case it.number > 0:
			items = numberedItems(rows, it)
		case it.mark:
			items = alignedItems(rows, it)
		}
		if len(items) < 2 {
			continue
		}
		m := &menu{numbered: items[0].number > 0}
		for _, it := range items {
			it.label += continuation(rows, it)
			m.choices = append(m.choices, it.choice)
		}
		return m
	}
	return &menu{}
}

// numberedItems returns the items from 1 to last, or none if some are out of sight.
func numberedItems(rows []row, last item) []item {
	items := []item{last}
	for y := last.y - 1; y >= 0 && items[0].number > 1; y-- {
		it := readItem(rows[y], y)
		if it.number == items[0].number-1 && it.x < items[0].labelX {
			items = slices.Insert(items, 0, it)
		} else if rows[y].text != "" && rows[y].indent < items[0].x-pointerWidth {
			return nil
		}
	}
	if items[0].number != 1 {
		return nil
	}
	return items
}

// alignedItems returns the item with the pointer and its neighbours that start where it does.
func alignedItems(rows []row, marked item) []item {
	items := []item{marked}
	for _, step := range []int{-1, 1} {
		for y := marked.y + step; y >= 0 && y < len(rows) && rows[y].text != ""; y += step {
			it := readItem(rows[y], y)
			if it.x < marked.x || it.mark {
				break
			}
			if it.x == marked.x {
				items = append(items, it)
			}
		}
	}
	slices.SortFunc(items, func(a, b item) int { return a.y - b.y })
	return items
}

// continuation returns the rest of a numbered label that wrapped. A line that
// could have started on the one before it is a description instead.
func continuation(rows []row, it item) (rest string) {
	const padding = 5 // what frames and margins take at the right
	for y := it.y + 1; it.number > 0 && y < len(rows) && rows[y].text != ""; y++ {
		word, _, _ := strings.Cut(rows[y].text, " ")
		// Copilot wraps to under the number, where Codex starts its footer.
		aligned := rows[y].indent == it.labelX || rows[y].indent == it.x && !isCapital(word[0])
		if !aligned || rows[y-1].room > utf8.RuneCountInString(word)+padding || readItem(rows[y], y).number == it.number+1 {
			break
		}
		rest += " " + rows[y].text
	}
	return rest
}

// findHighlight finds the one choice with a pointer, else the one whose
// background differs from that before it, else a number typed at the cursor.
func (r *reader) findHighlight(m *menu) {
	pointed := func(c choice) bool { return c.mark }
	shaded := func(c choice) bool {
		own, before := r.screen.Cell(c.x, c.y), r.screen.Cell(max(c.x-2, 0), c.y)
		return own.Inverse || own.Background != before.Background
	}
	for _, stands := range []func(choice) bool{pointed, shaded} {
		if i := slices.IndexFunc(m.choices, stands); i >= 0 && !slices.ContainsFunc(m.choices[i+1:], stands) {
			m.highlighted = i + 1
			return
		}
	}
	if _, line := r.frame.cutAtCursor(); m.numbered && r.frame.y > m.choices[len(m.choices)-1].y {
		m.typed, _ = strconv.Atoi(string(line[len(strings.TrimRight(string(line), "0123456789")):]))
	}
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
	for _, asks := range []func(string, string) bool{strings.HasSuffix, strings.Contains} {
		i := slices.IndexFunc(paragraphs, func(p string) bool { return asks(p, "?") })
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
