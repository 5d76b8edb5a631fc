package driver

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"roost/session/agent"
)

// A question is a request of the agent's that only a person may answer.
type question struct {
	origin
	text        string
	tool        *tool // that it is about, if any
	choices     []choice
	inWords     func(string) // set if any text is an answer too
	secret      bool         // which is then kept out of the transcript
	cancel      func()       // set if the agent needs an answer even to a question that is withdrawn
	fingerprint string
}

// An origin is the request that a question came in.
type origin struct {
	id       string
	subagent bool // it may outlast the turn
}

// A question's last choice always refuses.
type choice struct {
	label string
	pick  func()
}

// The labels of an approval's choices, in their order.
const (
	allowOnce   = "Allow once"
	allowAlways = "Allow for this session"
	deny        = "Deny"
)

func withReason(question, reason string) string {
	if reason == "" {
		return question
	}
	return question + " (" + reason + ")"
}

func (a *Agent) ask(q *question) {
	if a.turn.running && a.turn.interrupted { // it crossed the interrupt
		q.withdraw()
		return
	}
	// Never the same twice, so that a late answer cannot approve a second run of one command.
	q.fingerprint = strings.ToLower(rand.Text()[:12])
	if a.questions = append(a.questions, q); len(a.questions) == 1 {
		a.showQuestion()
	}
}

// showing returns the question that shows, or nil.
func (a *Agent) showing() *question {
	if len(a.questions) == 0 {
		return nil
	}
	return a.questions[0]
}

func (a *Agent) showQuestion() {
	switch q := a.showing(); {
	case q == nil:
	case q.tool == nil:
		a.view.Ask(q.text)
	default:
		q.tool.asked, a.turn.lastTool = true, q.tool
		a.view.Approve(q.text, q.tool.name, q.tool.subject, q.tool.diff)
	}
}

func (q *question) withdraw() {
	if q.cancel != nil {
		q.cancel()
	} else if q.subagent { // nothing else would end its wait
		q.choices[len(q.choices)-1].pick()
	}
}

// drop takes away the questions that are void, and returns them.
func (a *Agent) drop(void func(*question) bool) (dropped []*question) {
	shown := a.showing()
	a.questions = slices.DeleteFunc(a.questions, func(q *question) bool {
		if void(q) {
			dropped = append(dropped, q)
		}
		return void(q)
	})
	if a.showing() != shown {
		a.showQuestion()
	}
	return dropped
}

// withdraw is drop for an agent that has yet to learn of it.
func (a *Agent) withdraw(void func(*question) bool) {
	for _, q := range a.drop(void) {
		q.withdraw()
	}
}

// resolved drops a question that the agent no longer asks.
func (a *Agent) resolved(request json.RawMessage) {
	a.drop(func(q *question) bool { return q.id == string(request) })
}

// Answer picks a choice of the question that shows.
func (a *Agent) Answer(_ context.Context, dialog string, n int) error {
	a.mu.Lock()
	defer a.unlock()
	switch q := a.showing(); {
	case q == nil || a.ending != "":
		return agent.ErrNoDialog
	case q.fingerprint != dialog:
		return agent.ErrDialogChanged
	case n < 1 || n > len(q.choices):
		return fmt.Errorf("there is no choice %d: the menu has %d\nhint: see them with: roost show", n, len(q.choices))
	default:
		a.answer(q.choices[n-1])
		return nil
	}
}

func (a *Agent) answer(c choice) {
	a.view.Result(c.label, false)
	a.questions = a.questions[1:]
	a.showQuestion()
	c.pick()
}
