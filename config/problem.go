package config

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Problem is an entry of a settings file that was left out, and why.
type Problem struct {
	File  string `json:"file"`
	Key   string `json:"key"` // with its parents: agentProfiles.mine.command
	Cause string `json:"cause"`
}

// String returns one line that is safe to show, whatever the file held.
func (p Problem) String() string {
	return inert(fmt.Sprintf("%s: %s: %s", p.File, p.Key, p.Cause))
}

// inert spells out the characters that could act on a terminal or hide text from its reader.
func inert(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// didYouMean returns a clause that offers the closest of known, or "".
func didYouMean(word string, known []string) string {
	if match := closest(word, known); match != "" {
		return fmt.Sprintf("; did you mean %q?", match)
	}
	return ""
}

// closest returns the one of known that word is most likely a slip for, or "".
func closest(word string, known []string) string {
	best, limit := "", min(3, len(word)/4+1)
	for _, candidate := range known {
		if len(word) > len(candidate)+limit {
			continue
		}
		if d := editDistance(strings.ToLower(word), strings.ToLower(candidate)); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}

// editDistance is Levenshtein's, over bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
