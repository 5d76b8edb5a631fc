// Package observe reads a session's state from its screen. Live hosts and
// replays share it, so it has no clock: each call is told the time.
package observe

import (
	"cmp"
	"slices"
	"time"

	"roost/profile"
	"roost/screen"
	"roost/signals"
)

const (
	// SampleTime is the least time between two looks at the screen.
	SampleTime = 40 * time.Millisecond
	// ConfirmTime is the longest that a whole frame waits to be read and believed.
	ConfirmTime = SampleTime + signals.LagTime
	// syncTime is how long an unfinished synchronized update is waited for.
	syncTime = time.Second
	// repaintTime is how long an agent gets to redraw after a resize.
	repaintTime = 700 * time.Millisecond
)

// Options describe the process that is observed.
type Options struct {
	Reading   profile.Reading // a pattern that does not compile counts as absent
	Job       bool            // it runs with no profile
	Tasked    bool            // it has been given a task before
	Opaque    bool            // its command is the user's own, and may hold a task
	Interrupt []string        // the profile's interrupt keys, as bytes
	TitleID   string          // a pattern for the conversation's id in the title

	ReadsLines func() bool // whether it takes its input a line at a time; nil for a recording, which does not say
}

// An Observer follows one start of a process. It is not safe for concurrent use.
type Observer struct {
	screen *screen.Screen
	ladder *signals.Ladder
	reader *reader
	keys   keyReader

	readsLines func() bool

	view       view
	dirty      bool      // the screen was written to since the last look
	looked     time.Time // the last look
	syncSince  time.Time // when a look first had to wait for a synchronized update
	repaintEnd time.Time
	typed      bool // keys were typed since the last submission
	decided    bool // status has taken in every submission
	exited     bool
	submitted  bool // since the start
	job        bool

	status Status
}

// New returns the observer of a process that starts now and writes to s.
func New(s *screen.Screen, o Options, now time.Time) *Observer {
	r := newReader(s, o.Reading)
	if o.TitleID != "" {
		r.titleID, _ = profile.CompilePattern(o.TitleID)
	}
	rules := signals.Rules{
		Settle:     o.Reading.Settle(),
		Job:        o.Job,
		Tasked:     o.Tasked,
		Opaque:     o.Opaque,
		Progress:   o.Reading.Progress,
		HasWorking: r.hasWorking(),
		HasPrompt:  r.Prompt != nil || r.InputBox != nil,
		HasBox:     r.InputBox != nil,
		HasUp:      r.Up != nil,
	}
	for _, rung := range o.Reading.Ignore {
		rules.Ignore = append(rules.Ignore, signals.Reason(rung))
	}
	return &Observer{
		screen:     s,
		ladder:     signals.NewLadder(rules, now),
		reader:     r,
		job:        o.Job,
		readsLines: o.ReadsLines,
		keys:       keyReader{interrupt: o.Interrupt, lineFeedSubmits: r.InputBox == nil},
	}
}

// Output says that the caller has just written to the screen.
func (o *Observer) Output() { o.dirty = true }

// Listening says that the process has been seen to wait for input.
func (o *Observer) Listening() { o.ladder.Listening() }

// Input takes bytes from a person's terminal.
func (o *Observer) Input(now time.Time, input []byte) {
	o.takeEvents(now)
	for kind := range o.keys.read(input) {
		o.repaintEnd = time.Time{}
		emptyBox := o.view.boxed && o.view.draft == "" && !o.typed
		switch {
		case kind == interruptKey:
			o.ladder.Interrupted(now)
		case kind == enterKey && !o.status.Menu && !emptyBox:
			o.Submitted(now)
		default:
			o.ladder.Typed(now)
			o.typed = kind != enterKey
		}
	}
}

// Submitted says that a task or a reply was submitted.
func (o *Observer) Submitted(now time.Time) {
	o.takeEvents(now)
	o.typed, o.decided, o.submitted = false, false, true
	o.reader.noteSubmission()
	o.ladder.Submitted(now)
}

// InterruptedAt returns when the last input came, if that was an interrupt key.
func (o *Observer) InterruptedAt() time.Time { return o.ladder.InterruptedAt() }

// Resized says that the screen has just been resized.
func (o *Observer) Resized(now time.Time) {
	o.dirty, o.repaintEnd = true, now.Add(repaintTime)
	o.ladder.Resized(now)
}

// Exited says that the process has ended; stopped, that the user ended it.
func (o *Observer) Exited(now time.Time, code int, stopped bool) {
	o.repaintEnd = time.Time{}
	o.look(now)
	o.view = view{text: o.view.text}
	if code != 0 && !stopped && !o.submitted && !o.job {
		o.view.text = cmp.Or(o.reader.complaint(), o.view.text)
	}
	o.exited = true
	o.ladder.Exited(now, code, stopped)
}

// Read returns the status, and when to read again if nothing happens
// meanwhile (zero: never). Call it after each of the calls above.
func (o *Observer) Read(now time.Time) (Status, time.Time) {
	o.takeEvents(now)
	if o.dirty && !o.exited {
		if due := o.nextLook(now); now.Before(due) {
			if !o.decided {
				o.decide(now)
			}
			return o.status, due
		}
		o.look(now)
	}
	next := o.decide(now)
	if o.dirty && !o.exited && (next.IsZero() || o.repaintEnd.Before(next)) {
		next = o.repaintEnd
	}
	return o.status, next
}

