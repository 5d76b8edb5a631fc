// Package profile says what an agent is: its argv, its environment and how to read its screen.
package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// BuiltinSource is the Source of a profile that ships with roost.
const BuiltinSource = "built-in"

// The values of Profile.Mode. An empty mode is ModePTY.
const (
	ModePTY          = "pty"
	ModeACP          = "acp"
	ModeClaudeStream = "claude-stream"
	ModeCodexServer  = "codex-server"
)

// The values of Profile.Billing.
const (
	BillAuto         = "auto"
	BillSubscription = "subscription"
	BillAPI          = "api"
)

// Profile describes one agent. Its JSON tags are the users' schema, and it round-trips
// through JSON, since a session stores its profile. Package config reads the other tags.
type Profile struct {
	Name   string `json:"name" setting:"-"`
	Source string `json:"source" setting:"-"` // BuiltinSource or a file's path

	Extends     string `json:"extends,omitempty"`
	Description string `json:"description,omitempty"`
	Untested    bool   `json:"untested,omitempty"` // written from the agent's docs and never run

	Command  []string          `json:"command,omitempty"`
	Args     []string          `json:"args,omitempty"` // follow both Command and Resume
	Task     Task              `json:"task,omitzero"`
	Model    []string          `json:"model,omitempty"`
	Thinking []string          `json:"thinking,omitempty"`
	Resume   []string          `json:"resume,omitempty"`
	Env      map[string]string `json:"env,omitempty"`

	Conversation Conversation `json:"conversation,omitzero"`

	Submit    *string `json:"submit,omitempty"` // nil is Enter; "" is no key at all
	Interrupt Keys    `json:"interrupt,omitempty"`

	Models       []Model `json:"models,omitempty"`
	DefaultModel string  `json:"defaultModel,omitempty"`

	Mode         string   `json:"mode,omitempty" oneof:"pty acp claude-stream codex-server"`
	Native       []string `json:"native,omitempty"` // argv that opens a driven conversation in the agent's own interface
	Login        string   `json:"login,omitempty"`  // the command to name when it is not logged in
	Billing      string   `json:"billing,omitempty" oneof:"auto subscription api"`
	UsageTotals  bool     `json:"usageTotals,omitempty"`  // over ACP, a turn ends with the tokens since the start rather than its own
	UsageCommand []string `json:"usageCommand,omitempty"` // over ACP, argv that prints the conversation's tokens
	Protocol     bool     `json:"protocol,omitempty"`
	MCP          MCP      `json:"mcp,omitzero"`
	SystemPrompt string   `json:"systemPrompt,omitempty" oneof:"prefix none"`

	Reading
}

// Driven reports whether the agent is spoken to through a driver rather than a terminal.
func (p Profile) Driven() bool { return p.Mode != "" && p.Mode != ModePTY }

// WithModels returns the profile with the agent's own models after those that it names.
func (p Profile) WithModels(offered []Model) Profile {
	p.Models = slices.Clone(p.Models)
	for _, m := range offered {
		if !slices.ContainsFunc(p.Models, func(named Model) bool { return named.ID == m.ID }) {
			p.Models = append(p.Models, m)
		}
	}
	return p
}

// SubmitKeys returns the bytes that send typed text. They may be none.
func (p Profile) SubmitKeys() string {
	if p.Submit == nil {
		return "\r"
	}
	return keyBytes(*p.Submit)
}

// InterruptKeys returns the keys that stop a turn. Each must be written by itself,
// or the agent takes two Escapes for one Alt+Escape.
func (p Profile) InterruptKeys() []string {
	if len(p.Interrupt) == 0 {
		return []string{"\x03"}
	}
	keys := make([]string, len(p.Interrupt))
	for i, name := range p.Interrupt {
		keys[i] = keyBytes(name)
	}
	return keys
}

