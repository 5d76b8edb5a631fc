package screen

import (
	"bytes"
	"strconv"
	"strings"
)

func hasPrefix(b []byte, prefix string) bool { return bytes.HasPrefix(b, []byte(prefix)) }

func cutField(b []byte) (field, rest []byte) {
	field, rest, _ = bytes.Cut(b, []byte{';'})
	return field, rest
}

// stringDispatch carries out a control string, and reports whether to relay it as it is.
// kind is the byte after its ESC.
func (s *Screen) stringDispatch(kind byte, body []byte, end string) bool {
	if kind == ']' {
		return s.osc(body, end)
	}
	if kind == 'P' && hasPrefix(body, "$q") {
		s.answerSetting(string(body[2:]))
	}
	return carriesData(kind, body)
}

// carriesData reports a string that takes a copy or an image to the terminal, and asks nothing.
func carriesData(kind byte, body []byte) bool {
	switch kind {
	case ']':
		return hasPrefix(body, "52;") && !bytes.Contains(body, []byte("?")) ||
			hasPrefix(body, "1337;File") || hasPrefix(body, "1337;MultipartFile")
	case 'P': // sixel
		return hasPrefix(bytes.TrimLeft(body, "0123456789;"), "q")
	case '_': // kitty graphics
		keys, _ := cutField(body)
		return hasPrefix(keys, "G") && !bytes.Contains(keys, []byte("a=q"))
	}
	return false
}

func (s *Screen) osc(body []byte, end string) bool {
	field, text := cutField(body)
	number, err := strconv.Atoi(string(field))
	if err != nil {
		return false
	}
	switch number {
	case 0, 1, 2:
		title := inert(text)
		if number != 1 {
			s.window.setTitle(title)
			title = s.window.title
		}
		if s.relay.on {
			s.relay.out = appendOSC(s.relay.out, strconv.Itoa(number)+";", s.window.labelled(title))
		}
		return false
	case 4, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19:
		s.colours(number, strings.Split(string(text), ";"), end)
		return false
	case pointerShape:
		s.setOrAnswer(setting{osc: number, value: inert(text)}, end)
		return false
	case 104:
		s.window.resetPalette(string(text))
	case 110, 111, 112, 113, 114, 115, 116, 117, 118, 119:
		s.window.forget(setting{osc: number - 100})
	case 8:
		s.setLink(text)
	case 9:
		s.osc9(text)
	case 777:
		s.osc777(text)
	case 133:
		s.report(Mark, inert(text))
	case 7501:
		if hasPrefix(text, "?") {
			s.answers.addIf(len(text) == 1, "\x1b]7501;?"+end)
		} else if len(text) <= maxText {
			s.report(Status, string(text))
		}
		return false
	case 52:
		return carriesData(']', body)
	case 99:
		keys, _ := cutField(text)
		return !bytes.Contains(keys, []byte("p=?")) && !bytes.Contains(keys, []byte("p=alive"))
	case 1337:
		return !hasPrefix(text, "Report") && !hasPrefix(text, "Request") && !hasPrefix(text, "Capabilities") &&
			!hasPrefix(text, "ClearScrollback")
	case 21, 50, 60, 61, 62, 66, 5113, 5522:
		// Kitty's colours, the font, xterm's feature queries, and kitty's sized
		// text, file transfer and clipboard: all answer, or cannot be undone.
		return false
	default:
		return !bytes.HasSuffix(body, []byte(";?"))
	}
	return true
}

func (s *Screen) setLink(target []byte) {
	var id uint32
	if _, uri := cutField(target); len(uri) > 0 && len(target) <= maxLink {
		id = s.links.id(target)
	}
	s.cursor.pen = s.cursor.pen.withLink(id)
}

// osc9 is a notification, unless its first field is a number, as in ConEmu's commands.
func (s *Screen) osc9(text []byte) {
	field, rest := cutField(text)
	switch command, err := strconv.Atoi(string(field)); {
	case err != nil:
		s.report(Notification, inert(text))
	case command == 4:
		progress := inert(rest)
		s.report(Progress, progress)
		if s.window.progress = progress; hasPrefix(rest, "0") {
			s.window.progress = ""
		}
	}
}

func (s *Screen) osc777(text []byte) {
	command, rest := cutField(text)
	if string(command) != "notify" {
		return
	}
	title, body := cutField(rest)
	separator := ": "
	if len(title) == 0 || len(body) == 0 {
		separator = ""
	}
	s.report(Notification, inert(title)+separator+inert(body))
}
