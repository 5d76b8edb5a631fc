// Package diffview shows a session's changes, with a cursor on a line and the comments made so far. It does no I/O.
package diffview

import (
	"fmt"
	"slices"

	"roost/session"
	"roost/session/worktree"
)

// A View is a diff and the user's place in it. The zero value is empty, and has no cursor to move.
type View struct {
	diff    session.Diffed
	entries []entry
	digits  int // in the longest line number

	at, top  int
	shown    int // entries on the screen
	comments map[Place][]string
}

// An entry is one line of a file, or its heading.
type entry struct {
	worktree.Line
	file int
}

// The kinds of entry beside the lines of a patch.
const (
	fileHeading worktree.Kind = 'f'
	fileGap     worktree.Kind = 'g'
)

// A Place is where a comment belongs. It holds the text, so that a comment goes when its line changes.
type Place struct {
	Path string
	Line worktree.Line
}

// Set takes a new diff, and keeps the cursor where it was in its file.
func (v *View) Set(d session.Diffed) {
	var was Place
	if v.at < len(v.entries) {
		was = v.place(v.at)
	}
	above := v.at - v.top
	v.diff, v.entries, v.at = d, make([]entry, 0, d.Added+d.Removed), 0
	highest := 0
	for i, f := range d.Files {
		if i > 0 {
			v.entries = append(v.entries, entry{worktree.Line{Kind: fileGap}, i - 1})
		}
		if f.Path == was.Path {
			v.at = len(v.entries)
		}
		v.entries = append(v.entries, entry{worktree.Line{Kind: fileHeading}, i})
		for line := range f.Lines() {
			if line.Kind == worktree.Hunk && line.Text == "" && v.entries[len(v.entries)-1].Kind == fileHeading {
				continue // it would say nothing
			}
			if f.Path == was.Path && (0 < line.New && line.New <= was.Line.New || 0 < line.Old && line.Old <= was.Line.Old) {
				v.at = len(v.entries)
			}
			v.entries, highest = append(v.entries, entry{line, i}), max(highest, line.Old, line.New)
		}
	}
	v.digits, v.top = max(2, len(fmt.Sprint(highest))), max(0, v.at-above)
}

func (v *View) place(at int) Place {
	return Place{v.diff.Files[v.entries[at].file].Path, v.entries[at].Line}
}

// Move moves the cursor down, or up if by is negative.
func (v *View) Move(by int) {
	if v.at = max(0, min(v.at+by, len(v.entries)-1)); v.entries[v.at].Kind == fileGap {
		v.at += max(-1, min(by, 1))
	}
}

func (v *View) openFile(file int) {
	v.at = max(0, slices.IndexFunc(v.entries, func(e entry) bool { return e.file == file }))
	v.top = v.at
}

// Number is the line's in the new file, or in the old if it was removed.
func Number(line worktree.Line) int {
	if line.Kind == worktree.Minus {
		return line.Old
	}
	return line.New
}

// Diff returns what was last set.
func (v *View) Diff() session.Diffed { return v.diff }

// Empty reports whether there are no changes.
func (v *View) Empty() bool { return len(v.entries) == 0 }

// Cursor returns the cursor's place.
func (v *View) Cursor() Place { return v.place(v.at) }

// Page moves a screen down (1) or up (-1).
func (v *View) Page(by int) {
	v.top += by * v.shown
	v.Move(by * v.shown)
}

// NextFile goes to the start of the next file, going round.
func (v *View) NextFile() { v.openFile((v.entries[v.at].file + 1) % len(v.diff.Files)) }

// PreviousFile goes to the start of this file, or from there to that of the one before.
func (v *View) PreviousFile() { v.openFile(v.entries[(v.at+len(v.entries)-1)%len(v.entries)].file) }

// OpenFile goes to the start of the file at that path.
func (v *View) OpenFile(path string) {
	v.openFile(slices.IndexFunc(v.diff.Files, func(f worktree.File) bool { return f.Path == path }))
}

// Note shows a comment beneath a place.
func (v *View) Note(at Place, text string) {
	if v.comments == nil {
		v.comments = map[Place][]string{}
	}
	v.comments[at] = append(v.comments[at], text)
}
