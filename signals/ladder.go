package signals

import (
	"slices"
	"time"
)

const (
	// patience, times Settle, is how long a working match lasts on a still
	// screen, and how long an agent gets to show that it is up.
	patience = 10
	// upTime is how long after the up pattern matches a start-up dialog may
	// still come: Gemini draws its input box, then asks for trust.
	upTime = 500 * time.Millisecond
	// steadyTime outlasts the gap between two parts of one repaint.
	steadyTime = 60 * time.Millisecond
	// LagTime outlasts the gap between an answer or a report and the frame that shows it.
	LagTime = 400 * time.Millisecond
)

// A moment is the time of one decision. It collects the earliest time at
// which an answer that it gave would change.
type moment struct{ now, next time.Time }

// within reports whether less than d has passed since t.
func (m *moment) within(t time.Time, d time.Duration) bool {
	end := t.Add(d)
	if !m.now.Before(end) {
		return false
	}
	if m.next.IsZero() || end.Before(m.next) {
		m.next = end
	}
	return true
}

// Decide returns the verdict, and when to ask again if nothing happens
// meanwhile (zero: never).
func (l *Ladder) Decide(now time.Time) (Verdict, time.Time) {
	if l.exit.State != "" {
		return l.exit, time.Time{}
	}
	m := &moment{now: now}
	l.dropOutdated(m)
	l.followStart(m)
	v := l.climb(m)
	if l.rules.Opaque && v.State == Working && v.Reason != ReasonMoving {
		l.rules.Tasked, l.submitted = true, true
	}
	v.Turn = l.inTurn(v)
	if hold := l.doubt(v); hold > 0 {
		if l.wavered.IsZero() {
			l.wavered = now
		}
		if m.within(l.wavered, hold) {
			old := l.verdict
			old.MenuDue = v.Menu
			return old, m.next
		}
	}
	l.verdict, l.wavered = v, time.Time{}
	return v, m.next
}

// followStart notices that the agent is up, and that a submission's turn has begun.
func (l *Ladder) followStart(m *moment) {
	s := l.sight
	r, reported := l.records.decisive()
	if s.Dialog != "" || r.state == reportBlocked && !l.asksPlainly(r) {
		// Gemini may ask for trust after it has seemed up, and then starts again.
		l.upSince, l.up = time.Time{}, l.up && (l.submitted || !l.rules.HasUp)
		return
	}
	if s.Up && l.upSince.IsZero() {
		l.upSince = m.now
	}
	if !l.up {
		shown := reported || l.command || s.Prompt != "" || s.Working != "" || s.Waiting != ""
		// An agent known to draw a prompt is not up while it has drawn nothing, however long that takes if it has a box.
		mayBeQuiet := !l.rules.HasUp && !l.rules.HasBox && (l.drawn || l.listening || !l.rules.HasPrompt)
		switch {
		case reported && r.state != reportIdle:
			l.awaiting = false
		case shown && !l.rules.HasUp, !l.upSince.IsZero() && !m.within(l.upSince, upTime):
			l.awaitFrom = m.now
			l.awaiting = l.awaiting && !l.workedEarly
		case mayBeQuiet && !m.within(l.moved, l.rules.Settle),
			(l.drawn || !l.rules.HasBox) && !m.within(l.cleared, patience*l.rules.Settle):
			l.awaiting = false
		default:
			l.workedEarly = l.workedEarly || s.Up && s.Working != "" && !reported
			return
		}
		l.up = true
	}
	// An agent that reports shows its turn that way: its spinner may be that of its start.
	seen := !reported && s.Working != "" && l.changed.After(l.input)
	// opencode keeps a task from its arguments in its box until it is ready to send it,
	// and Claude Code spins with no report for as long as its hooks run.
	boxed := s.Draft && l.input.Equal(l.started)
	if l.awaiting && (boxed && m.within(l.cleared, patience*l.rules.Settle) || reported && s.Working != "" && m.within(l.changed, l.rules.Settle)) {
		l.awaitFrom = m.now
	}
	if l.awaiting && (seen || !m.within(l.awaitFrom, l.rules.Settle)) {
		l.awaiting = false
	}
}

// dropOutdated forgets a busy report that the screen has outlived: agents do
// not always report a refused dialog, an interrupt or an error.
func (l *Ladder) dropOutdated(m *moment) {
	s := l.sight
	r, _ := l.records.decisive()
	if s.Dialog != "" || !r.busy() {
		return
	}
	var outdated bool
	if r.state == reportBlocked {
		outdated = l.dialogGone && (s.Prompt != "" || s.Working != "" || !l.rules.HasPrompt)
	} else if r.id == "" && s.Working == "" {
		ended := s.Error != "" || l.dialogGone && l.refused || s.Prompt != "" && (l.dialogGone || l.refused)
		outdated = ended && !m.within(l.changed, l.rules.Settle) && !m.within(l.input, l.rules.Settle)
	}
	if outdated {
		l.records = slices.DeleteFunc(l.records, func(old record) bool { return old.id == r.id })
		l.dropOutdated(m)
	}
}

