package observe

import (
	"bytes"
	"strings"

	"roost/profile"
	"roost/screen"
	"roost/signals"
)

// A view is all that was read from one frame.
type view struct {
	signals.Sight
	text  string
	menu  *menu
	boxed bool   // the input box shows
	draft string // the first line of what the user has typed in it
}

// lacks reports whether something that old showed is missing from v.
func (v view) lacks(old view) bool {
	return old.Dialog != "" && v.Dialog == "" || old.Working != "" && v.Working == "" && v.Dialog == "" ||
		old.Waiting != "" && v.Waiting == "" || old.Error != "" && v.Error == "" || old.boxed && !v.boxed && v.Dialog == ""
}

// A reader runs a profile's patterns over the screen.
type reader struct {
	profile.Patterns
	screen       *screen.Screen
	titleID      *profile.Pattern
	id           string // what that last found
	lastLines    int
	clear, pick  string
	inverseMenus bool

	frame, spare frame
	view         view // of frame
	source       string

	region, title, line profile.Text
	titleBuffer         []byte
	lineBuffer          []byte

	// The screen at the last submission, cut at the start of the cursor's line.
	above, sent string
}

// A frame is the screen's text and what else a view depends on.
type frame struct {
	text  []byte // without its trailing blank rows
	title string
	x, y  int
	alt   bool
}

func newReader(s *screen.Screen, r profile.Reading) *reader {
	patterns, _ := r.Compile() // settings are checked as they are loaded
	return &reader{Patterns: patterns, screen: s, lastLines: r.LastLines, clear: r.Clear, pick: r.Pick, inverseMenus: r.InverseMenus}
}

func (r *reader) hasWorking() bool { return r.Working != nil || r.WorkingTitle != nil }

func (r *reader) capture(buffer []byte) frame {
	f := frame{title: r.screen.Title(), alt: r.screen.Modes().Alt}
	f.text = bytes.TrimRight(r.screen.AppendText(buffer[:0]), "\n")
	f.x, f.y, _ = r.screen.Cursor()
	return f
}

// read returns the screen's view, and whether its text differs from the last one's.
func (r *reader) read(up bool) (v view, changed bool) {
	old, f := r.frame, r.capture(r.spare.text)
	r.frame, r.spare = f, old
	changed = f.alt != old.alt || !bytes.Equal(f.text, old.text)
	// A menu's highlight may be no more than a colour.
	if !changed && f.title == old.title && f.x == old.x && f.y == old.y && r.view.menu == nil {
		return r.view, false
	}
	if f.title != old.title {
		r.readTitle(f.title)
	}
	top := 0
	if r.lastLines > 0 {
		top = rowStart(f.text, bytes.Count(f.text, newline)+1-r.lastLines)
	}
	r.region.Set(f.text[top:])

	v.text, v.Blank = r.rowText(), len(f.text) == 0
	v.Working = findLine(r.Working, &r.region)
	if v.Working == "" {
		v.Working = findLine(r.WorkingTitle, &r.title)
	}
	r.readPrompt(&v, top)
	r.readDialog(&v, top)
	if v.Dialog != "" {
		v.boxed, v.draft = false, "" // Codex's menus look like its input box
	}
	v.Draft = v.draft != ""
	if v.Working == "" {
		v.Error = findText(r.Error, &r.region)
	}
	v.Up = !up && findLine(r.Up, &r.region) != ""
	r.view = v
	return v, changed
}

// readTitle takes a new title, less the conversation's id, which is of no use on a row.
func (r *reader) readTitle(title string) {
	r.titleBuffer = append(r.titleBuffer[:0], title...)
	r.title.Set(r.titleBuffer)
	if m, ok := r.titleID.Find(&r.title); ok {
		id, _ := m.Group("text")
		r.id = title[id.Start:id.End]
		r.titleBuffer = append(r.titleBuffer[:m.Start], title[m.End:]...)
		r.title.Set(r.titleBuffer)
	}
}

// complaint returns the line that best tells why a program left: its first about an error, else its last.
func (r *reader) complaint() string {
	text := r.frame.text
	at := bytes.LastIndexFunc(text, isText)
	for _, word := range []string{"error", "Error", "ERROR"} {
		if i := bytes.Index(text, []byte(word)); i >= 0 {
			at = min(at, i)
		}
	}
	y := bytes.Count(text[:max(at, 0)], newline)
	for y > 0 && r.screen.Wrapped(y-1) {
		y--
	}
	return signals.Inert(string(lineAt(text, rowStart(text, y))), maxText)
}

