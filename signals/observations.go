package signals

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Rules are the facts about a session that the ladder needs.
type Rules struct {
	Settle   time.Duration
	Ignore   []Reason
	Job      bool // a plain command: working until it exits or asks
	Tasked   bool // it was given a task before this process started
	Opaque   bool // its command is the user's own: a sign of work shows that it held a task
	Progress bool // OSC 9;4 stands for a report

	// Which patterns the profile has.
	HasWorking, HasPrompt, HasBox, HasUp bool
}

// A Sight is what the profile's patterns found on one frame. Each string is
// the line that matched, and is empty if none did.
type Sight struct {
	Dialog, Working, Waiting, Prompt, Error string

	Draft    bool // the input box holds text
	Blank    bool // the screen has no text
	Undrawn  bool // only the title tells of the dialog
	AtCursor bool // the waiting line is only where the cursor rests
	Up       bool // the up pattern matched
	Answered bool // output other than its echo has followed the last submission
}

const (
	// echoTime is how long after a key or a resize the screen's changes are put down to it.
	echoTime = time.Second
	// stopTime is how long after an interrupt key an exit is put down to it.
	stopTime = 10 * time.Second
)

// A Ladder follows one process. Tell it what happens, in order, and ask Decide.
type Ladder struct {
	rules Rules
	sight Sight

	started     time.Time
	changed     time.Time // the screen's text
	moved       time.Time // the same, less a resize's repaint
	input       time.Time // any key or submission
	typed       time.Time // the last input, if it submitted nothing
	interrupted time.Time // the last input, if it was an interrupt key
	resized     time.Time
	cleared     time.Time // the start, or the end of the last dialog

	up          bool
	upSince     time.Time // when the up pattern first matched
	workedEarly bool      // a turn was seen between then and up
	drawn       bool
	listening   bool      // it has been seen to wait for input
	submitted   bool      // since this process started
	awaiting    bool      // a submission's turn is yet to be seen
	awaitFrom   time.Time // when that wait began
	cutShort    bool      // its turn was interrupted, so an error on the screen is an older one
	stirred     bool      // the screen last moved for no reason of the user's
	answered    string    // the waiting line that the last submission replied to

	records    records
	reported   bool // a real report has come, so progress no longer stands for one
	dialogGone bool // since the last report, a dialog has shown and left
	refused    bool // since the last report, an interrupt key was pressed
	replied    bool // since the last report, something was submitted
	takesText  bool // nothing shows that typed text could answer by mistake
	command    bool
	notified   bool
	notice     string

	exit    Verdict
	verdict Verdict
	wavered time.Time // since when the rungs have disagreed with verdict
}

// NewLadder returns the ladder of a process that starts now.
func NewLadder(rules Rules, now time.Time) *Ladder {
	return &Ladder{rules: rules, started: now, changed: now, moved: now, cleared: now}
}

// Up reports whether the agent has finished starting, as of the last Decide.
func (l *Ladder) Up() bool { return l.up }

// InterruptedAt returns when the last input came, if that was an interrupt key.
func (l *Ladder) InterruptedAt() time.Time { return l.interrupted }

// Blocked returns what a blocked report asks, and whether it calls that a question, in plain text.
func (l *Ladder) Blocked() (question string, plain, ok bool) {
	r, _ := l.records.decisive()
	return r.text, r.kind == kindQuestion && l.asksPlainly(r), r.state == reportBlocked
}

// TakesText says whether the agent is at a prompt for text, with no choices showing.
// That decides for a blocked report that names no kind.
func (l *Ladder) TakesText(takes bool) { l.takesText = takes }

// Listening says that the process has been seen to wait for input, so that it is up even if it draws nothing.
func (l *Ladder) Listening() { l.listening = true }

// StillSince returns when the screen's text last changed.
func (l *Ladder) StillSince() time.Time { return l.changed }

