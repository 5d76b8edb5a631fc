package profile

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Conversation says how roost learns which conversation the agent is in, for {conversation}.
type Conversation struct {
	// These give the agent a hook for one start, with none of its settings edited.
	Args  []string          `json:"args,omitempty"`
	Env   map[string]string `json:"env,omitempty"`
	Files map[string]string `json:"files,omitempty"` // by name, in the directory {files}
	// Confirms says that a resumed agent has its conversation back only once its hook has named it.
	Confirms bool `json:"confirms,omitempty"`

	// Title finds the id, or its start, in the terminal's title, as the group "text".
	Title string `json:"title,omitempty"`
	// Stored holds globs for the conversation's file, whose name completes the id.
	Stored []string `json:"stored,omitempty"`
}

// UnmarshalJSON refuses unknown keys.
func (c *Conversation) UnmarshalJSON(data []byte) error {
	type object Conversation
	if unmarshalStrict(data, (*object)(c)) != nil {
		return errors.New("must be {args, env, files, confirms, title, stored}")
	}
	return nil
}

func (c Conversation) check() error {
	for name := range c.Files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("files: %q must be a relative path that stays inside {files}", name)
		}
	}
	for _, glob := range c.Stored {
		if _, err := filepath.Match(glob, ""); err != nil || !strings.Contains(filepath.Base(glob), conversationMark) {
			return fmt.Errorf("stored: %q must be a glob with %s in the file's name", glob, conversationMark)
		}
	}
	if c.Title != "" {
		if _, err := CompilePattern(c.Title); err != nil {
			return fmt.Errorf("title: %w", err)
		}
	}
	return checkArgs(c.Args)
}

// Hooked reports whether the agent is given a way to tell its conversation.
func (c Conversation) Hooked() bool { return len(c.Args)+len(c.Env)+len(c.Files) > 0 }

// Environ returns the hook's variables. One that the user has set stays theirs,
// unless the value takes it in, as "$NODE_OPTIONS --flag" does.
func (c Conversation) Environ(v Values, getenv func(string) string) []string {
	vars := map[string]string{}
	for name, template := range c.Env {
		theirs := getenv(name)
		parts := strings.Split(template, "$"+name)
		for i := range parts {
			parts[i], _ = v.Fill(parts[i])
		}
		if theirs == "" || len(parts) > 1 {
			vars[name] = strings.TrimSpace(strings.Join(parts, theirs))
		}
	}
	return entries(vars)
}

// Find returns the whole id of the one stored conversation that starts with id, or "".
func (c Conversation) Find(id string, getenv func(string) string) string {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace
	found := map[string]bool{}
	for _, glob := range c.Stored {
		unset := false
		glob = os.Expand(strings.ReplaceAll(glob, conversationMark, id), func(name string) string {
			unset = unset || getenv(name) == ""
			return literal(getenv(name))
		})
		if unset {
			continue
		}
		files, _ := filepath.Glob(glob) // checked as the settings were loaded
		for _, file := range files {
			_, rest, _ := strings.Cut(filepath.Base(file), id)
			rest, _, _ = strings.Cut(rest, ".")
			found[id+rest] = true
		}
	}
	if len(found) != 1 {
		return ""
	}
	return slices.Collect(maps.Keys(found))[0]
}

// CheckConversation refuses an id that could act as a flag, a path or a glob.
func CheckConversation(id string) error {
	const maxID, plain = 128, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:"
	if id == "" || len(id) > maxID || id[0] == '-' || id[0] == '.' || strings.Trim(id, plain) != "" {
		return fmt.Errorf("%.40q is not a conversation's id: one has up to %d letters, digits and _-.: characters", id, maxID)
	}
	return nil
}

// ResumesByID reports whether a terminal agent's resume needs the id of its conversation.
func (p Profile) ResumesByID() bool { return !p.Driven() && places(p.Resume, conversationMark) }

// ChoosesID reports whether roost names a new conversation itself.
func (p Profile) ChoosesID() bool {
	return places(p.Command, conversationMark) || places(p.Args, conversationMark)
}

// withArgs returns command or resume with the arguments that follow both. The user's come last, and so win.
func (p Profile) withArgs(argv []string) []string {
	var hook []string
	if p.ResumesByID() {
		hook = p.Conversation.Args
	}
	end := len(argv)
	if end > 2 && argv[end-2] == "--" && argv[end-1] == taskMark {
		end -= 2
	}
	return slices.Concat(argv[:end], hook, p.Args, argv[end:])
}
