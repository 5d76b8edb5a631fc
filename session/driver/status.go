package driver

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"roost/session/agent"
	"roost/session/driver/transcript"
	"roost/session/store"
	"roost/signals"
)

// stillTime is how long a working agent must be silent before its row says so.
const stillTime = 30 * time.Second

// The evidence of a row while its agent takes a model, and once it has refused that.
const (
	Preparing    = "the agent is starting"
	ModelRefused = "the agent refused its model"
)

// Status returns what the agent is doing.
func (a *Agent) Status() agent.Status {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.status
}

// unlock shows what has changed, on the screen first: the host saves that when the status comes to rest.
func (a *Agent) unlock() {
	defer a.mu.Unlock()
	if a.status.ExitCode != nil { // the console may be another's by now
		return
	}
	s := a.read()
	a.view.Draw(a.live(s))
	a.status = s
	a.Changed()
	if s.State != signals.Working || !s.Turn || a.silence != nil {
		return
	}
	if wait := time.Until(a.heard.Add(stillTime)); wait > 0 {
		a.silence = a.later(wait, func() { a.silence = nil })
	}
}

func (a *Agent) hold() string {
	switch {
	case a.preparing || a.ending != "":
		return store.HeldStarting
	case a.refusal != "":
		return ModelRefused
	case a.showing() != nil:
		return "a question is waiting for an answer"
	case a.turn.running:
		return "waiting for the turn to end"
	}
	return ""
}

func inert(text string) string {
	const limit = 400
	return signals.Inert(transcript.Clean(text[:min(len(text), 16*limit)]), limit)
}

func (a *Agent) read() agent.Status {
	s := agent.Status{Hold: a.hold(), ExitCode: a.exitCode, Problem: inert(a.problem)}
	s.Conversation, s.Thread, s.Meter = a.options.Conversation, a.options.Thread, a.options.Meter
	s.Up = !a.preparing
	s.Reason, s.Turn, s.Text = signals.ReasonReport, a.busy(), inert(a.view.Last())
	failure := inert(cmp.Or(a.problem, a.refusal, a.turn.failure))
	switch q := a.showing(); {
	case a.exitCode != nil:
		s.State, s.Reason, s.Turn = a.ending, signals.ReasonExit, false
		s.Text, s.Evidence = cmp.Or(failure, s.Text), fmt.Sprintf("exit code %d", *a.exitCode)
	case a.preparing || a.problem != "":
		s.State, s.Evidence, s.Text = signals.Working, Preparing, cmp.Or(s.Problem, "starting")
	case q != nil:
		s.State, s.Evidence, s.Question, s.Dialog = signals.NeedsInput, "the agent asks", inert(q.text), q.fingerprint
		if q.tool != nil {
			s.Subject = inert(q.tool.subject + "\n" + q.tool.diff)
		}
		for _, c := range q.choices {
			s.Choices = append(s.Choices, inert(c.label))
		}
	case a.busy():
		s.State, s.Evidence = signals.Working, "a turn is running"
		if n := len(a.turn.tools); n > 0 {
			s.Meter.Tool = inert(a.turn.tools[n-1].name + " " + a.turn.tools[n-1].subject)
			s.Text = s.Meter.Tool
		}
		if time.Since(a.heard) >= stillTime {
			s.StillSince = a.heard
		}
	case a.refusal != "":
		s.State, s.Evidence, s.Text = signals.Failed, ModelRefused, failure
	case failure != "":
		s.State, s.Evidence, s.Text = signals.Failed, "the agent reported an error", failure
	case a.turn.interrupted:
		s.State, s.Evidence, s.Text = signals.Done, "the turn was interrupted", "interrupted"
	case a.Tasked:
		s.State, s.Evidence = signals.Done, "the turn has ended"
	default:
		s.State, s.Evidence = signals.Ready, "the conversation is open"
	}
	return s
}

func (a *Agent) live(s agent.Status) transcript.Live {
	model := cmp.Or(s.Meter.ModelOr(a.options.Model), a.Profile.Name)
	l := transcript.Live{
		Choices: s.Choices, Ended: s.ExitCode != nil, Hint: "reply",
		Footer: strings.Join(append([]string{model}, s.Meter.Figures()...), " · "),
	}
	if a.queued > 0 {
		l.Footer = fmt.Sprintf("%d queued · %s", a.queued, l.Footer)
	}
	switch q := a.showing(); {
	case a.preparing:
		l.Doing = "starting"
	case q != nil && q.inWords != nil:
		l.Hint = "a number or your own answer, then enter · esc interrupts"
	case q != nil:
		l.Hint = "a number, then enter · esc interrupts"
	case a.turn.running && a.turn.interrupted:
		l.Doing = "interrupting"
	case a.busy():
		l.Doing, l.Hint = cmp.Or(s.Meter.Tool, "working"), "reply, for when the turn ends · esc interrupts"
	}
	return l
}
