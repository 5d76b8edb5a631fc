package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// Project is a project's settings file. Whatever in it can run a command is inert until it is trusted.
type Project struct {
	File    string
	Trusted bool // the user has allowed exactly this text, at this path

	stamp []byte  // what a record of trust must hold
	gated []entry // the entries that need trust
}

func newProject(file string, text []byte) *Project {
	p := &Project{File: file, stamp: fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(text), file)}
	if path, err := p.recordPath(); err == nil {
		record, _ := os.ReadFile(path) // no record, no trust
		p.Trusted = bytes.Equal(record, p.stamp)
	}
	return p
}

// recordPath is one file per project, so that trusting two at once needs no lock.
func (p *Project) recordPath() (string, error) {
	dir, err := StateDir()
	return filepath.Join(dir, "trust", fmt.Sprintf("%x", sha256.Sum256([]byte(p.File)))), err
}

// AwaitsTrust reports whether a project's file has entries that are inert until `roost trust`.
func (s *Settings) AwaitsTrust() bool {
	return s.Project != nil && !s.Project.Trusted && len(s.Project.gated) > 0
}

// Notices returns the lines to show the user: each problem, and a project that awaits trust.
func (s *Settings) Notices() []string {
	var lines []string
	for _, p := range s.Problems {
		lines = append(lines, p.String())
	}
	if s.AwaitsTrust() {
		var keys []string
		for _, e := range s.Project.gated {
			keys = append(keys, e.key)
		}
		lines = append(lines, Problem{s.Project.File, strings.Join(keys, ", "), "not used until you run: roost trust"}.String())
	}
	return lines
}

// Gated returns the entries that need trust, as decoded and safe to print, or "" if there are none.
// The file's own text is not shown, since comments and control characters can disguise it.
func (p *Project) Gated() string {
	var b strings.Builder
	for _, e := range p.gated {
		show(&b, "", e)
	}
	return b.String()
}

// show writes an object a key to a line, and any other value on one line.
func show(b *strings.Builder, indent string, e entry) {
	children, err := entriesOf(e.value)
	if err != nil || len(indent) > 2*maxKeyDepth {
		fmt.Fprintf(b, "%s%s: %s\n", indent, inert(e.key), inert(oneLine(e.value)))
		return
	}
	fmt.Fprintf(b, "%s%s:\n", indent, inert(e.key))
	for _, child := range children {
		show(b, indent+"  ", child)
	}
}

// oneLine writes a valid JSON value without needless escapes, which could hide what it says.
func oneLine(raw json.RawMessage) string {
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return string(raw)
	}
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // it was just decoded
	return strings.TrimSpace(b.String())
}

// Trust records the text that Load read, so that an edit made since then is not trusted.
// It takes effect at the next Load.
func (p *Project) Trust() error {
	path, err := p.recordPath()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, p.stamp, 0o600)
}

// withholds reports whether the profile would exist if the project, which may be nil, were trusted.
func (p *Project) withholds(name string) bool {
	return p != nil && !p.Trusted && slices.ContainsFunc(p.gated, func(e entry) bool {
		profiles, _ := entriesOf(e.value)
		return e.key == profilesKey && slices.ContainsFunc(profiles, func(e entry) bool { return e.key == name })
	})
}
