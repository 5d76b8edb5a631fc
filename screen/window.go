package screen

import (
	"slices"
	"strconv"
	"strings"
)

const (
	labelSeparator = " · "
	maxTitleDepth  = 8 // terminals keep ten, and attaching takes one
	maxSetting     = 64
	pointerShape   = 22
)

// window is what a program has set outside the grid.
type window struct {
	label, title string
	titles       []string // the title stack
	progress     string   // what followed OSC 9;4, unless that cleared it
	settings     []setting
}

// setting is a colour or the pointer's shape.
type setting struct {
	osc, index int // index is for OSC 4, the palette
	value      string
}

// SetLabel sets the name that goes before the title in Paint and Relay. To load
// a Paint that was made with a label, set the same one first.
func (s *Screen) SetLabel(name string) { s.window.label = inert([]byte(name)) }

// Title returns the program's title, without the label.
func (s *Screen) Title() string { return s.window.title }

func (w *window) setTitle(title string) {
	if w.title = title; w.label != "" {
		if w.title = strings.TrimPrefix(title, w.label+labelSeparator); title == w.label {
			w.title = ""
		}
	}
}

func (w *window) labelled(title string) string {
	if w.label == "" || title == "" {
		return w.label + title
	}
	return w.label + labelSeparator + title
}

func (w *window) appendTitle(dst []byte, title string) []byte {
	return appendOSC(dst, "2;", w.labelled(title))
}

// windowOp is XTWINOPS. Only the title stack reaches the terminal.
func (s *Screen) windowOp(c *csi) {
	w, iconOnly := &s.window, c.arg(1, 0) == 1
	switch op, depth := c.arg(0, 0), len(w.titles); {
	case op == 14:
		s.answerPixels(4, s.cols, s.rows)
	case op == 16:
		s.answerPixels(6, 1, 1)
	case op == 18 || op == 19:
		s.answers.addf("\x1b[%d;%d;%dt", op-10, s.rows, s.cols)
	case op == 22 && !iconOnly && depth < maxTitleDepth:
		w.titles = append(w.titles, w.title)
		s.relay.send([]byte(pushTitle))
	case op == 23 && !iconOnly && depth > 0:
		w.title, w.titles = w.titles[depth-1], w.titles[:depth-1]
		s.relay.send(w.appendTitle([]byte(popTitle), w.title))
	}
}

const (
	pushTitle = "\x1b[22;0t"
	popTitle  = "\x1b[23;0t"
)

// head is the start of the OSC that sets or asks for the setting.
func (v setting) head() string {
	if v.osc == 4 {
		return "4;" + strconv.Itoa(v.index) + ";"
	}
	return strconv.Itoa(v.osc) + ";"
}

func (v setting) appendReset(dst []byte) []byte {
	switch v.osc {
	case 4:
		return appendOSC(dst, "104;", strconv.Itoa(v.index))
	case pointerShape:
		return appendOSC(dst, v.head(), "")
	}
	return appendOSC(dst, strconv.Itoa(100+v.osc), "")
}

func (v setting) sameKey(other setting) bool { return v.osc == other.osc && v.index == other.index }

func (w *window) forget(v setting) { w.settings = slices.DeleteFunc(w.settings, v.sameKey) }

// setOrAnswer changes a setting and relays that, or answers if the value is "?".
func (s *Screen) setOrAnswer(v setting, end string) {
	w := &s.window
	if !strings.HasPrefix(v.value, "?") {
		if len(v.value) <= maxSetting {
			if w.forget(v); v.value != "" {
				w.settings = append(w.settings, v)
			}
			s.relay.send(appendOSC(nil, v.head(), v.value))
		}
		return
	}
	reply := func(spec string) string { return "\x1b]" + v.head() + spec + end }
	own := ""
	if i := slices.IndexFunc(w.settings, v.sameKey); i >= 0 {
		own = colourSpec(w.settings[i].value, "")
	}
	switch {
	case own != "":
		s.answers.add(reply(own))
	case v.osc == 4:
		s.answers.addLate(func(t Terminal) string { return reply(t.paletteColour(v.index)) })
	case v.osc == 10 || v.osc == 12:
		s.answers.addLate(func(t Terminal) string { return reply(t.foreground()) })
	case v.osc == 11:
		s.answers.addLate(func(t Terminal) string { return reply(t.background()) })
	}
}

// colours carries out OSC 4 and 10 to 19, each of which may hold several colours.
func (s *Screen) colours(osc int, args []string, end string) {
	if osc != 4 {
		for i, value := range args[:min(len(args), 20-osc)] {
			s.setOrAnswer(setting{osc: osc + i, value: value}, end)
		}
		return
	}
	for ; len(args) >= 2; args = args[2:] {
		if index, err := strconv.ParseUint(args[0], 10, 8); err == nil {
			s.setOrAnswer(setting{osc, int(index), args[1]}, end)
		}
	}
}

// resetPalette is OSC 104: the listed colours, or all.
func (w *window) resetPalette(list string) {
	indexes := strings.Split(list, ";")
	w.settings = slices.DeleteFunc(w.settings, func(v setting) bool {
		return v.osc == 4 && (list == "" || slices.Contains(indexes, strconv.Itoa(v.index)))
	})
}
