package ui

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"roost/ui/look"
)

// splitDir takes "@dir task" apart. In the directory, a backslash keeps a space. The path is unfinished
// until a space follows it.
func splitDir(text string) (dir, task string, finished bool) {
	text, at := strings.CutPrefix(text, "@")
	if !at {
		return "", text, true
	}
	end := len(text)
	for i, r := range text {
		if unicode.IsSpace(r) && !strings.HasSuffix(text[:i], `\`) {
			end = i
			break
		}
	}
	return strings.ReplaceAll(text[:end], `\ `, " "), strings.TrimSpace(text[end:]), end < len(text)
}

// resolveDir returns the directory that the user means by dir, in a list opened in base.
func resolveDir(dir, base, userHome string) string {
	switch {
	case dir == "~" || strings.HasPrefix(dir, "~/"):
		return filepath.Join(userHome, dir[1:])
	case filepath.IsAbs(dir):
		return filepath.Clean(dir)
	}
	return filepath.Join(base, dir)
}

// locate returns where a task runs, and the task without its @dir. An @file is left for the agent,
// since most take it for a mention.
func locate(text, base, userHome string) (dir, task string, err error) {
	named, task, _ := splitDir(text)
	if named == "" {
		return base, text, nil
	}
	dir = resolveDir(named, base, userHome)
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", "", fmt.Errorf("no directory %s\nhint: after @, tab completes a path", dir)
	case err != nil:
		return "", "", err
	case !info.IsDir():
		return base, text, nil
	}
	return dir, task, nil
}

// folders completes the @dir of a task. It holds the subdirectories of the one being typed in.
type folders struct {
	asked  string // the text up to the last slash, with its @
	listed string // what names belongs to
	names  []string
}

func typedParent(text string) (parent, prefix string, ok bool) {
	dir, _, finished := splitDir(text)
	parent, prefix = filepath.Split(dir)
	return "@" + parent, prefix, !finished
}

func (f *folders) follow(l *launcher) {
	parent, _, ok := typedParent(l.tasks.text.Text())
	if ok = ok && l.host == ""; !ok {
		*f = folders{}
	}
	if !ok || parent == f.asked {
		return
	}
	f.asked = parent
	dir := resolveDir(parent[1:], l.dir, l.userHome)
	l.background(func() step {
		entries, _ := os.ReadDir(dir) // what cannot be read has no completions
		var names []string
		for _, entry := range entries {
			isDir := entry.IsDir()
			if entry.Type()&fs.ModeSymlink != 0 {
				info, err := os.Stat(filepath.Join(dir, entry.Name()))
				isDir = err == nil && info.IsDir()
			}
			if isDir {
				names = append(names, entry.Name())
			}
		}
		return func() {
			if f.asked == parent {
				f.listed, f.names = parent, names
			}
		}
	})
}

func (f *folders) completions(text string) (found []completion) {
	parent, prefix, ok := typedParent(text)
	if !ok || parent != f.listed {
		return nil
	}
	for _, name := range f.names {
		if strings.HasPrefix(name, prefix) && (prefix != "" || name[0] != '.') {
			found = append(found, completion{text: strings.ReplaceAll(parent+name, " ", `\ `) + "/", label: look.Inert(name) + "/"})
		}
	}
	return found
}
