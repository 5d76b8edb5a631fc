//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand"
	"os"
	"strings"
)

var (
	asciiWords = strings.Fields("func return the buffer compile session/host.go:42 ok test error value of a")
	wideWords  = strings.Fields("日本語 テスト héllo │ ── 🚀 ✓ данные 한국어 e\u0301")
)

// payload returns at least size bytes of terminal output of the given kind.
func payload(kind string, size int) []byte {
	if kind == "recorded" {
		once := castOutput(*cast)
		return bytes.Repeat(once, size/len(once)+1)
	}
	random := rand.New(rand.NewSource(int64(*seed)))
	var b bytes.Buffer
	for b.Len() < size {
		if kind == "redraw" {
			fmt.Fprintf(&b, "\x1b[%d;1H\x1b[2K", 1+random.Intn(rows))
		}
		b.WriteString(line(kind, random))
		if kind != "redraw" {
			b.WriteString("\r\n")
		}
	}
	return b.Bytes()
}

func line(kind string, random *rand.Rand) string {
	words := asciiWords
	if kind == "unicode" {
		words = wideWords
	}
	var b strings.Builder
	for range 6 + random.Intn(12) {
		word := words[random.Intn(len(words))]
		if (kind == "colour" || kind == "redraw") && random.Intn(3) == 0 {
			word = fmt.Sprintf("\x1b[38;2;%d;%d;%dm%s\x1b[0m", random.Intn(256), random.Intn(256), random.Intn(256), word)
		}
		b.WriteString(word + " ")
	}
	return b.String()
}

// castOutput joins a recording's output events, less those that ask for the cursor
// position: the print role reads that answer as its end.
func castOutput(path string) []byte {
	var out []byte
	for row := range bytes.Lines(must(os.ReadFile(path))) {
		var event []any
		if json.Unmarshal(row, &event) == nil && len(event) == 3 && event[1] == "o" {
			if text, ok := event[2].(string); ok && !queries.MatchString(text) {
				out = append(out, text...)
			}
		}
	}
	return out
}