// Saw takes a frame, and whether its text differs from the last one's.
func (l *Ladder) Saw(now time.Time, s Sight, changed bool) {
	s.Dialog = l.unlessIgnored(ReasonDialog, s.Dialog)
	s.Working = l.unlessIgnored(ReasonWorking, s.Working)
	s.Waiting = l.unlessIgnored(ReasonWaiting, s.Waiting)
	s.Prompt = l.unlessIgnored(ReasonPrompt, s.Prompt)
	if changed {
		l.changed, l.drawn = now, l.drawn || !s.Blank
		if l.verdict.State == Working || now.Sub(l.resized) >= echoTime {
			l.moved = now
			l.stirred = now.Sub(l.typed) >= echoTime && now.Sub(l.resized) >= echoTime
		}
	}
	if s.AtCursor && s.Waiting != l.sight.Waiting && l.changed.Before(l.typed.Add(echoTime)) {
		s.Waiting = "" // a person has typed it, or moved there
	}
	if l.sight.Dialog != "" && s.Dialog == "" {
		// A task waits behind a start-up dialog for as long as that shows.
		l.cleared, l.awaitFrom, l.dialogGone = now, now, true
	}
	if !strings.HasPrefix(s.Waiting, l.answered) {
		l.answered = ""
	}
	if l.up && s.Answered && s.Prompt != "" && !l.rules.HasWorking {
		l.awaiting = false
	}
	l.sight = s
}

func (l *Ladder) unlessIgnored(rung Reason, line string) string {
	if l.heeds(rung) {
		return line
	}
	return ""
}

func (l *Ladder) heeds(rung Reason) bool { return !slices.Contains(l.rules.Ignore, rung) }

// Typed takes keys that submit nothing.
func (l *Ladder) Typed(now time.Time) {
	l.input, l.typed, l.interrupted = now, now, time.Time{}
	l.notified, l.stirred = false, false
}

// Interrupted takes an interrupt key.
func (l *Ladder) Interrupted(now time.Time) {
	l.Typed(now)
	l.interrupted, l.refused = now, true
	l.cutShort = l.cutShort || l.verdict.Turn
	l.awaiting = l.awaiting && !l.up
}

// Submitted takes a task or a reply.
func (l *Ladder) Submitted(now time.Time) {
	l.Typed(now)
	l.typed, l.cutShort = time.Time{}, false
	l.rules.Tasked, l.submitted, l.replied = true, true, true
	l.awaiting, l.awaitFrom = true, now
	l.answered = l.sight.Waiting
}

// Resized takes a change of the terminal's size.
func (l *Ladder) Resized(now time.Time) { l.resized = now }

// Exited takes the end of the process; stopped says that the user ended it.
func (l *Ladder) Exited(now time.Time, code int, stopped bool) {
	l.exit = Verdict{State: Done, Reason: ReasonExit, Evidence: "exit code " + strconv.Itoa(code)}
	switch {
	case stopped || now.Sub(l.interrupted) < stopTime:
		l.exit.State = Stopped
	case code != 0:
		l.exit.State, l.exit.Error = Failed, l.sight.Error
	}
}

// Report takes the payload of an OSC 7501.
func (l *Ladder) Report(payload string) {
	r, ok := parseReport(payload)
	if !ok {
		return
	}
	if !l.reported {
		l.records, l.reported = nil, true
	}
	l.record(r)
}

// Progress takes what follows "9;4;" in an OSC.
func (l *Ladder) Progress(payload string) {
	if !l.rules.Progress || l.reported {
		return
	}
	r := record{state: reportClear}
	if kind, _, _ := strings.Cut(payload, ";"); kind == "1" || kind == "3" {
		r = record{state: reportWorking, evidence: "OSC 9;4;" + kind}
	}
	l.record(r)
}

func (l *Ladder) record(r record) {
	if !l.heeds(ReasonReport) {
		return
	}
	l.records.apply(r)
	l.dialogGone, l.refused, l.replied = false, false, false
	// Codex says idle at a keystroke, so only the other states show a turn.
	if l.up && r.id == "" && r.state != reportIdle && r.state != reportClear {
		l.awaiting = false
	}
}

// Mark takes the payload of an OSC 133.
func (l *Ladder) Mark(payload string) {
	if !l.heeds(ReasonCommand) {
		return
	}
	switch kind, _, _ := strings.Cut(payload, ";"); kind {
	case "C":
		l.command = true
	case "A":
		l.records = slices.DeleteFunc(l.records, record.busy)
		fallthrough
	case "B", "D":
		l.awaiting = l.awaiting && !l.command
		l.command = false
	}
}

// Notified takes a notification, or a bell, which has no text.
func (l *Ladder) Notified(now time.Time, text string) {
	if text == "" && (l.notified || now.Sub(l.typed) < echoTime) {
		return // it rings for the notification before it, or for a key that did nothing
	}
	l.notified, l.notice = l.heeds(ReasonNotification), text
}

// Reset takes a full reset of the terminal.
func (l *Ladder) Reset() { l.records, l.command = nil, false }
