package driver

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"roost/session/agent"
)

// A question is a request of the agent's that only a person may answer.
type question struct {
	request     string // the agent's id for it
	text        string
	tool        *tool // that it is about, if any
	choices     []choice
	inWords     func(string) // set if any text is an answer too
	cancel      func()       // set if the agent needs an answer even to a question that is withdrawn
	fingerprint string
}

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
	}
}

// withdraw drops the questions that are void.
func (a *Agent) withdraw(void func(*question) bool) {
	shown := a.showing()
	a.questions = slices.DeleteFunc(a.questions, func(q *question) bool {
		if void(q) {
			q.withdraw()
			return true
		}
		return false
	})
	if a.showing() != shown {
		a.showQuestion()
	}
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

// A query is one question of a form, as Claude and Codex both put it.
type query struct {
	ID, Question string
	Options      []struct{ Label, Description string }
}

// askForm puts queries one after another. then gets an answer to each, or fewer if the person skips the rest.
func (a *Agent) askForm(request string, queries []query, answers []string, then func(answers []string)) {
	if len(answers) == len(queries) {
		then(answers)
		return
	}
	next := queries[len(answers)]
	q := &question{request: request, text: next.Question}
	q.inWords = func(answer string) { a.askForm(request, queries, append(answers, answer), then) }
	for _, o := range next.Options {
		label := strings.TrimSuffix(o.Label+": "+o.Description, ": ")
		q.choices = append(q.choices, choice{label, func() { q.inWords(o.Label) }})
	}
	q.choices = append(q.choices, choice{"Skip", func() { then(answers) }})
	a.ask(q)
}
