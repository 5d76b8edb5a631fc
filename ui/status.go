package ui

import (
	"strings"

	"roost/ui/look"
)

// status is the last thing that the list had to say. It stays until the next key.
type status struct {
	text   string
	failed bool
}

func (s *status) say(text string) { *s = status{text: text} }
func (s *status) clear()          { *s = status{} }

// confirm tells of work that has ended well. It never covers an error, which may be from the same key.
func (s *status) confirm(lines ...string) {
	if !s.failed && len(lines) > 0 {
		s.say(strings.Join(lines, "\n"))
	}
}

// report shows the error, if there is one.
func (s *status) report(err error) {
	if err != nil {
		*s = status{text: err.Error(), failed: true}
	}
}

func (s *status) view(t look.Theme, width, height int) []string {
	if s.failed {
		return message(t, t.Bad, "✗", s.text, width, height)
	}
	return message(t, t.Accent, "•", s.text, width, height)
}

// message wraps a text of several lines, such as an error and its hint, after a glyph.
func message(t look.Theme, style look.Style, glyph, text string, width, height int) (lines []string) {
	for line := range strings.Lines(text) {
		wrapped := look.Wrap(look.Inert(line), width-4, height-len(lines))
		if strings.HasPrefix(line, "hint: ") {
			lines = append(lines, look.Indent("   ", t.Muted, wrapped)...)
		} else {
			lines = append(lines, look.Indent("   ", style, wrapped)...)
		}
	}
	if len(lines) > 0 {
		lines[0] = " " + style.On(glyph) + lines[0][2:]
	}
	return lines
}

// A hint is a key at the foot of the screen.
type hint struct{ action, does string }

// viewHints draws as many as fit. The last is the way out or to help, so it is dropped last.
func viewHints(d *desk, hints []hint) string {
	var parts []string
	for _, h := range hints {
		if key := d.keys.label(h.action); key != "" {
			parts = append(parts, key+" "+d.theme.Muted.On(h.does))
		}
	}
	for {
		line := " " + d.theme.Dotted(parts...)
		if len(parts) <= 1 || look.Width(line) < d.width {
			return look.Cut(line, d.width)
		}
		parts = append(parts[:len(parts)-2], parts[len(parts)-1])
	}
}
