package ui

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
	"roost/ui/words"
)

const maxNameWidth = 34

// counts is how many sessions are in the states that the list keeps track of.
type counts struct{ asking, working, done, failed, unread, interrupted int }

func count(rows []store.Row) (c counts) {
	for i := range rows {
		if rows[i].Unreachable {
			continue
		}
		if rows[i].Interrupted {
			c.interrupted++
		}
		switch rows[i].State {
		case signals.NeedsInput:
			c.asking++
			continue
		case signals.Working:
			c.working++
			continue
		case signals.Done:
			c.done++
		case signals.Failed:
			c.failed++
		}
		if rows[i].Unread {
			c.unread++
		}
	}
	return c
}

// title is the terminal's: it counts the sessions that ask, or that ended a turn unseen.
func (c counts) title() string {
	if n := c.asking + c.unread; n > 0 {
		return fmt.Sprintf("(%d) roost", n)
	}
	return "roost"
}

// view tells the counts in words, or in glyphs if those take more than width.
func (c counts) view(t look.Theme, width int) string {
	asks := "need you"
	if c.asking == 1 {
		asks = "needs you"
	}
	var phrases, glyphs []string
	add := func(n int, state signals.State, word string) {
		if glyph, style := stateLook(t, state); n > 0 {
			phrases = append(phrases, style.On(fmt.Sprint(n, " ", word)))
			glyphs = append(glyphs, style.On(fmt.Sprint(glyph, " ", n)))
		}
	}
	add(c.asking, signals.NeedsInput, asks)
	add(c.working, signals.Working, "working")
	add(c.failed, signals.Failed, "failed")
	add(c.done, signals.Done, "done")
	if line := t.Dotted(phrases...); look.Width(line) <= width {
		return line
	}
	return strings.Join(glyphs, "  ")
}

func stateLook(t look.Theme, state signals.State) (glyph string, style look.Style) {
	switch state {
	case signals.NeedsInput:
		return "●", t.Asking
	case signals.Working:
		return "◐", t.Working
	case signals.Native:
		return "◆", t.Working
	case signals.Ready:
		return "○", t.Muted
	case signals.Done:
		return "✓", t.Good
	case signals.Failed:
		return "✗", t.Bad
	}
	return "■", t.Muted
}

// A rowPainter draws the rows of one frame.
type rowPainter struct {
	look.Theme
	metered                                   bool // some row has a meter, and there is room for it
	width, nameWidth, detailWidth, countWidth int
	hostWidth                                 int
	now                                       time.Time // in whole seconds, so that all ages change in one frame
	staleAt                                   time.Time
}

// view draws only the items on screen, each exactly width wide, and says when an age among them changes.
func (l *list) view(m *model, width, height int) ([]string, time.Time) {
	if l.at > 0 && l.items[l.at-1].row == nil {
		l.top = min(l.top, l.at-1) // a group's first row brings its heading along
	}
	l.top = look.Scroll(l.top, l.at, height, len(l.items))
	shown := l.items[l.top:min(l.top+height, len(l.items))]

	p := rowPainter{Theme: m.theme, width: width, hostWidth: min(l.hostWidth, width/8), now: m.now().Truncate(time.Second)}
	p.nameWidth = min(l.nameWidth, maxNameWidth, max(width*3/10, 16))
	for _, it := range shown {
		if it.row != nil {
			p.countWidth = max(p.countWidth, look.Width(lineCounts(p.Theme, it.row.Count)))
		}
		if it.row != nil && m.settings.RowDetails && width >= 64 {
			p.metered = p.metered || it.row.Driven && width >= meterMinWidth
			p.detailWidth = max(p.detailWidth, min(look.Width(detail(it.row)), width/5))
		}
	}
	airy := l.airyHeight() <= height
	var lines []string
	l.onLine = l.onLine[:0]
	for i, it := range shown {
		if airy && it.row == nil && i > 0 {
			lines, l.onLine = append(lines, look.Spaces(width)), append(l.onLine, -1)
		}
		var line string
		if it.row != nil {
			line = p.row(it.row, l.marked[it.row.ID])
		} else {
			line = p.heading(m, it.group)
		}
		lines = append(lines, selectable(p.Theme, l.top+i == l.at, line, width-1)+p.scrollbar(i, height, l.top, len(l.items)))
		l.onLine = append(l.onLine, l.top+i)
	}
	return lines, p.staleAt
}

