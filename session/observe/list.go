package observe

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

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
	it.x = w.column(len(w.text) - len(text))
	if it.number, text = cutNumber(text); it.number > 0 {
		it.key = strconv.Itoa(it.number)
	}
	it.labelX = w.column(len(w.text) - len(text))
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
		m := &menu{}
		for _, it := range items {
			it.label += continuation(rows, it)
			m.choices = append(m.choices, it.choice)
		}
		return m
	}
	return nil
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
			if it.key = ""; it.x == marked.x {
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

// readShaded reads a list with no numbers or pointer, whose chosen line is in other colours.
// So is a status bar, and so the list must follow a question or stand next to row y.
func (r *reader) readShaded(rows []row, y int) *menu {
	for at := len(rows) - 1; at >= max(0, y-reach); at-- {
		x := rows[at].indent
		belongs := func(i int) bool {
			return i >= 0 && i < len(rows) && rows[i].text != "" && rows[i].indent == x &&
				!asks(rows[i].text) && !isHint(rows[i].text) && (i != y || i == at)
		}
		if !belongs(at) || !r.shaded(choice{label: rows[at].text, x: x, y: at}) {
			continue
		}
		first, last := at, at
		for belongs(first - 1) {
			first--
		}
		for belongs(last + 1) {
			last++
		}
		if first == last || !followsQuestion(rows, first) && !touches(first, last, y) {
			continue
		}
		m := &menu{}
		for i := first; i <= last; i++ {
			m.choices = append(m.choices, choice{label: rows[i].text, x: x, y: i})
		}
		return m
	}
	return nil
}
