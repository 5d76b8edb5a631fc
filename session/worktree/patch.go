package worktree

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode"
)

// Status says what happened to a file.
type Status string

// The statuses.
const (
	Modified Status = "modified"
	Added    Status = "added"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
)

// A File is one file's part of a Diff. Its text is the agent's: show it through Printable.
type File struct {
	Path   string `json:"path" far:"exact"`
	From   string `json:"from,omitempty" far:"exact"` // the path before a rename
	Status Status `json:"status"`
	Binary bool   `json:"binary,omitempty"`
	Mode   string `json:"mode,omitempty"` // the new one, if it changed
	Count
	Patch string `json:"patch" far:"exact"` // as git prints it, header included
}

// Kind is a line's first character in a patch.
type Kind byte

// The kinds of line.
const (
	Context Kind = ' '
	Plus    Kind = '+'
	Minus   Kind = '-'
	Hunk    Kind = '@'  // its Text is the enclosing function, if git found one
	Remark  Kind = '\\' // that the file ends with no newline
)

// A Line is one line of a file's hunks. Its number is 0 on a side that lacks it.
type Line struct {
	Kind     Kind
	Old, New int
	Text     string
}

// Lines returns the file's hunks.
func (f File) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		_, hunks := f.Split()
		var before, after int
		for text := range strings.Lines(hunks) {
			line := Line{Kind: Kind(text[0]), Text: strings.TrimSuffix(text[1:], "\n")}
			switch line.Kind {
			case Hunk:
				_, _ = fmt.Sscanf(text, "@@ -%d", &before)
				_, _ = fmt.Sscanf(text[strings.IndexByte(text, '+')+1:], "%d", &after)
				_, line.Text, _ = strings.Cut(line.Text, " @@")
				line.Text = strings.TrimSpace(line.Text)
			case Context:
				line.Old, line.New, before, after = before, after, before+1, after+1
			case Minus:
				line.Old, before = before, before+1
			case Plus:
				line.New, after = after, after+1
			}
			if !yield(line) {
				return
			}
		}
	}
}

// Split returns the two parts of Patch.
func (f File) Split() (header, hunks string) {
	if i := strings.Index(f.Patch, "\n@@ "); i >= 0 {
		return f.Patch[:i+1], f.Patch[i+1:]
	}
	return f.Patch, ""
}

const fileStart = "diff --git "

func parsePatch(patch string) (files []File) {
	for strings.HasPrefix(patch, fileStart) {
		end := strings.Index(patch, "\n"+fileStart) + 1
		if end == 0 {
			end = len(patch)
		}
		files, patch = append(files, parseFile(patch[:end])), patch[end:]
	}
	return files
}

func parseFile(patch string) File {
	f := File{Patch: patch, Status: Modified}
	header, hunks := f.Split()
	f.Count = Count{strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")}
	names, header, _ := strings.Cut(header[len(fileStart):], "\n")
	for line := range strings.SplitSeq(header, "\n") {
		if from, ok := strings.CutPrefix(line, "rename from "); ok {
			f.Status, f.From = Renamed, unquote(from)
		} else if to, ok := strings.CutPrefix(line, "rename to "); ok {
			f.Path = unquote(to)
		} else if mode, ok := strings.CutPrefix(line, "new mode "); ok {
			f.Mode = mode
		} else if strings.HasPrefix(line, "new file ") {
			f.Status = Added
		} else if strings.HasPrefix(line, "deleted file ") {
			f.Status = Deleted
		}
		f.Binary = f.Binary || strings.HasPrefix(line, "Binary files ")
	}
	if f.Status != Renamed {
		// Both names are the same, so spaces in them cannot mislead.
		f.Path = strings.TrimPrefix(unquote(names[len(names)/2+1:]), "b/")
	} else if n := (len(names) - len("a/ b/") - len(f.From) - len(f.Path)) / 2; n > 0 && strings.HasPrefix(names[n+2:], f.From+" b/") {
		submodule := names[2 : n+2] // which git leaves out of the rename's own lines
		f.From, f.Path = submodule+f.From, submodule+f.Path
	}
	return f
}

// unquote undoes git's quoting of an unusual path, which is C's and so near enough Go's.
func unquote(path string) string {
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}

// Printable returns a line of a file with tabs kept, and with a visible stand-in for each character
// that would act on a terminal or reorder the text. A reviewer must see that these are there.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || ' ' <= r && r <= '~':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || unicode.Is(unicode.Cf, r) && r != '\u200d':
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimSuffix(text, "\r"))
}
