// Package signals decides what state a session is in. Observations and their
// times go in; a state and its reason come out. It does no I/O and has no clock.
package signals

// State is what a session is doing.
type State string

// The states.
const (
	Working    State = "working"
	NeedsInput State = "needs-input"
	Ready      State = "ready" // at rest, and never given a task
	Done       State = "done"
	Failed     State = "failed"
	Stopped    State = "stopped" // by the user
	Native     State = "native"  // a driven session that a person has taken over
)

// AtRest reports whether the session neither works nor waits for an answer.
func (s State) AtRest() bool {
	return s == Ready || s == Done || s == Failed || s == Stopped
}

// Reason names the rung of the ladder that decided a state.
type Reason string

// The rungs, from the top.
const (
	ReasonExit         Reason = "exit"
	ReasonDialog       Reason = "dialog"
	ReasonReport       Reason = "report"
	ReasonWorking      Reason = "working"
	ReasonWaiting      Reason = "waiting"
	ReasonCommand      Reason = "command"
	ReasonPrompt       Reason = "prompt"
	ReasonMoving       Reason = "moving"
	ReasonNotification Reason = "notification"
	ReasonQuiet        Reason = "quiet"
)

// A Verdict is the ladder's answer. Its text is as the agent wrote it: pass it
// through Inert before showing it.
type Verdict struct {
	State    State
	Reason   Reason
	Evidence string // the line or signal that decided
	Question string // with NeedsInput
	Error    string // with Failed, if the agent said what went wrong
	Menu     bool   // typed text would be taken for a choice
	MenuDue  bool   // the agent has told of a menu that it is yet to draw
	Turn     bool   // a turn is in progress
}
