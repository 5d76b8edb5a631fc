package observe

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

var (
	// letterList is "(y/n)", "[Y/n]" or "[y,n,q,?]". What follows may be a default, and then what was typed.
	letterList = lazily(`[(\[]([A-Za-z]+(?: ?[/,|] ?(?:[A-Za-z]+|\?|\[\w+\]))+)[)\]](?: *[(\[][^)\]]*[)\]])?[ ?:>›»]*(\w*)$`)
	// markedWord is "(Y)es" or "[n]o".
	markedWord = lazily(`(?:^|[ /,(\[])[(\[]([A-Za-z])[)\]]( ?[A-Za-z][\w' ]*\w|[a-z])`)
	// numberedWord is the start of "1) Yes" or "[1] Yes".
	numberedWord = lazily(`(?:^|\s)[(\[]?(\d+)[.:)\]] +`)
	// button is a label that two spaces, a slash or a pointer parts from the next.
	button = lazily(`(?:[` + pointers + `○◯] )?[^ /|` + pointers + `○◯]\S*(?: [^ /|` + pointers + `○◯]\S*)*|<[^>]+>`)
	// keyHint is a footer such as "Enter to select".
	keyHint = lazily(`(?i)[↑↓←→]|\b(?:arrows?|(?:enter|esc|tab|space)(?: to |:)|press )`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func isHint(text string) bool { return keyHint().MatchString(text) }

// readLetters reads a question that ends in the letters that answer it, and on row y.
func (r *reader) readLetters(rows []row, y int) *menu {
	line, first := rows[y].text, y
	if readItem(rows[y], y).number > 0 {
		return nil // one choice of a list
	}
	for ; first > 0 && r.screen.Wrapped(first-1); first-- {
		line = string(lineAt(r.frame.text, rowStart(r.frame.text, first-1))) + line
	}
	choices, typed := listedLetters(line)
	if choices == nil {
		choices, typed = markedLetters(line)
	}
	// With the cursor gone from it, what follows the letters is an old answer.
	if len(choices) < 2 || typed != "" && r.frame.y != y {
		return nil
	}
	for i := range choices {
		choices[i].y = first
	}
	return &menu{choices: choices, line: strings.TrimSuffix(line, typed)}
}

func listedLetters(line string) (choices []choice, typed string) {
	found := letterList().FindStringSubmatch(line)
	if found == nil {
		return nil, ""
	}
	for _, word := range strings.FieldsFunc(found[1], func(c rune) bool { return strings.ContainsRune(" /,|", c) }) {
		if word[0] == '[' { // ssh's "[fingerprint]" is no word to type
			continue
		}
		choices = append(choices, choice{label: word, key: word})
	}
	// A capital marks the default, unless it is a choice of its own, as in git's "j,J".
	for i, c := range choices {
		if key := strings.ToLower(c.key); !slices.ContainsFunc(choices, func(c choice) bool { return c.key == key }) {
			choices[i].key = key
		}
		choices[i].label = cmp.Or(map[string]string{"y": "Yes", "yes": "Yes", "n": "No", "no": "No"}[choices[i].key], c.label)
	}
	// Other words in brackets, such as "(and/or)", are prose.
	if !slices.ContainsFunc(choices, func(c choice) bool { return c.label == "Yes" || len(c.key) == 1 }) {
		return nil, ""
	}
	return choices, found[2]
}

func markedLetters(line string) (choices []choice, typed string) {
	for _, found := range markedWord().FindAllStringSubmatch(line, -1) {
		label, whole := strings.CutPrefix(found[2], " ")
		if !whole {
			label = found[1] + label
		}
		choices = append(choices, choice{label: label, key: strings.ToLower(found[1])})
	}
	if i := strings.LastIndexAny(line, "?:>"); i >= 0 && !strings.ContainsAny(line[i:], ")]") {
		typed = strings.TrimSpace(line[i+1:])
	}
	return choices, typed
}

// readNumbers reads choices that are numbered from 1 along row y.
func readNumbers(w row, y int) *menu {
	var starts [][]int
	for _, at := range numberedWord().FindAllStringSubmatchIndex(w.text, -1) {
		if w.text[at[2]:at[3]] == strconv.Itoa(len(starts)+1) {
			starts = append(starts, at)
		}
	}
	if len(starts) < 2 {
		return nil
	}
	m := &menu{sideways: true}
	before := w.text[:starts[0][0]]
	for i, at := range starts {
		label := w.text[at[1]:]
		if i+1 < len(starts) {
			label = w.text[at[1]:starts[i+1][0]]
		} else if end := strings.IndexAny(label, ":?>"); end > 0 { // a prompt follows
			label, _, _ = strings.Cut(label[:end], "  ")
		}
		last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(w.text[:at[0]]))
		m.choices = append(m.choices, choice{
			label: strings.TrimRight(label, " ,;/|"+pointers), key: strconv.Itoa(i + 1),
			x: w.column(at[2]), y: y, mark: strings.ContainsRune(pointers, last),
		})
	}
	m.line = strings.TrimRight(before, " "+pointers)
	return m
}

// readRow reads buttons along row y, of which one has a pointer or other colours.
// They must follow a question, there or just above, or stand next to the row that matched.
func (r *reader) readRow(rows []row, y, matched int) *menu {
	w, m := rows[y], &menu{sideways: true}
	start := strings.LastIndexAny(w.text, "?:") + 1
	if m.line = w.text[:start]; strings.HasPrefix(w.text, "> ") {
		return nil // a line of input
	}
	for _, at := range button().FindAllStringIndex(w.text[start:], -1) {
		text := w.text[start+at[0] : start+at[1]]
		label, mark := cutPointer(text)
		label = strings.Trim(label, "[]<> ")
		m.choices = append(m.choices, choice{label: label, x: w.column(start + at[0] + strings.Index(text, label)), y: y, mark: mark})
	}
	if len(m.choices) < 2 || isHint(w.text[start:]) || start == 0 && !followsQuestion(rows, y) && !touches(y, y, matched) || r.highlight(m) == 0 {
		return nil
	}
	return m
}

// readButtons reads the row that the profile's pattern finds.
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
