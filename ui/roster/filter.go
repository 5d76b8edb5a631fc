package roster

import (
	"cmp"
	"slices"
	"strings"

	"roost/session/store"
	"roost/signals"
)

// A Filter is words such as s:working. Terms of one kind are alternatives, and every kind must match.
// The zero value matches all.
type Filter struct {
	source string
	terms  map[byte][]string
}

const filterKinds = "snopgdh"

// ParseFilter returns the zero filter unless every word is a term. In a term, a backslash keeps a space.
func ParseFilter(text string) Filter {
	if start := strings.TrimSpace(text); len(start) < 2 || start[1] != ':' {
		return Filter{} // without reading all of a long task
	}
	terms := map[byte][]string{}
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, `\ `, "\x00")) {
		word = strings.ToLower(strings.ReplaceAll(word, "\x00", " "))
		if len(word) < 2 || word[1] != ':' || !strings.Contains(filterKinds, word[:1]) {
			return Filter{}
		}
		terms[word[0]] = append(terms[word[0]], word[2:])
	}
	return Filter{source: strings.TrimLeft(text, " "), terms: terms}
}

// String returns the filter as typed, or "" for the zero value.
func (f Filter) String() string { return f.source }

func (f Filter) matches(row *store.Row) bool {
	for kind, terms := range f.terms {
		if !slices.ContainsFunc(terms, func(term string) bool { return termMatches(kind, term, row) }) {
			return false
		}
	}
	return true
}

func termMatches(kind byte, term string, row *store.Row) bool {
	var text string
	switch kind {
	case 's':
		return slices.ContainsFunc(stateWords(row), func(word string) bool { return strings.HasPrefix(word, term) })
	case 'n':
		text = row.Name
	case 'o':
		text = strings.TrimSpace(strings.Join([]string{row.Text, row.Question, row.Subject, row.Problem}, " "))
	case 'p':
		text = detail(row)
	case 'g':
		text = row.Group
	case 'h':
		text = cmp.Or(row.Host, "here")
	case 'd':
		text = row.Dir
	}
	return text != "" && strings.Contains(strings.ToLower(text), term)
}

// stateWords returns all that s: may call a row.
func stateWords(row *store.Row) []string {
	words := []string{string(row.State), "ended"}
	if row.Alive {
		words[1] = "running"
	}
	switch row.State {
	case signals.NeedsInput:
		words = append(words, "blocked", "input")
	case signals.Done, signals.Failed, signals.Stopped:
		words = append(words, "completed")
	}
	if row.Pinned {
		words = append(words, "pinned")
	}
	if row.Unread {
		words = append(words, "unread")
	}
	return words
}
