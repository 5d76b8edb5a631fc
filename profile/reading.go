package profile

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Reading is the part of a profile that says how to read the agent's screen.
// Patterns are JavaScript's, with the flags i and m; an empty one is absent.
type Reading struct {
	Working string `json:"working,omitempty"`
	Waiting string `json:"waiting,omitempty"`
	Dialog  string `json:"dialog,omitempty"`
	Prompt  string `json:"prompt,omitempty"`

	// Asking counts as Waiting does, but sees only the cursor's line, up to the cursor.
	Asking string `json:"asking,omitempty"`

	// These see the terminal's title, and count as their namesakes do.
	WorkingTitle string `json:"workingTitle,omitempty"`
	DialogTitle  string `json:"dialogTitle,omitempty"`

	// Error finds the failure that a turn ended on.
	Error string `json:"error,omitempty"`
	// Up matches once the agent has started and takes typed input.
	Up string `json:"up,omitempty"`
	// InputBox finds the box, with what it holds in the group "text". It
	// serves as Prompt where there is none.
	InputBox string `json:"inputBox,omitempty"`
	// Clear is the keys that, pressed repeatedly, empty the input box.
	Clear string `json:"clear,omitempty"`

	// These see a dialog without its frame, and correct what is read from its layout.
	Question string `json:"question,omitempty"`
	Subject  string `json:"subject,omitempty"`
	Buttons  string `json:"buttons,omitempty"` // choices that stand side by side
	// Pick is how a menu's choice is made: one of the Pick constants.
	Pick string `json:"pick,omitempty"`

	// InverseMenus finds what no pattern can: choices under a question, of which one is in inverse video.
	InverseMenus bool `json:"inverseMenus,omitempty"`

	// LastLines, if set, hides from the patterns all but that many lines,
	// counted up from the last one that is not blank.
	LastLines int `json:"lastLines,omitempty" range:"0 1000"`
	// Progress takes OSC 9;4 progress for a report of work.
	Progress bool `json:"progress,omitempty"`
	// Ignore names the rungs that mislead for this agent.
	Ignore   []string `json:"ignore,omitempty"`
	SettleMs int      `json:"settleMs,omitempty" range:"500 60000"` // 0 is unset
}

// The ways to make a menu's choice.
const (
	PickArrows = "arrows" // move the highlight to it, then Enter
	PickNumber = "number" // type its number, which needs no Enter
)

const defaultSettleMs = 3000

// Settle is how long the screen must be still before the agent counts as quiet.
func (r Reading) Settle() time.Duration {
	if r.SettleMs == 0 {
		return defaultSettleMs * time.Millisecond
	}
	return time.Duration(r.SettleMs) * time.Millisecond
}

// Check returns an error that names the first bad key. Numbers are checked by their tags, as they are decoded.
func (r Reading) Check() error {
	if r.Pick != "" && r.Pick != PickArrows && r.Pick != PickNumber {
		return fmt.Errorf("pick: %q is neither %s nor %s", r.Pick, PickArrows, PickNumber)
	}
	rungs := []string{"dialog", "report", "working", "waiting", "command", "prompt", "moving", "notification"}
	for _, rung := range r.Ignore {
		if !slices.Contains(rungs, rung) {
			return fmt.Errorf("ignore: %q is not one of %s", rung, strings.Join(rungs, ", "))
		}
	}
	_, err := r.Compile()
	return err
}

// Patterns holds a Reading's patterns, compiled. An absent one is nil.
type Patterns struct {
	Working, Waiting, Dialog, Prompt *Pattern
	Asking                           *Pattern
	WorkingTitle, DialogTitle        *Pattern
	Error, Up, InputBox              *Pattern
	Question, Subject, Buttons       *Pattern
}

// Compile compiles every pattern that it can, and names the first that it cannot.
func (r Reading) Compile() (Patterns, error) {
	var first error
	compile := func(key, source string) *Pattern {
		if source == "" {
			return nil
		}
		p, err := CompilePattern(source)
		if err != nil && first == nil {
			first = fmt.Errorf("%s: %w", key, err)
		}
		return p
	}
	patterns := Patterns{
		Working:      compile("working", r.Working),
		Waiting:      compile("waiting", r.Waiting),
		Dialog:       compile("dialog", r.Dialog),
		Prompt:       compile("prompt", r.Prompt),
		Asking:       compile("asking", r.Asking),
		WorkingTitle: compile("workingTitle", r.WorkingTitle),
		DialogTitle:  compile("dialogTitle", r.DialogTitle),
		Error:        compile("error", r.Error),
		Up:           compile("up", r.Up),
		InputBox:     compile("inputBox", r.InputBox),
		Question:     compile("question", r.Question),
		Subject:      compile("subject", r.Subject),
		Buttons:      compile("buttons", r.Buttons),
	}
	return patterns, first
}
