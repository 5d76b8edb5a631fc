package diffview

import (
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"roost/session/worktree"
	"roost/ui/look"
)

// Draw returns the summary and the changes, with the files beside them if that is asked for.
func (v *View) Draw(t look.Theme, width, height int, roomy, withFiles bool) []string {
	lines := []string{v.summary(t, width)}
	if roomy {
		lines = append(lines, "")
	}
	height = max(1, height-len(lines))
	if !withFiles {
		return append(lines, v.body(t, width, height)...)
	}
	side := min(width/4, 44)
	body, files := look.Block(v.body(t, width-side-1, height), height), v.files(t, side, height)
	for i := range body {
		lines = append(lines, look.Fit(files[i], side)+t.Line.On("│")+body[i])
	}
	return lines
}

func (v *View) summary(t look.Theme, width int) string {
	totals := t.Dotted(t.Muted.On(fmt.Sprint("file ", v.entries[v.at].file+1, " of ", len(v.diff.Files))), t.Lines(v.diff.Count)) + " "
	branches := look.Inert(v.diff.Branch)
	if v.diff.Into != "" {
		branches += " → " + look.Inert(v.diff.Into)
	}
	return look.Spread(" "+t.Muted.On(look.CutLeft(branches, width-look.Width(totals)-3)), totals, width)
}

// files is the column beside the changes on a wide screen.
func (v *View) files(t look.Theme, width, height int) (lines []string) {
	at := v.entries[v.at].file
	top := max(0, min(at-height/2, len(v.diff.Files)-height))
	for i, f := range v.diff.Files[top:min(top+height, len(v.diff.Files))] {
		lines = append(lines, t.Selectable(top+i == at, FileLine(t, f, width-1), width))
	}
	return look.Block(lines, height)
}

// FileLine is a file's status, path and counts, in exactly width columns.
func FileLine(t look.Theme, f worktree.File, width int) string {
	letter := map[worktree.Status]string{
		worktree.Modified: t.Asking.On("M"), worktree.Added: t.Good.On("A"), worktree.Deleted: t.Bad.On("D"), worktree.Renamed: t.Working.On("R"),
	}[f.Status]
	counts := " " + t.Lines(f.Count) + " "
	dir, name := path.Split(look.CutLeft(look.Inert(f.Path), width-2-look.Width(counts)))
	return look.Spread(letter+" "+t.Muted.On(dir)+name, counts, width)
}

// body draws only the entries on screen, and scrolls just enough to show the cursor's.
func (v *View) body(t look.Theme, width, height int) (lines []string) {
	// The heading of the file that the screen starts in stays above it.
	firstFitting := func(last int) int {
		for used := 0; last >= 0; last-- {
			if used += len(v.draw(t, last, width, height)); used > height || used == height && v.entries[last].Kind != fileHeading {
				break
			}
		}
		return last + 1
	}
	v.top = max(0, min(max(v.top, firstFitting(v.at)), v.at, firstFitting(len(v.entries)-1)))
	if e := v.entries[v.top]; e.Kind != fileHeading && height > 1 {
		lines = append(lines, v.heading(t, e.file, false, width))
	}
	for v.shown = 0; v.top+v.shown < len(v.entries) && len(lines) < height; v.shown++ {
		lines = append(lines, v.draw(t, v.top+v.shown, width, height)...)
	}
	if len(lines) > height {
		v.shown = max(1, v.shown-1)
	}
	return lines[:min(len(lines), height)]
}

// Excerpt returns exactly height lines from the start, with no cursor.
func (v View) Excerpt(t look.Theme, width, height int) (lines []string) {
	v.at = -1
	for i := 0; i < len(v.entries) && len(lines) < height; i++ {
		lines = append(lines, v.draw(t, i, width, height)...)
	}
	return look.Block(lines, height)
}

