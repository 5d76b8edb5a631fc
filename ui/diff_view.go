package ui

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"roost/session/worktree"
	"roost/ui/look"
)

func (p *diffPage) view(m *model, width, height int) (string, []string, []hint) {
	t, title := m.theme, "Changes of "+inert(p.row.Name)
	if len(p.entries) == 0 {
		return title, append([]string{""}, message(t, t.Muted, " ", p.absent, width, height-1)...), []hint{{"back", "close"}}
	}
	lines := []string{p.summary(t, width)}
	if height >= roomyHeight {
		lines = append(lines, "")
	}
	height = max(1, height-len(lines))
	if width < besideWidth {
		lines = append(lines, p.body(t, width, height)...)
	} else {
		side := min(width/4, 44)
		body, files := look.Block(p.body(t, width-side-1, height), height), p.files(t, side, height)
		for i := range body {
			lines = append(lines, look.Fit(files[i], side)+t.Line.On("│")+body[i])
		}
	}
	hints := []hint{{"submit", "comment"}, {"complete", "next file"}, {"merge", "merge"}, {"find", "find a file"}, {"back", "close"}}
	if p.row.Worktree == "" {
		hints = slices.Delete(hints, 2, 3)
	}
	return title, lines, hints
}

func (p *diffPage) summary(t look.Theme, width int) string {
	totals := t.Dotted(t.Muted.On(fmt.Sprint("file ", p.entries[p.at].file+1, " of ", len(p.diff.Files))), lineCounts(t, p.diff.Count)) + " "
	branches := inert(p.diff.Branch)
	if p.diff.Into != "" {
		branches += " → " + inert(p.diff.Into)
	}
	return look.Spread(" "+t.Muted.On(look.CutLeft(branches, width-look.Width(totals)-3)), totals, width)
}

// files is the column beside the changes on a wide screen.
func (p *diffPage) files(t look.Theme, width, height int) (lines []string) {
	at := p.entries[p.at].file
	top := max(0, min(at-height/2, len(p.diff.Files)-height))
	for i, f := range p.diff.Files[top:min(top+height, len(p.diff.Files))] {
		lines = append(lines, selectable(t, top+i == at, fileLine(t, f, width-1), width))
	}
	return look.Block(lines, height)
}

// fileLine is a file's status, path and counts, in exactly width columns.
func fileLine(t look.Theme, f worktree.File, width int) string {
	letter := map[worktree.Status]string{
		worktree.Modified: t.Asking.On("M"), worktree.Added: t.Good.On("A"), worktree.Deleted: t.Bad.On("D"), worktree.Renamed: t.Working.On("R"),
	}[f.Status]
	counts := " " + lineCounts(t, f.Count) + " "
	dir, name := path.Split(look.CutLeft(inert(f.Path), width-2-look.Width(counts)))
	return look.Spread(letter+" "+t.Muted.On(dir)+name, counts, width)
}

// body draws only the entries on screen, and scrolls just enough to show the cursor's.
func (p *diffPage) body(t look.Theme, width, height int) (lines []string) {
	// The heading of the file that the screen starts in stays above it.
	firstFitting := func(last int) int {
		for used := 0; last >= 0; last-- {
			if used += len(p.entry(t, last, width, height)); used > height || used == height && p.entries[last].Kind != fileHeading {
				break
			}
		}
		return last + 1
	}
	p.top = max(0, min(max(p.top, firstFitting(p.at)), p.at, firstFitting(len(p.entries)-1)))
	if e := p.entries[p.top]; e.Kind != fileHeading && height > 1 {
		lines = append(lines, p.heading(t, e.file, false, width))
	}
	for p.shown = 0; p.top+p.shown < len(p.entries) && len(lines) < height; p.shown++ {
		lines = append(lines, p.entry(t, p.top+p.shown, width, height)...)
	}
	if len(lines) > height {
		p.shown = max(1, p.shown-1)
	}
	return lines[:min(len(lines), height)]
}

// excerpt returns exactly height lines from the start, with no cursor.
func (p diffPage) excerpt(t look.Theme, width, height int) (lines []string) {
	p.at = -1
	for i := 0; i < len(p.entries) && len(lines) < height; i++ {
		lines = append(lines, p.entry(t, i, width, height)...)
	}
	return look.Block(lines, height)
}

func (p *diffPage) heading(t look.Theme, file int, selected bool, width int) string {
	f := p.diff.Files[file]
	var notes []string
	if f.Status == worktree.Renamed {
		notes = append(notes, t.Muted.On("from "+look.CutLeft(inert(f.From), width/4)))
	} else if f.Status != worktree.Modified {
		notes = append(notes, t.Muted.On(string(f.Status)))
	}
	if f.Binary {
		notes = append(notes, t.Muted.On("binary"))
	}
	if f.Mode != "" {
		notes = append(notes, t.Muted.On("mode "+inert(f.Mode)))
	}
	right := look.Cut(" "+t.Dotted(append(notes, lineCounts(t, f.Count))...)+" ", width/2)
	line := look.Spread(look.Bold.On(look.CutLeft(inert(f.Path), width-1-look.Width(right))), right, width-1)
	return look.Cut(t.Selected.Behind(cursorMark(t, selected)+line), width)
}

