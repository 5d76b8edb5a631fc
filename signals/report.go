package signals

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of the Program Status Protocol (OSC 7501), revision 0.4.
const (
	maxReport   = 4096
	maxKey      = 16
	maxID       = 128
	maxSegments = 8
	maxSegment  = 32
	maxTitle    = 192
	maxMessage  = 2048
	maxRecords  = 256
)

// The states that a program reports.
const (
	reportIdle    = "idle"
	reportWorking = "working"
	reportBlocked = "blocked"
	reportDone    = "done"
	reportError   = "error"
	reportClear   = "clear"
)

// What a blocked program waits for. Any other kind counts as none.
const (
	kindPermission = "permission"
	kindQuestion   = "question"
	kindAuth       = "auth"
)

// A record is what a program last said of itself (the root, whose id is
// empty) or of one of its parts.
type record struct {
	id, state, kind string
	text            string // its message, else its title
	evidence        string
}

func (r record) busy() bool { return r.state == reportWorking || r.state == reportBlocked }

// parseReport reads an OSC 7501 payload. A report that breaks a rule is dropped whole.
func parseReport(payload string) (r record, ok bool) {
	if len(payload) > maxReport {
		return r, false
	}
	var title, message string
	named := false
	for pair := range strings.SplitSeq(payload, ":") {
		key, value, isPair := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if isPair && len(key) > maxKey {
			return r, false
		}
		if !isPair || !madeOf(value, "_.,+/=-") {
			continue
		}
		switch key {
		case "state":
			r.state = value
		case "kind":
			r.kind = value
		case "id":
			r.id, named = value, true
		case "title":
			title = value
		case "msg":
			message = value
		}
	}
	title, titleOK := decodeText(title, maxTitle)
	message, messageOK := decodeText(message, maxMessage)
	states := []string{reportIdle, reportWorking, reportBlocked, reportDone, reportError, reportClear}
	if !titleOK || !messageOK || !slices.Contains(states, r.state) || named && !validID(r.id) {
		return r, false
	}
	if r.text = message; message == "" {
		r.text = title
	}
	r.evidence = "OSC 7501 state=" + r.state
	if named {
		r.evidence += " id=" + r.id
	}
	return r, true
}

// madeOf reports whether s holds only ASCII letters, digits and those in extra.
func madeOf(s, extra string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(extra, r)
	})
}

func validID(id string) bool {
	segments := strings.Split(id, "/")
	return len(id) <= maxID && len(segments) <= maxSegments && !slices.ContainsFunc(segments, func(s string) bool {
		return s == "" || len(s) > maxSegment || !madeOf(s, "_.+-")
	})
}

func decodeText(value string, limit int) (string, bool) {
	text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "="))
	ok := err == nil && len(text) <= limit && utf8.Valid(text) && !strings.ContainsFunc(string(text), unicode.IsControl)
	return string(text), ok
}

// records is ordered from the least recently updated.
type records []record

func (rs *records) apply(r record) {
	clearing := r.state == reportClear
	*rs = slices.DeleteFunc(*rs, func(old record) bool {
		return old.id == r.id || clearing && (r.id == "" || strings.HasPrefix(old.id, r.id+"/"))
	})
	if clearing {
		return
	}
	if len(*rs) == maxRecords {
		*rs = slices.Delete(*rs, 0, 1)
	}
	*rs = append(*rs, r)
}

// decisive returns the record that speaks for the program: a blocked one, else
// a working one, else the root. A child at rest says nothing of the whole.
func (rs records) decisive() (record, bool) {
	for _, state := range []string{reportBlocked, reportWorking} {
		if i := slices.IndexFunc(rs, func(r record) bool { return r.state == state }); i >= 0 {
			return rs[i], true
		}
	}
	if i := slices.IndexFunc(rs, func(r record) bool { return r.id == "" }); i >= 0 {
		return rs[i], true
	}
	return record{}, false
}