// airyHeight is the lines that the items take with a blank one between groups.
func (l *list) airyHeight() int { return len(l.items) + l.groupCount - 1 }

// scrollbar returns the last column of line y.
func (p *rowPainter) scrollbar(y, height, top, total int) string {
	if total <= height {
		return " "
	}
	size := max(1, height*height/total)
	if from := top * (height - size) / (total - height); from <= y && y < from+size {
		return p.Muted.On("▐")
	}
	return " "
}

func (p *rowPainter) heading(m *model, g *group) string {
	title := inert(g.title)
	if g.isDir {
		title = look.CutLeft(m.shortPath(g.title), p.width-12)
	}
	line := look.Bold.On(title) + " " + p.Muted.On(strconv.Itoa(len(g.rows)))
	if !g.folded {
		return line
	}
	if g.rows[0].State == signals.NeedsInput {
		line += " " + p.Asking.On("●")
	}
	return p.Muted.On("▸ ") + line
}

func (p *rowPainter) row(row *store.Row, marked bool) string {
	glyph, style := stateLook(p.Theme, row.State)
	if row.Unreachable {
		glyph, style = "?", p.Muted
	}
	mark, name, unread := " ", look.Fit(inert(row.Name), p.nameWidth), " "
	if marked {
		mark = p.Accent.Bold().On("+")
	}
	switch {
	case row.Unread:
		name, unread = look.Bold.On(name), p.Accent.On("•")
	case !row.Alive:
		name = p.Muted.On(name)
	}
	least := time.Minute // so that a list at rest draws nothing
	if row.State == signals.Working {
		least = time.Second
	}
	right := " " + unread + p.Muted.On(fmt.Sprintf("%4s", p.age(cmp.Or(row.ChangedAt, row.CreatedAt), least))) + " "
	if counts := lineCounts(p.Theme, row.Count); counts != "" || p.countWidth > 0 && p.detailWidth > 0 {
		right = look.Spaces(2+p.countWidth-look.Width(counts)) + counts + right
	}
	if p.metered {
		right = p.Muted.On(meter(row)) + right
	}
	if p.detailWidth > 0 {
		right = "  " + p.Muted.On(look.Fit(detail(row), p.detailWidth)) + right
	}
	return look.Spread(mark+style.On(glyph)+" "+name+"  "+p.host(row)+p.text(row), right, p.width-2)
}

// detail is the column that says what runs.
func detail(row *store.Row) string { return inert(words.Runs(row)) }

// text says what the user most needs to know of a row, that first.
func (p *rowPainter) text(row *store.Row) string {
	var waiting, still string
	switch {
	case row.Unconfirmed > 0:
		waiting = p.Bad.On(inert(words.Queue(row)))
	case row.Queued > 0:
		waiting = p.Accent.On(inert(words.Queue(row)))
	}
	if !row.StillSince.IsZero() && row.State == signals.Working {
		still = p.Asking.On("still for " + p.age(row.StillSince, time.Second))
	}
	problem, text := p.Bad.On(inert(row.Problem)), inert(row.Text)
	switch {
	case row.Unreachable:
		return p.Dotted(p.Muted.On("was "+inert(string(row.State))), p.Muted.On(cmp.Or(inert(row.Question), text)))
	case row.State == signals.NeedsInput:
		return p.Dotted(problem, p.Asking.On(cmp.Or(inert(row.Question), text)), inert(row.Subject), waiting)
	case row.State == signals.Failed && row.ExitCode != nil && *row.ExitCode != 0:
		return p.Dotted(problem, waiting, p.Bad.On(fmt.Sprint("exit ", *row.ExitCode)), p.Muted.On(text))
	case row.State == signals.Failed:
		return p.Dotted(problem, waiting, p.Bad.On(text))
	}
	return p.Dotted(problem, waiting, still, p.Muted.On(text))
}

// age tells the time since then, and notes when that will read differently.
func (p *rowPainter) age(then time.Time, least time.Duration) string {
	then = then.Truncate(time.Second)
	elapsed := max(0, p.now.Sub(then))
	text, unit := words.Age(elapsed, least)
	n := elapsed / unit
	if next := then.Add((n + 1) * unit); next.After(p.now) && (p.staleAt.IsZero() || next.Before(p.staleAt)) {
		p.staleAt = next
	}
	if n == 0 {
		return "now"
	}
	return text
}