func cursorMark(t look.Theme, selected bool) string {
	if selected {
		return t.Accent.On("▌")
	}
	return " "
}

// entry returns the lines of one entry and of its comments. A long line wraps, up to the screen's height.
func (p *diffPage) entry(t look.Theme, at, width, height int) (lines []string) {
	e, mark := p.entries[at], cursorMark(t, at == p.at)
	margin := look.Spaces(p.digits + 1)
	switch e.Kind {
	case fileGap:
		return []string{""}
	case fileHeading:
		lines = []string{p.heading(t, e.file, at == p.at, width)}
	case worktree.Hunk:
		lines = []string{mark + margin + t.Muted.On("⋯ "+inert(e.Text))}
	case worktree.Remark:
		lines = []string{mark + margin + t.Muted.On("  no newline at the end")}
	default:
		lines = p.code(t, at, width, max(1, height-2))
	}
	for _, comment := range p.comments[p.place(at)] {
		lines = append(lines, look.Indent(" "+margin+t.Accent.On("┃ "), t.Accent, look.Wrap(inert(comment), width-p.digits-5, 3))...)
	}
	for i := range lines {
		lines[i] = look.Cut(lines[i], width)
	}
	return lines
}

func (p *diffPage) code(t look.Theme, at, width, limit int) (lines []string) {
	e := p.entries[at]
	room := max(2, width-p.digits-4)
	text := codeText(e.Text, room, limit)
	var tint look.Tint
	signStyle, numberStyle := t.Muted, t.Muted
	switch e.Kind {
	case worktree.Plus:
		tint, signStyle = t.Added, t.Good
	case worktree.Minus:
		tint, signStyle = t.Removed, t.Bad
	}
	if at == p.at {
		numberStyle = t.Accent.Bold()
		if e.Kind == worktree.Context {
			tint.Line = t.Selected
		}
	}
	var from, to int
	if other, ok := p.counterpart(at); ok {
		from, to = changedPart(text, codeText(other.Text, room, limit))
	}
	gutter := numberStyle.On(fmt.Sprintf("%*d", p.digits, number(e.Line))) + " " + signStyle.On(string(e.Kind)) + " "
	for start := 0; len(lines) < limit && (start < len(text) || lines == nil); gutter = look.Spaces(p.digits+1) + t.Muted.On("↪") + " " {
		end := start + len(ansi.Truncate(text[start:], room, ""))
		if space := strings.LastIndexByte(text[start:end], ' '); end < len(text) && space > room*2/3 {
			end = start + space + 1
		}
		a, b := min(max(from, start), end), min(max(to, start), end)
		piece := text[start:a] + tint.Word.On(text[a:b]) + text[b:end]
		if start = end; len(lines) == limit-1 && end < len(text) {
			piece = look.Cut(piece+"……", room)
		}
		lines = append(lines, cursorMark(t, at == p.at)+tint.Line.Behind(gutter+look.Fit(piece, room)))
	}
	return lines
}

// codeText returns a line fit to show, with no more of it than could fill that many columns and rows.
func codeText(text string, cols, rows int) string {
	tab := "    "
	if cols < 60 {
		tab = "  "
	}
	return strings.ReplaceAll(worktree.Printable(text[:min(len(text), utf8.UTFMax*(cols+1)*rows)]), "\t", tab)
}

// counterpart returns the line that this one replaced, or that replaced it: where as many lines came as went.
func (p *diffPage) counterpart(at int) (diffEntry, bool) {
	const longestRun = 20
	run := func(from, step int, kind worktree.Kind) (n int) {
		for ; n <= longestRun && 0 <= from && from < len(p.entries) && p.entries[from].Kind == kind; from += step {
			n++
		}
		return n
	}
	border, step := at+run(at, 1, worktree.Minus), 1 // the first added line
	if p.entries[at].Kind == worktree.Plus {
		border, step = at-run(at, -1, worktree.Plus)+1, -1
	} else if p.entries[at].Kind != worktree.Minus {
		return diffEntry{}, false
	}
	if n := run(border, 1, worktree.Plus); 0 < n && n <= longestRun && n == run(border-1, -1, worktree.Minus) {
		return p.entries[at+step*n], true
	}
	return diffEntry{}, false
}

// changedPart returns the whole words of text between what it starts and ends with in common with other.
// It is empty when the two have too little in common for that to help.
func changedPart(text, other string) (from, to int) {
	shorter, tail := min(len(text), len(other)), 0
	for from < shorter && text[from] == other[from] {
		from++
	}
	for from+tail < shorter && text[len(text)-1-tail] == other[len(other)-1-tail] {
		tail++
	}
	inWord := func(i int) bool {
		return text[i] >= utf8.RuneSelf || text[i] == '_' || unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i]))
	}
	for to = len(text) - tail; 0 < to && to < len(text) && inWord(to) && inWord(to-1); {
		to++
	}
	for 0 < from && from < len(text) && inWord(from) && inWord(from-1) {
		from--
	}
	if len(strings.TrimSpace(text[:from]))+len(text)-to < 4 {
		return 0, 0
	}
	return from, to
}