func (v *View) heading(t look.Theme, file int, selected bool, width int) string {
	f := v.diff.Files[file]
	var notes []string
	if f.Status == worktree.Renamed {
		notes = append(notes, t.Muted.On("from "+look.CutLeft(look.Inert(f.From), width/4)))
	} else if f.Status != worktree.Modified {
		notes = append(notes, t.Muted.On(string(f.Status)))
	}
	if f.Binary {
		notes = append(notes, t.Muted.On("binary"))
	}
	if f.Mode != "" {
		notes = append(notes, t.Muted.On("mode "+look.Inert(f.Mode)))
	}
	right := look.Cut(" "+t.Dotted(append(notes, t.Lines(f.Count))...)+" ", width/2)
	line := look.Spread(look.Bold.On(look.CutLeft(look.Inert(f.Path), width-1-look.Width(right))), right, width-1)
	return look.Cut(t.Selected.Behind(t.Cursor(selected)+line), width)
}

// draw returns the lines of one entry and of its comments. A long line wraps, up to the screen's height.
func (v *View) draw(t look.Theme, at, width, height int) (lines []string) {
	e, mark := v.entries[at], t.Cursor(at == v.at)
	margin := look.Spaces(v.digits + 1)
	switch e.Kind {
	case fileGap:
		return []string{""}
	case fileHeading:
		lines = []string{v.heading(t, e.file, at == v.at, width)}
	case worktree.Hunk:
		lines = []string{mark + margin + t.Muted.On("⋯ "+look.Inert(e.Text))}
	case worktree.Remark:
		lines = []string{mark + margin + t.Muted.On("  no newline at the end")}
	default:
		lines = v.code(t, at, width, max(1, height-2))
	}
	for _, comment := range v.comments[v.place(at)] {
		lines = append(lines, look.Indent(" "+margin+t.Accent.On("┃ "), t.Accent, look.Wrap(look.Inert(comment), width-v.digits-5, 3))...)
	}
	for i := range lines {
		lines[i] = look.Cut(lines[i], width)
	}
	return lines
}

func (v *View) code(t look.Theme, at, width, limit int) (lines []string) {
	e := v.entries[at]
	room := max(2, width-v.digits-4)
	text := codeText(e.Text, room, limit)
	var tint look.Tint
	signStyle, numberStyle := t.Muted, t.Muted
	switch e.Kind {
	case worktree.Plus:
		tint, signStyle = t.Added, t.Good
	case worktree.Minus:
		tint, signStyle = t.Removed, t.Bad
	}
	if at == v.at {
		numberStyle = t.Accent.Bold()
		if e.Kind == worktree.Context {
			tint.Line = t.Selected
		}
	}
	var from, to int
	if other, ok := v.counterpart(at); ok {
		from, to = changedPart(text, codeText(other.Text, room, limit))
	}
	gutter := numberStyle.On(fmt.Sprintf("%*d", v.digits, Number(e.Line))) + " " + signStyle.On(string(e.Kind)) + " "
	for start := 0; len(lines) < limit && (start < len(text) || lines == nil); gutter = look.Spaces(v.digits+1) + t.Muted.On("↪") + " " {
		end := start + len(ansi.Truncate(text[start:], room, ""))
		if space := strings.LastIndexByte(text[start:end], ' '); end < len(text) && space > room*2/3 {
			end = start + space + 1
		}
		a, b := min(max(from, start), end), min(max(to, start), end)
		piece := text[start:a] + tint.Word.On(text[a:b]) + text[b:end]
		if start = end; len(lines) == limit-1 && end < len(text) {
			piece = look.Cut(piece+"……", room)
		}
		lines = append(lines, t.Cursor(at == v.at)+tint.Line.Behind(gutter+look.Fit(piece, room)))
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
func (v *View) counterpart(at int) (entry, bool) {
	const longestRun = 20
	run := func(from, step int, kind worktree.Kind) (n int) {
		for ; n <= longestRun && 0 <= from && from < len(v.entries) && v.entries[from].Kind == kind; from += step {
			n++
		}
		return n
	}
	border, step := at+run(at, 1, worktree.Minus), 1 // the first added line
	if v.entries[at].Kind == worktree.Plus {
		border, step = at-run(at, -1, worktree.Plus)+1, -1
	} else if v.entries[at].Kind != worktree.Minus {
		return entry{}, false
	}
	if n := run(border, 1, worktree.Plus); 0 < n && n <= longestRun && n == run(border-1, -1, worktree.Minus) {
		return v.entries[at+step*n], true
	}
	return entry{}, false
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
