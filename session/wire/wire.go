// Package wire is what clients and hosts say to each other: lines of JSON on a
// session's socket. The host greets with its row; the client sends at most one
// request; the host answers with one response, or a stream of them.
package wire

import (
	"roost/screen"
	"roost/session/store"
)

// Version is the protocol's. Fields and operations are added without raising it.
const Version = 1

// Op names what a request asks for.
type Op string

// The operations.
const (
	OpWatch     Op = "watch"   // stream the row
	OpPreview   Op = "preview" // stream frames
	OpAttach    Op = "attach"  // take the terminal that comes with the request
	OpScreen    Op = "screen"
	OpRecord    Op = "record"
	OpSend      Op = "send"
	OpPost      Op = "post" // queue a peer's item
	OpReplies   Op = "replies"
	OpClear     Op = "clear"
	OpAnswer    Op = "answer"
	OpKeys      Op = "keys"
	OpInterrupt Op = "interrupt"
	OpEdit      Op = "edit"
	OpResume    Op = "resume" // restart now, if a restart is waiting
	OpHook      Op = "hook"   // the agent names its conversation
	OpNative    Op = "native" // swap the driver for the agent's own interface
	OpStop      Op = "stop"
)

// A Request is a client's one message. Its Op says which other fields count.
type Request struct {
	Version int `json:"version"`
	Op      Op  `json:"op"`

	Reply   *store.Reply `json:"reply,omitempty"`
	Clear   bool         `json:"clear,omitempty"` // empty the input box first
	Force   bool         `json:"force,omitempty"`
	Choice  int          `json:"choice,omitempty"`
	Dialog  string       `json:"dialog,omitempty"`
	Keys    []string     `json:"keys,omitempty"` // by name
	Edit    *store.Edit  `json:"edit,omitempty"`
	Window  Window       `json:"window,omitzero"`
	History bool         `json:"history,omitempty"`
	Styled  bool         `json:"styled,omitempty"`
	Attach  *Attach      `json:"attach,omitempty"`

	Conversation *Conversation `json:"conversation,omitempty"`
}

// A Response is one message from a host.
type Response struct {
	Version int    `json:"version,omitempty"` // in the greeting
	Error   string `json:"error,omitempty"`
	Gone    bool   `json:"gone,omitempty"` // the host is leaving and did nothing

	Row     *store.Row    `json:"row,omitempty"`
	Held    string        `json:"held,omitempty"` // why it was not done at once
	Replies []store.Reply `json:"replies,omitempty"`
	Text    string        `json:"text,omitempty"`
	Frame   *Frame        `json:"frame,omitempty"`
	Undo    []byte        `json:"undo,omitempty"` // restores the attached terminal, should the host die
	Left    *Left         `json:"left,omitempty"`
}

// A Conversation is what an agent's hook tells.
type Conversation struct {
	ID  string `json:"id"`
	New bool   `json:"new,omitempty"` // it has had no turn, and may have no id yet
	PID int    `json:"pid"`           // the hook's parent
}

// A Window chooses lines of a screen: Rows of them, ending Back lines above the last one used.
type Window struct {
	Rows int `json:"rows"`
	Back int `json:"back,omitempty"`
}

// A Frame is the lines in a Window, which hold no sequence but SGR.
type Frame struct {
	Lines   []string `json:"lines"`
	Cols    int      `json:"cols"`
	History int      `json:"history"` // the greatest Back that shows anything new
}

// Attach describes the terminal that a client hands over.
type Attach struct {
	Size
	Bindings map[string][]string `json:"bindings,omitempty"` // key names, by action
	Banner   string              `json:"banner,omitempty"`   // the way out, to show briefly
	Typed    []byte              `json:"typed,omitempty"`    // input that the last host read ahead
	Probing  bool                `json:"probing,omitempty"`  // the terminal has yet to answer Probe
	ReadOnly bool                `json:"readOnly,omitempty"` // it neither types nor sets the size

	// A Panel is a terminal that can take any size. It is told the screen's before each
	// paint, as CSI 8 ; rows ; cols t. One that types displaces the last one that did.
	Panel bool `json:"panel,omitempty"`

	// Modes is the terminal's line discipline before roost, to restore if the client dies.
	Modes *Termios `json:"modes,omitempty"`
}

// Size is a terminal's size.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// A Note is what an attached client may send after its request.
type Note struct {
	Size  *Size  `json:"size,omitempty"`
	Show  []byte `json:"show,omitempty"` // a notification, to write between sequences
	Leave bool   `json:"leave,omitempty"`
}

// The actions that keys have while attached.
const (
	Detach   = "detach"
	Previous = "previous"
	Next     = "next"
	Literal  = "literal"
)

// Displaced is the action of a panel that lost the keyboard to another.
const Displaced = "displaced"

// Left says that the host has let go of the terminal.
type Left struct {
	Action  string `json:"action,omitempty"` // empty when the session ended
	Typed   []byte `json:"typed,omitempty"`  // input that followed the key
	Probing bool   `json:"probing,omitempty"`
	Unsent  []byte `json:"unsent,omitempty"` // what the terminal was too slow to take
}

// Probe asks a terminal for its colours, cell size and keyboard protocol.
// Every terminal answers the last query, so that answer ends the wait.
const Probe = screen.ColourQueries + "\x1b[16t\x1b[?u\x1b[c"