// climb tries the rungs below exit, from the top.
func (l *Ladder) climb(m *moment) Verdict {
	s, settle := l.sight, l.rules.Settle
	if s.Dialog != "" {
		return Verdict{State: NeedsInput, Reason: ReasonDialog, Evidence: s.Dialog, Question: s.Dialog, Menu: true}
	}
	if r, ok := l.records.decisive(); ok && (!l.awaiting || r.busy() && (!l.replied || !l.asksPlainly(r))) {
		return l.asReported(r)
	}
	if s.Working != "" && (!l.rules.HasPrompt || m.within(l.changed, patience*settle)) {
		return Verdict{State: Working, Reason: ReasonWorking, Evidence: s.Working}
	}
	if s.Waiting != "" && (l.answered == "" || !m.within(l.input, settle)) {
		return Verdict{State: NeedsInput, Reason: ReasonWaiting, Evidence: s.Waiting, Question: s.Waiting}
	}
	if l.command {
		return Verdict{State: Working, Reason: ReasonCommand, Evidence: "OSC 133 C"}
	}
	prompted := s.Prompt != "" && (l.up || s.Up) && !l.awaiting
	if !prompted && l.heeds(ReasonMoving) {
		if m.within(l.moved, settle) {
			return Verdict{State: Working, Reason: ReasonMoving, Evidence: "the screen changed"}
		}
		if m.within(l.input, settle) {
			return Verdict{State: Working, Reason: ReasonMoving, Evidence: "input was typed"}
		}
	}
	switch {
	case l.awaiting:
		return Verdict{State: Working, Reason: ReasonMoving, Evidence: "its turn is yet to begin"}
	case l.notified && l.notice == "":
		return Verdict{State: NeedsInput, Reason: ReasonNotification, Evidence: "a bell"}
	case l.notified:
		return Verdict{State: NeedsInput, Reason: ReasonNotification, Evidence: l.notice, Question: l.notice}
	case prompted:
		return l.atRest(ReasonPrompt, s.Prompt)
	case !l.up && !l.drawn && l.rules.HasPrompt:
		return Verdict{State: Working, Reason: ReasonMoving, Evidence: "it has drawn nothing yet"}
	case l.rules.Job:
		return Verdict{State: Working, Reason: ReasonCommand, Evidence: "the job has not exited"}
	}
	return l.atRest(ReasonQuiet, "the screen is still")
}

func (l *Ladder) asReported(r record) Verdict {
	v := Verdict{Reason: ReasonReport, Evidence: r.evidence}
	switch r.state {
	case reportWorking:
		v.State = Working
	case reportBlocked:
		v.State, v.Question, v.Menu = NeedsInput, r.text, !l.asksPlainly(r)
	case reportError:
		if v.State, v.Error = Failed, r.text; r.text == "" {
			v.Error = l.sight.Error
		}
	case reportDone:
		l.rules.Tasked = true
		fallthrough
	default:
		return l.atRest(ReasonReport, r.evidence)
	}
	return v
}

// asksPlainly reports whether r is a question that takes a typed reply.
// Claude Code's questions are menus, drawn in place of its prompt. A report
// of no kind may be of a permission, which one typed letter could give.
func (l *Ladder) asksPlainly(r record) bool {
	asks := r.kind == kindQuestion && (l.sight.Prompt != "" || !l.rules.HasPrompt)
	return r.state == reportBlocked && (asks || r.kind != kindPermission && r.kind != kindAuth && l.takesText)
}

func (l *Ladder) atRest(rung Reason, evidence string) Verdict {
	switch {
	case l.sight.Error != "" && !l.cutShort:
		return Verdict{State: Failed, Reason: rung, Evidence: l.sight.Error, Error: l.sight.Error}
	case l.rules.Tasked:
		return Verdict{State: Done, Reason: rung, Evidence: evidence}
	}
	return Verdict{State: Ready, Reason: rung, Evidence: evidence}
}

// inTurn reports whether v, which follows l.verdict, falls within a turn.
func (l *Ladder) inTurn(v Verdict) bool {
	switch {
	case v.State != Working && !v.Menu:
		return false
	case l.verdict.Turn || l.awaiting:
		return true
	case v.Menu:
		return false
	case v.Reason == ReasonReport:
		return true
	case v.Reason == ReasonMoving && l.rules.HasWorking && l.rules.HasBox:
		return false // a picker has taken the box's place, or the agent is leaving
	case v.Reason == ReasonMoving:
		return l.stirred && l.verdict.State != Working && l.submitted || l.rules.Job && l.verdict.State == ""
	}
	return l.submitted || l.rules.Job && l.verdict.State == ""
}

// doubt returns how long v must hold before it replaces the last verdict. A
// frame caught between two writes lacks the line that the last one rested on.
func (l *Ladder) doubt(v Verdict) time.Duration {
	old := l.verdict
	switch {
	case v.Reason == ReasonPrompt && old.Menu && old.Turn && l.interrupted.IsZero():
		return LagTime
	case v.Reason == ReasonWaiting && old.State == Working && l.sight.AtCursor:
		return LagTime // output can pause anywhere in a line
	case v.Reason == ReasonDialog && old.State == Working && l.sight.Undrawn:
		return l.rules.Settle
	case v.Reason == ReasonReport && old.State == Working && v.Menu && l.sight.Working != "" && l.sight.Prompt != "":
		// Codex reports at once, but keeps its menu back until a second after the last key.
		return l.rules.Settle
	case v.Reason == ReasonReport && old.Turn && !v.Turn && l.rules.HasPrompt && (v.State == NeedsInput || l.sight.Working != ""):
		// Claude Code reports before it draws a question's menu, or the end of its answer.
		return LagTime
	case v.Reason == ReasonPrompt && old.Turn,
		v.Reason == ReasonMoving && old.Menu,
		v.Reason == ReasonMoving && old.Reason == ReasonPrompt && !l.awaiting:
		return steadyTime
	}
	return 0
}
