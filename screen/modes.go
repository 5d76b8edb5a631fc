package screen

import "slices"

const (
	modeAppCursor   = 1
	modeReverseWrap = 45
	modeFocus       = 1004
	modePaste       = 2004

	maxPassedModes = 32
	maxKittyDepth  = 7 // terminals keep eight, and one is the user's
)

// modeSet holds the modes. The zero value is the default.
type modeSet struct {
	insert, newline, noWrap, hideCursor, sync, keypad bool
	otherKeys, cursorShape                            int
	// passed lists the other private modes that are not at their default, oldest first.
	passed []uint16
}

// Modes are the modes that matter outside the screen.
type Modes struct {
	Alt, Paste, Sync, AppCursor, Focus, Mouse bool
	Kitty, ModifyOtherKeys                    int
}

// Modes returns the modes now in force.
func (s *Screen) Modes() Modes {
	m := &s.modes
	return Modes{
		Alt: s.onAlt(), Paste: m.isOn(modePaste), Sync: m.sync, AppCursor: m.isOn(modeAppCursor),
		Focus: m.isOn(modeFocus), Mouse: slices.ContainsFunc(m.passed, isMouseMode),
		Kitty: int(s.grid.kittyFlags()), ModifyOtherKeys: m.otherKeys,
	}
}

func isMouseMode(mode uint16) bool { return mode == 9 || mode >= 1000 && mode <= 1003 }

func onByDefault(mode uint16) bool { return mode == 8 } // auto-repeat

func (m *modeSet) isOn(mode uint16) bool { return slices.Contains(m.passed, mode) != onByDefault(mode) }

// setPassed records a mode, and reports false if there is no room to.
func (m *modeSet) setPassed(mode uint16, on bool) bool {
	m.passed = slices.DeleteFunc(m.passed, func(old uint16) bool {
		return old == mode || isMouseMode(old) && isMouseMode(mode)
	})
	if on == onByDefault(mode) {
		return true
	}
	if len(m.passed) == maxPassedModes {
		return false
	}
	m.passed = append(m.passed, mode)
	return true
}

func appendMode(dst []byte, prefix string, mode uint16, on bool) []byte {
	if on {
		return appendCSI(dst, prefix, int(mode), "h")
	}
	return appendCSI(dst, prefix, int(mode), "l")
}

// setModes is SM, RM, DECSET and DECRST. It reports whether to relay the
// sequence as it is; otherwise it relays the allowed modes one by one.
func (s *Screen) setModes(c *csi) bool {
	on, prefix, set := byte(c.command) == 'h', "", s.setANSIMode
	if c.command&question == question {
		prefix, set = "?", s.setPrivateMode
	}
	var allowed [maxParams]uint16
	n := 0
	for _, mode := range c.params[:c.count] {
		if set(mode, on) {
			allowed[n] = mode
			n++
		}
	}
	if n < c.count && s.relay.on {
		for _, mode := range allowed[:n] {
			s.relay.out = appendMode(s.relay.out, prefix, mode, on)
		}
	}
	return n == c.count
}

func (s *Screen) setANSIMode(mode uint16, on bool) bool {
	switch mode {
	case 4:
		s.modes.insert = on
	case 20:
		s.modes.newline = on
	default:
		return false
	}
	return true
}

func (s *Screen) setPrivateMode(mode uint16, on bool) bool {
	switch mode {
	case 0, 2, 3, 38, 40, 69: // VT52, 132 columns, Tektronix and side margins
		return false
	case 6:
		s.cursor.origin = on
		s.moveTo(0, 0)
	case 7:
		s.modes.noWrap = !on
	case 25:
		s.modes.hideCursor = !on
	case 66:
		s.modes.keypad = on
	case 2026:
		s.modes.sync = on
	case 47, 1047, 1048, 1049:
		saves := mode >= 1048
		if saves && on {
			s.saveCursor()
		}
		if mode != 1048 {
			s.showAlt(on)
		}
		if saves && !on {
			s.restoreCursor()
		}
	default:
		return s.modes.setPassed(mode, on)
	}
	return true
}

// showAlt switches screens. Of the alternate one, only the saved cursor outlasts a switch.
func (s *Screen) showAlt(on bool) {
	switch {
	case on == s.onAlt():
	case on:
		s.alt.setHeight(s.rows)
		s.grid = &s.alt
		s.eraseRows(0, s.rows)
		s.cancelWrap()
	default:
		s.relay.send(appendKittyPop(nil, len(s.alt.kitty)))
		s.grid, s.alt = &s.main, grid{saved: s.alt.saved}
		s.cancelWrap()
	}
}

// privateModeState is DECRQM's answer: 0 unknown, 1 set, 2 reset.
func (s *Screen) privateModeState(mode uint16) int {
	switch mode {
	case 6:
		return modeState(s.cursor.origin)
	case 7:
		return modeState(!s.modes.noWrap)
	case 25:
		return modeState(!s.modes.hideCursor)
	case 66:
		return modeState(s.modes.keypad)
	case 47, 1047, 1049:
		return modeState(s.onAlt())
	case 2026:
		return modeState(s.modes.sync)
	case modeAppCursor, 5, 8, 9, 12, modeReverseWrap, 1000, 1002, 1003, modeFocus, 1006, 1007, modePaste, 2031:
		return modeState(s.modes.isOn(mode))
	}
	return 0
}

func (s *Screen) ansiModeState(mode uint16) int {
	switch mode {
	case 4:
		return modeState(s.modes.insert)
	case 20:
		return modeState(s.modes.newline)
	}
	return 0
}

func modeState(on bool) int {
	if on {
		return 1
	}
	return 2
}

func (g *grid) kittyFlags() uint8 {
	if len(g.kitty) == 0 {
		return 0
	}
	return g.kitty[len(g.kitty)-1]
}

// kittyKeyboard pushes, pops or sets keyboard flags. The terminal's stack is
// changed only above the entries that the user had.
func (s *Screen) kittyKeyboard(c *csi) {
	g, flags := s.grid, uint8(c.arg(0, 0)&31)
	depth := len(g.kitty)
	if c.command == less|'u' {
		n := min(c.arg(0, 1), depth)
		g.kitty = g.kitty[:depth-n]
		s.relay.send(appendKittyPop(nil, n))
		return
	}
	set := c.command == equals|'u'
	if how := c.arg(1, 1); set && how == 2 {
		flags |= g.kittyFlags()
	} else if set && how == 3 {
		flags = g.kittyFlags() &^ flags
	}
	if set && depth > 0 || depth == maxKittyDepth {
		g.kitty[depth-1] = flags
		s.relay.send(appendCSI(nil, "=", int(flags), ";1u"))
	} else if !set || flags != 0 {
		g.kitty = append(g.kitty, flags)
		s.relay.send(appendCSI(nil, ">", int(flags), "u"))
	}
}

func appendKittyPop(dst []byte, n int) []byte {
	switch n {
	case 0:
		return dst
	case 1:
		return append(dst, "\x1b[<u"...)
	}
	return appendCSI(dst, "<", n, "u")
}
