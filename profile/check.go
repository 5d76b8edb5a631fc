package profile

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const (
	maxArgs   = 64
	maxArg    = 4096
	maxSubmit = 16
	maxModel  = 200
)

// Check returns the first fault in the keys that the profile sets. Its text starts with the key.
func (p Profile) Check() error {
	for _, c := range []struct {
		key string
		err error
	}{
		{"command", CheckCommand(p.Command)},
		{"resume", CheckCommand(p.Resume)},
		{"native", CheckCommand(p.Native)},
		{"args", checkArgs(p.Args)},
		{"task", checkArgs(p.Task.Args)},
		{"model", checkArgs(p.Model)},
		{"thinking", checkArgs(p.Thinking)},
		{"submit", checkSubmit(p.SubmitKeys())},
		{"models", checkModels(p.Models)},
		{"defaultModel", CheckModel(p.DefaultModel)},
		{"conversation", p.Conversation.check()},
		{"mcp", p.MCP.check()},
	} {
		if c.err != nil {
			return fmt.Errorf("%s: %w", c.key, c.err)
		}
	}
	return p.Reading.Check()
}

// CheckCommand checks an argv that starts with its program. An empty argv is none, and passes.
func CheckCommand(argv []string) error {
	if len(argv) > 0 && (argv[0] == "" || argv[0] == taskMark) {
		return errors.New("must start with the program to run")
	}
	return checkArgs(argv)
}

func checkArgs(argv []string) error {
	if len(argv) > maxArgs {
		return fmt.Errorf("has %d elements, and the limit is %d", len(argv), maxArgs)
	}
	for i, element := range argv {
		if len([]rune(element)) > maxArg || strings.Contains(element, "\x00") {
			return fmt.Errorf("element %d must have at most %d characters and no NUL", i+1, maxArg)
		}
	}
	return nil
}

func checkSubmit(keys string) error {
	if len([]rune(keys)) > maxSubmit {
		return fmt.Errorf("must have at most %d characters", maxSubmit)
	}
	return nil
}

func checkModels(models []Model) error {
	for _, m := range models {
		if m.ID == "" {
			return errors.New("each needs an id")
		}
		if err := CheckModel(m.ID); err != nil {
			return err
		}
	}
	return nil
}

func (m MCP) check() error {
	if m.File != nil && !filepath.IsLocal(m.File.Path) {
		return errors.New("file.path must be a relative path inside the session's directory")
	}
	return checkArgs(slices.Concat(m.Args, m.IsolationArgs))
}

// CheckModel refuses a model id that could act as a flag or as shell syntax. An empty id is no choice, and passes.
// Brackets are allowed for ids such as Claude Code's "opus[1m]".
func CheckModel(id string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/:@+=,[]", r)
	}
	switch {
	case len(id) > maxModel:
		return fmt.Errorf("a model id has at most %d characters", maxModel)
	case strings.HasPrefix(id, "-") || strings.ContainsFunc(id, odd):
		return fmt.Errorf("%q is not a model id: one has no space, shell character or leading dash", id)
	}
	return nil
}

// CheckThinking refuses a level that is not one short word. An empty level is no choice, and passes.
func CheckThinking(level string) error {
	if len(level) > 16 || strings.ContainsFunc(level, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return fmt.Errorf("%.40q is not a thinking level: one is a lower-case word, such as low or high", level)
	}
	return nil
}
