package roster

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
	"roost/ui/words"
)

const (
	maxNameWidth = 34
	maxHostWidth = 14

	// The least widths of a list that has room for these columns.
	detailMinWidth = 64
	meterMinWidth  = 100
)

// Options say how the rows are drawn.
type Options struct {
	look.Theme
	Now      time.Time
	Details  bool // the profile, model and usage columns
	UserHome string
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

// View draws only the items on screen, each exactly width wide, and says when an age among them changes.
func (l *List) View(o Options, width, height int) ([]string, time.Time) {
	if l.at > 0 && l.items[l.at-1].row == nil {
		l.top = min(l.top, l.at-1) // a group's first row brings its heading along
	}
	l.top = look.Scroll(l.top, l.at, height, len(l.items))
	shown := l.items[l.top:min(l.top+height, len(l.items))]

	p := rowPainter{Theme: o.Theme, width: width, hostWidth: min(l.hostWidth, width/8), now: o.Now.Truncate(time.Second)}
	p.nameWidth = min(l.nameWidth, maxNameWidth, max(width*3/10, 16))
	for _, it := range shown {
		if it.row != nil {
			p.countWidth = max(p.countWidth, look.Width(p.Lines(it.row.Count)))
		}
		if it.row != nil && o.Details && width >= detailMinWidth {
			p.metered = p.metered || it.row.Driven && width >= meterMinWidth
			p.detailWidth = max(p.detailWidth, min(look.Width(detail(it.row)), width/5))
		}
	}
	airy := l.AiryHeight() <= height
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
			line = p.heading(it.group, o.UserHome)
		}
		lines = append(lines, p.Selectable(l.top+i == l.at, line, width-1)+p.scrollbar(i, height, l.top, len(l.items)))
		l.onLine = append(l.onLine, l.top+i)
	}
	return lines, p.staleAt
}

// AiryHeight is the lines that the items take with a blank one between groups.
func (l *List) AiryHeight() int { return len(l.items) + l.groupCount - 1 }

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

func (p *rowPainter) heading(g *group, userHome string) string {
	title := look.Inert(g.title)
	if g.isDir {
		title = look.CutLeft(look.Inert(words.ShortPath(g.title, userHome)), p.width-12)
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
	glyph, style := p.State(row.State)
	if row.Unreachable {
		glyph, style = "?", p.Muted
	}
	mark, name, unread := " ", look.Fit(look.Inert(row.Name), p.nameWidth), " "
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
	counts := p.Lines(row.Count)
	if p.width < detailMinWidth && (row.State == signals.NeedsInput || row.State == signals.Working) {
		counts = "" // what it asks or does needs the room
	}
	if counts != "" || p.countWidth > 0 && p.detailWidth > 0 {
		right = look.Spaces(2+p.countWidth-look.Width(counts)) + counts + right
	}
	if p.metered {
		right = p.meter(row) + right
	}
	if p.detailWidth > 0 {
		right = "  " + p.Muted.On(look.Fit(detail(row), p.detailWidth)) + right
	}
	return look.Spread(mark+style.On(glyph)+" "+name+"  "+p.host(row)+p.text(row), right, p.width-2)
}

// detail is the column that says what runs.
func detail(row *store.Row) string { return look.Inert(words.Runs(row)) }

// text says what the user most needs to know of a row, that first.
func (p *rowPainter) text(row *store.Row) string {
	var waiting, still string
	switch {
	case row.Unconfirmed > 0:
		waiting = p.Bad.On(look.Inert(words.Queue(row)))
	case row.Queued > 0:
		waiting = p.Accent.On(look.Inert(words.Queue(row)))
	}
	if !row.StillSince.IsZero() && row.State == signals.Working {
		still = p.Asking.On("still for " + p.age(row.StillSince, time.Second))
	}
	problem, text := p.Bad.On(look.Inert(row.Problem)), look.Inert(row.Text)
	switch {
	case row.Unreachable:
		return p.Dotted(p.Muted.On("was "+look.Inert(string(row.State))), p.Muted.On(cmp.Or(look.Inert(row.Question), text)))
	case row.State == signals.NeedsInput:
		return p.Dotted(problem, p.Asking.On(cmp.Or(look.Inert(row.Question), text)), look.Inert(row.Subject), waiting)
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

// hostWidth is that of the host column, which shows once any row is another machine's.
func hostWidth(rows []store.Row) (width int) {
	for i := range rows {
		width = max(width, len(shortHost(&rows[i])))
	}
	return min(width, maxHostWidth)
}

func shortHost(row *store.Row) string { return row.Host[strings.LastIndexByte(row.Host, '@')+1:] }

func (p *rowPainter) host(row *store.Row) string {
	if p.hostWidth == 0 {
		return ""
	}
	return p.Muted.On(look.Fit(shortHost(row), p.hostWidth)) + "  "
}

// meter is the column of a driven row's context, tokens and cost.
func (p *rowPainter) meter(row *store.Row) string {
	var context, tokens, cost string
	if row.Driven {
		context, tokens, cost = row.Context.String(), store.Count(row.Tokens.Input+row.Tokens.Output), row.Cost.String()
	}
	style := p.Muted
	switch percent := 100 * row.Context.Used / cmp.Or(row.Context.Size, math.MaxInt64); {
	case percent >= 95:
		style = p.Bad
	case percent >= 80:
		style = p.Asking
	}
	return style.On(look.Right(context, 6)) + p.Muted.On(look.Right(tokens, 7)+look.Right(cost, 7))
}
