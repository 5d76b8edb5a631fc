package driver

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A tool is one call of a tool.
type tool struct {
	id, name string
	subject  string // its command, file or arguments
	diff     string
	asked    bool // the transcript has its diff, in a question
}

// describe fills the call in from its input, by the names that agents have in common.
func (t *tool) describe(input json.RawMessage, dir string) {
	in := decode[struct {
		Command, Pattern, URL, Query, Path, FilePath, Content, Plan, Prompt string

		File string `json:"file_path"`
		Old  string `json:"old_string"`
		New  string `json:"new_string"`
	}](input)
	file := cmp.Or(in.File, in.FilePath, in.Path)
	if subject := cmp.Or(in.Command, in.Pattern, in.URL, in.Query, relative(file, dir), in.Plan, in.Prompt); subject != "" {
		t.subject = subject
	} else if t.subject == "" && len(input) > len("null") {
		t.subject = string(input)
	}
	if file != "" && in.Old+in.New+in.Content != "" {
		t.diff = difference(in.Old, in.New+in.Content)
	}
}

// relative shortens a path that lies under dir.
func relative(path, dir string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// difference returns the hunks that turn one text into another.
func difference(before, after string) string {
	whole := func(text string) string {
		if text == "" {
			return ""
		}
		return strings.TrimSuffix(text, "\n") + "\n"
	}
	_, hunks, _ := strings.Cut(udiff.Unified("", "", whole(before), whole(after)), "@@\n")
	return hunks
}

// joinDiffs puts the changes to some files together. Of several, each goes under its path.
func joinDiffs(paths, diffs []string) string {
	var all strings.Builder
	for i, diff := range diffs {
		if len(diffs) > 1 {
			all.WriteString(paths[i] + "\n")
		}
		all.WriteString(strings.TrimSuffix(diff, "\n") + "\n")
	}
	return all.String()
}

// textOf returns content that is a string, or blocks of which some are text.
func textOf(content json.RawMessage) string {
	var lines []string
	for _, block := range decode[[]struct{ Text string }](content) {
		if block.Text != "" {
			lines = append(lines, block.Text)
		}
	}
	return cmp.Or(decode[string](content), strings.Join(lines, "\n"))
}