// keyBytes turns a key's name into its bytes. Anything else is already literal.
func keyBytes(key string) string {
	name := strings.ToLower(key)
	switch name {
	case "esc", "escape":
		return "\x1b"
	case "enter":
		return "\r"
	}
	if len(name) == len("ctrl-c") && (name[:5] == "ctrl-" || name[:5] == "ctrl+") && name[5] >= 'a' && name[5] <= 'z' {
		return string(rune(name[5] - 'a' + 1))
	}
	return key
}

// Keys is a list of keys, written as one string or as an array.
type Keys []string

// UnmarshalJSON accepts a string or an array of strings.
func (k *Keys) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*k = Keys{one}
	} else if json.Unmarshal(data, (*[]string)(k)) != nil {
		return errors.New("must be a key or an array of keys")
	}
	if slices.Contains(*k, "") {
		return errors.New("a key cannot be empty")
	}
	return nil
}

// The values of Task.How.
const (
	TaskArgv = "argv"
	TaskType = "type"
	TaskNone = "none"
)

// Task says how the first task reaches the agent. The zero value makes it the last argument.
type Task struct {
	How  string   // TaskArgv (or empty), TaskType or TaskNone
	Args []string // if set, added to the command in place of the task alone
}

// MarshalJSON writes the form that UnmarshalJSON reads.
func (t Task) MarshalJSON() ([]byte, error) {
	if t.Args != nil {
		return json.Marshal(t.Args)
	}
	return json.Marshal(t.How)
}

// UnmarshalJSON accepts "argv", "type", "none" or an argv that places {task}.
func (t *Task) UnmarshalJSON(data []byte) error {
	*t = Task{}
	if json.Unmarshal(data, &t.How) == nil && slices.Contains([]string{TaskArgv, TaskType, TaskNone}, t.How) {
		return nil
	}
	if json.Unmarshal(data, &t.Args) == nil && slices.Contains(t.Args, taskMark) {
		return nil
	}
	return errors.New(`must be "argv", "type", "none" or an array with a "{task}" element`)
}

// Model is one entry of a model picker.
type Model struct {
	ID          string `json:"id"`
	Description string `json:"description,omitempty"`
}

// UnmarshalJSON accepts an id alone, or an object.
func (m *Model) UnmarshalJSON(data []byte) error {
	type object Model
	if json.Unmarshal(data, &m.ID) != nil && json.Unmarshal(data, (*object)(m)) != nil {
		return errors.New("each must be an id or {id, description}")
	}
	return nil
}

// MCP says how an agent is given roost's tools.
type MCP struct {
	None          bool              `json:"-"` // it takes no MCP servers
	Args          []string          `json:"args,omitempty"`
	File          *MCPFile          `json:"file,omitempty"`
	IsolationArgs []string          `json:"isolationArgs,omitempty"`
	Env           map[string]string `json:"env,omitempty"`
	OwnFiles      []string          `json:"ownFiles,omitempty"` // where the agent's own servers are declared, for {ownServer}
}

// MCPFile is a file that an agent reads its MCP servers from.
type MCPFile struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type mcpObject MCP

// MarshalJSON writes the form that UnmarshalJSON reads.
func (m MCP) MarshalJSON() ([]byte, error) {
	if m.None {
		return json.Marshal("none")
	}
	return json.Marshal(mcpObject(m))
}

// UnmarshalJSON accepts "none" or an object.
func (m *MCP) UnmarshalJSON(data []byte) error {
	var word string
	if json.Unmarshal(data, &word) == nil && word == "none" {
		*m = MCP{None: true}
	} else if unmarshalStrict(data, (*mcpObject)(m)) != nil {
		return errors.New(`must be "none" or {args, file: {path, content}, env, isolationArgs, ownFiles}`)
	}
	return nil
}

// unmarshalStrict refuses unknown keys: a misspelt isolationArgs must not pass for none.
func unmarshalStrict[T any](data []byte, target *T) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	return dec.Decode(target)
}