func (o *Observer) nextLook(now time.Time) time.Time {
	due := o.looked.Add(SampleTime)
	if now.Before(due) || !o.screen.Modes().Sync {
		return due
	}
	if o.syncSince.IsZero() {
		o.syncSince = now
	}
	return o.syncSince.Add(syncTime)
}

func (o *Observer) look(now time.Time) {
	o.dirty, o.looked, o.syncSince = false, now, time.Time{}
	v, changed := o.reader.read(o.ladder.Up())
	if question, plain, ok := o.ladder.Blocked(); ok && v.menu == nil && o.reader.InputBox == nil {
		v.menu = o.reader.readReported(question, plain)
	}
	if now.Before(o.repaintEnd) {
		// Until the agent redraws, the screen is the old one cut to the new
		// size: what is missing from it has not gone.
		o.dirty = true
		if v.lacks(o.view) || v.menu != nil && o.view.menu != nil {
			v = o.view
		}
	}
	o.view = v
	o.ladder.Saw(now, v.Sight, changed)
}

func (o *Observer) takeEvents(now time.Time) {
	for _, e := range o.screen.TakeEvents() {
		switch e.Kind {
		case screen.Bell, screen.Notification:
			o.ladder.Notified(now, e.Text)
		case screen.Progress:
			o.ladder.Progress(e.Text)
		case screen.Mark:
			o.ladder.Mark(e.Text)
		case screen.Status:
			o.ladder.Report(e.Text)
		case screen.Reset:
			o.ladder.Reset()
		}
	}
}

// Status is what a session's screen says. All its text is inert.
type Status struct {
	State    signals.State
	Reason   signals.Reason
	Evidence string // the line or signal that decided

	Text              string // the title or the last line; after an error, the error
	Question, Subject string
	Choices           []string

	// Dialog is a fingerprint of the question, subject and choices. A menu has one, and so has
	// a question that offers choices but takes a typed answer too, such as "Go on? (y/n)".
	Dialog  string
	Menu    bool // typed text would be taken for a choice, so a reply must wait
	MenuDue bool // the agent has reported one that it is yet to draw

	TitleID string // the conversation's id, or its start, if the title has it

	Draft bool // the input box holds unsent text
	Boxed bool // the profile can see the input box, so Draft means something
	Box   bool // and sees it now
	Up    bool // it has finished starting and takes typed input
	Turn  bool // a turn is in progress

	StillSince time.Time // when the screen's text last changed
}

// Same reports whether a and b are equal but for StillSince and Evidence.
func (a Status) Same(b Status) bool {
	return a.State == b.State && a.Reason == b.Reason && a.Text == b.Text &&
		a.Question == b.Question && a.Subject == b.Subject && slices.Equal(a.Choices, b.Choices) &&
		a.TitleID == b.TitleID && a.Dialog == b.Dialog && a.Draft == b.Draft && a.Boxed == b.Boxed && a.Box == b.Box &&
		a.Menu == b.Menu && a.MenuDue == b.MenuDue && a.Up == b.Up && a.Turn == b.Turn
}

// The most characters in each of a Status's texts.
const (
	maxText     = 200
	maxQuestion = 300
	maxSubject  = 2000
)

// decide brings o.status up to date and returns when it may next change by itself.
func (o *Observer) decide(now time.Time) time.Time {
	if _, _, blocked := o.ladder.Blocked(); blocked {
		o.ladder.TakesText(o.view.menu == nil && (o.view.boxed || o.readsLines != nil && o.readsLines()))
	}
	v, next := o.ladder.Decide(now)
	s := Status{
		State:      v.State,
		Reason:     v.Reason,
		Evidence:   signals.Inert(v.Evidence, maxText),
		Text:       o.view.text,
		Question:   signals.Inert(v.Question, maxQuestion),
		TitleID:    o.reader.id,
		Draft:      o.view.draft != "",
		Boxed:      o.reader.InputBox != nil,
		Box:        o.view.boxed,
		MenuDue:    v.MenuDue,
		Up:         o.ladder.Up(),
		Turn:       v.Turn,
		StillSince: o.ladder.StillSince(),
	}
	if key := o.reader.resting(); key != "" {
		s.Evidence += " (the " + key + " pattern is too slow, and is skipped for now)"
	}
	if v.Error != "" {
		s.Text = signals.Inert(v.Error, maxText)
	}
	s.Menu = v.Menu
	switch m := o.view.menu; {
	case v.State != signals.NeedsInput:
	case m != nil && (v.Menu || len(m.choices) > 0):
		s.Menu = v.Menu || m.highlighted > 0
		s.Question, s.Subject, s.Choices, s.Dialog = m.question, m.subject, m.labels(), m.fingerprint()
	case v.Menu && v.Reason == o.status.Reason && v.Reason == signals.ReasonDialog:
		// The dialog has just left, and the ladder is yet to trust that.
		s.Question, s.Subject, s.Choices, s.Dialog = o.status.Question, o.status.Subject, o.status.Choices, o.status.Dialog
	case v.Menu:
		s.Dialog = (&menu{question: v.Evidence + v.Question}).fingerprint()
	}
	o.status, o.decided = s, true
	return next
}