func (r *reader) readDialog(v *view, top int) {
	rowOf := func(m profile.Match) int { return bytes.Count(r.frame.text[:top+m.Start], newline) }
	if m, ok := r.Dialog.Find(&r.region); ok {
		v.Dialog = matchedLine(&r.region, m)
		v.menu = r.readMenu(rowOf(m), v.Dialog)
	} else if title := findLine(r.DialogTitle, &r.title); title != "" && !v.boxed { // titles change late
		v.Dialog = title
		if v.menu = r.readMenu(bytes.Count(r.frame.text, newline), ""); v.menu.highlighted == 0 {
			v.menu = &menu{question: signals.Inert(withoutSpinner(title), maxQuestion)}
			v.Undrawn = true
		}
	} else if m, ok := r.findQuestion(); ok {
		v.Waiting = matchedLine(&r.region, m)
		v.menu = r.readAsked(rowOf(m), v.Waiting)
	} else if v.Waiting = r.findAtCursor(r.Asking); v.Waiting != "" {
		v.AtCursor, v.menu = true, r.readAsked(r.frame.y, v.Waiting)
	} else if r.inverseMenus && !v.boxed {
		if v.menu = r.readInverse(); v.menu != nil {
			v.Dialog = v.menu.question
		}
	}
}

// findQuestion returns the waiting pattern's lowest match on a line that asks something, since
// answered questions stay on a screen that scrolls. With none, it returns the first match.
func (r *reader) findQuestion() (profile.Match, bool) {
	best, found := r.Waiting.Find(&r.region)
	text := r.region.Bytes()
	for m, start, more := best, 0, found; more; m, more = r.Waiting.Find(&r.line) {
		if bytes.ContainsRune(lineAt(text, start+m.Start), '?') {
			best.Span = profile.Span{Start: start + m.Start, End: start + m.End}
		}
		start += m.End
		if start += rowStart(text[start:], 1); start == len(text) {
			break
		}
		r.line.Set(text[start:])
	}
	return best, found
}

func (r *reader) readPrompt(v *view, top int) {
	if m, ok := r.InputBox.Find(&r.region); ok {
		v.boxed = true
		if text, ok := m.Group("text"); ok {
			v.draft = r.readDraft(top+text.Start, top+text.End)
		}
	}
	switch {
	case r.Prompt == nil:
		if v.boxed {
			v.Prompt = "the input box shows"
		}
	case r.hasWorking():
		v.Prompt = findLine(r.Prompt, &r.region)
	default:
		v.Prompt = r.promptAtCursor()
	}
	if v.Prompt != "" && !r.hasWorking() {
		above, _ := r.frame.cutAtCursor()
		last := lastLine(above)
		v.Answered = string(above) != r.above && (r.sent == "" || !strings.HasPrefix(string(last), r.sent))
	}
}

// promptAtCursor looks for a prompt where a shell or a REPL leaves one, since
// their earlier prompts stay on the screen.
func (r *reader) promptAtCursor() string {
	if found := r.findAtCursor(r.Prompt); found != "" {
		return found
	}
	return r.findIn(r.Prompt, lastLine(r.frame.text))
}

// findAtCursor returns the cursor's line, up to the cursor, if p matches that.
func (r *reader) findAtCursor(p *profile.Pattern) string {
	if p == nil {
		return ""
	}
	r.lineBuffer = r.lineBuffer[:0]
	for x := range r.frame.x {
		r.lineBuffer = append(r.lineBuffer, r.screen.Cell(x, r.frame.y).Text...)
	}
	return r.findIn(p, r.lineBuffer)
}

func (r *reader) findIn(p *profile.Pattern, line []byte) string {
	if len(line) == 0 {
		return ""
	}
	r.line.Set(line)
	return findLine(p, &r.line)
}

// noteSubmission remembers the screen, to tell an answer from an echo later.
func (r *reader) noteSubmission() {
	above, line := r.capture(nil).cutAtCursor()
	r.above, r.sent = string(above), string(line)
	r.view.Answered = false
}

// cutAtCursor returns the text above the cursor's line, and that line.
func (f frame) cutAtCursor() (above, line []byte) {
	start := rowStart(f.text, f.y)
	line, _, _ = bytes.Cut(f.text[start:], newline)
	return bytes.TrimRight(f.text[:start], "\n"), line
}

// rowText returns the title, else the last line that is more than a rule.
func (r *reader) rowText() string {
	source := r.titleBuffer
	if len(bytes.TrimSpace(source)) == 0 && !r.frame.alt {
		text := r.frame.text
		end := bytes.LastIndexFunc(text, isText)
		source = lineAt(text, max(end, 0))
	}
	if string(source) == r.source {
		return r.view.text
	}
	r.source = string(source)
	return signals.Inert(withoutSpinner(r.source), maxText)
}

// resting returns the key of a pattern that is too slow to run, if any.
func (r *reader) resting() string {
	keys := [...]string{"working", "waiting", "asking", "dialog", "prompt", "error", "inputBox"}
	for i, p := range [...]*profile.Pattern{r.Working, r.Waiting, r.Asking, r.Dialog, r.Prompt, r.Error, r.InputBox} {
		if p.Resting() {
			return keys[i]
		}
	}
	return ""
}
