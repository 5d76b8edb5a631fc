package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 1 << 20
	maxNesting  = 200
)

// readText returns a file as UTF-8 with no byte order mark.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, withoutPath(err)
	}
	if len(data) > maxFileSize {
		return nil, errors.New("larger than the limit of 1 MiB")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d: not UTF-8 text; save the file as UTF-8", i+1)
		}
	}
	return text, nil
}

// withoutPath is for callers that name the file themselves.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// parse turns a file's text into plain JSON, so that both formats share all that follows.
func parse(path string, text []byte) (json.RawMessage, error) {
	// Both parsers recurse without a limit. Brackets in strings count too, so the bound is loose.
	depth := 0
	for _, c := range text {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
		if depth > maxNesting {
			return nil, fmt.Errorf("brackets are nested deeper than the limit of %d", maxNesting)
		}
	}
	if filepath.Ext(path) == ".toml" {
		return parseTOML(text)
	}
	return parseJSON(text)
}

func parseTOML(text []byte) (json.RawMessage, error) {
	table := map[string]any{}
	if err := toml.Unmarshal(text, &table); err != nil {
		if parseErr, ok := errors.AsType[toml.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %s", parseErr.Position.Line, parseErr.Message)
		}
		return nil, err
	}
	return json.Marshal(table)
}

func parseJSON(text []byte) (json.RawMessage, error) {
	// The newline ends a comment on the last line.
	plain, err := hujson.Standardize([]byte(string(text) + "\n"))
	if err == nil {
		return plain, nil
	}
	// A file that is empty, or all comments, sets nothing.
	if empty, err := hujson.Standardize([]byte(string(text) + "\n{}")); err == nil && string(bytes.TrimSpace(empty)) == "{}" {
		return empty, nil
	}
	return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
}

// entry is one key of an object, with its value not yet decoded.
type entry struct {
	key   string
	value json.RawMessage
}

// entriesOf lists an object's keys in order. Unlike a map, it keeps a key that is there twice.
func entriesOf(object json.RawMessage) ([]entry, error) {
	dec := json.NewDecoder(bytes.NewReader(object))
	if open, err := dec.Token(); err != nil || open != json.Delim('{') {
		return nil, fmt.Errorf("must be an object, not %s", kindOf(object))
	}
	var entries []entry
	for dec.More() {
		key, err := dec.Token()
		if err != nil {
			return nil, err
		}
		e := entry{key: fmt.Sprint(key)}
		if err := dec.Decode(&e.value); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}
