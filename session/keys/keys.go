// Package keys names keys, and finds roost's own among the bytes that a terminal sends.
package keys

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Modifiers, with the values that terminals give them.
const (
	shift = 1 << iota
	alt
	ctrl
	locks = 64 | 128 // Caps Lock and Num Lock
)

const esc = 0x1b

// A Key is a key and its modifiers, as a control sequence would give them:
// CSI code ; modifiers final. A character's final is 'u'.
type Key struct {
	code  rune
	final byte
	mods  int
}

func named(name string) (Key, bool) {
	switch name {
	case "enter", "return":
		return Key{code: '\r', final: 'u'}, true
	case "tab":
		return Key{code: '\t', final: 'u'}, true
	case "btab":
		return Key{'\t', 'u', shift}, true
	case "esc", "escape":
		return Key{code: esc, final: 'u'}, true
	case "space":
		return Key{code: ' ', final: 'u'}, true
	case "backspace", "bspace":
		return Key{code: 0x7f, final: 'u'}, true
	}
	for i, n := range []string{"up", "down", "right", "left", "end", "home", "f1", "f2", "f3", "f4"} {
		if name == n {
			return Key{code: 1, final: "ABCDFHPQRS"[i]}, true
		}
	}
	code, ok := map[string]rune{
		"insert": 2, "delete": 3, "dc": 3, "pgup": 5, "pageup": 5, "ppage": 5, "pgdown": 6, "pagedown": 6, "npage": 6,
		"f5": 15, "f6": 17, "f7": 18, "f8": 19, "f9": 20, "f10": 21, "f11": 23, "f12": 24,
	}[name]
	return Key{code: code, final: '~'}, ok
}

// Parse reads a key's name: "Enter", "alt+left", "ctrl+]", or as tmux spells them, "C-c" and "M-Up".
func Parse(name string) (Key, error) {
	mods, rest := 0, name
	for len(rest) > 2 {
		i := strings.IndexAny(rest[:len(rest)-1], "+-")
		mod := map[string]int{"ctrl": ctrl, "c": ctrl, "alt": alt, "m": alt, "shift": shift, "s": shift}[strings.ToLower(rest[:max(i, 0)])]
		if mod == 0 {
			break
		}
		mods, rest = mods|mod, rest[i+1:]
	}
	k, ok := named(strings.ToLower(rest))
	if r, size := utf8.DecodeRuneInString(rest); !ok && size == len(rest) && unicode.IsPrint(r) && r != utf8.RuneError {
		if k, ok = (Key{code: r, final: 'u'}), true; mods&ctrl != 0 {
			k.code = unicode.ToLower(r)
		}
	}
	if !ok {
		return Key{}, fmt.Errorf("no key is named %q", name)
	}
	k.mods |= mods
	return k, nil
}

// Bytes returns what a terminal sends for the key. With appCursor it is in application cursor mode.
func (k Key) Bytes(appCursor bool) string {
	modified := ";" + strconv.Itoa(k.mods+1)
	switch {
	case k.final == 'u':
		if legacy, ok := k.legacy(); ok {
			return legacy
		}
	case k.mods != 0:
	case k.final == '~':
		modified = ""
	case appCursor || k.final >= 'P':
		return "\x1bO" + string(k.final)
	default:
		return "\x1b[" + string(k.final)
	}
	return "\x1b[" + strconv.Itoa(int(k.code)) + modified + string(k.final)
}

// legacy returns a character key's bytes from before keyboard protocols, if it has any.
func (k Key) legacy() (string, bool) {
	prefix := strings.Repeat("\x1b", k.mods&alt/alt)
	switch upper := unicode.ToUpper(k.code); k.mods &^ alt {
	case 0:
		return prefix + string(k.code), true
	case ctrl:
		return prefix + string(upper&0x1f), upper == ' ' || '@' <= upper && upper <= '_'
	case shift:
		if k.code == '\t' {
			return prefix + "\x1b[Z", true
		}
		return prefix + string(upper), upper != k.code
	}
	return "", false
}
