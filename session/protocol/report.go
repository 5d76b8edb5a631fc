package protocol

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	"roost/session/agent"
	"roost/session/board"
	"roost/session/store"
	"roost/signals"
)

const (
	maxChoices = 20
	maxLinks   = 20
)

// A report is what an agent says of itself. Only its state and status must be well formed.
type report struct {
	State      string      `json:"state"`
	Status     string      `json:"status"`
	WaitingFor text        `json:"waitingFor"`
	Summary    text        `json:"summary"`
	Question   text        `json:"question"`
	Choices    lax[[]text] `json:"choices"`
	Tool       text        `json:"tool"`
	Error      text        `json:"error"`
	Name       text        `json:"name"`
	Model      text        `json:"model"`
	Thinking   text        `json:"thinking"`
	PRLinks    lax[[]text] `json:"prLinks"`
	AgentItems flag        `json:"agentItems"`

	Context lax[*struct{ Tokens, Window float64 }]                             `json:"context"`
	Usage   lax[*struct{ Input, Output, CacheRead, CacheWrite, Cost float64 }] `json:"usage"`
}

// A lax value is left unset by JSON of another type.
type lax[T any] struct{ value T }

func (l *lax[T]) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, &l.value)
	return nil
}

type (
	text = lax[string]
	flag = lax[bool]
)

func inert(t text, limit int) string { return signals.Inert(t.value, limit) }

func (r *report) check() error {
	if r == nil || !slices.Contains([]string{"working", "blocked", "done", "failed"}, r.State) {
		return board.Refuse(board.BadRequest, "a report's state is working, blocked, done or failed")
	} else if !slices.Contains([]string{"busy", "waiting", "idle"}, r.Status) {
		return board.Refuse(board.BadRequest, "a report's status is busy, waiting or idle")
	}
	return nil
}

func (r *report) status() (s agent.Status) {
	s.State, s.Reason, s.Evidence, s.Up = signals.State(r.State), signals.ReasonReport, "state="+r.State, true
	s.Text, s.Turn = cmp.Or(inert(r.Summary, 500), inert(r.Tool, 100)), r.State == "working"
	s.Told = &agent.Told{Name: inert(r.Name, store.MaxName), Model: inert(r.Model, 200), Thinking: inert(r.Thinking, 20)}
	switch {
	case r.State == "failed":
		s.Text = cmp.Or(inert(r.Error, 1000), s.Text)
	case r.WaitingFor.value == "first-prompt" && !s.Turn:
		s.State = signals.Ready
	case r.State == "blocked":
		s.State, s.Turn, s.Question = signals.NeedsInput, true, inert(r.Question, 2000)
		for _, choice := range r.Choices.value {
			if label := inert(choice, 200); label != "" && len(s.Choices) < maxChoices {
				s.Choices = append(s.Choices, label)
			}
		}
		if len(s.Choices) > 0 {
			sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", s.Question, s.Choices))
			s.Dialog = fmt.Sprintf("%x", sum[:8])
		}
	}
	return s
}

// measured returns the meter after this report. Figures that it leaves out are kept.
func (r *report) measured(m store.Meter, launched string) store.Meter {
	m.Tool = inert(r.Tool, 100)
	if c := r.Context.value; c != nil {
		m.Context = store.Context{Used: count(c.Tokens), Size: count(c.Window)}
	}
	if u := r.Usage.value; u != nil {
		total := store.Usage{Tokens: store.Tokens{Input: count(u.Input + u.CacheRead + u.CacheWrite), Output: count(u.Output)}, Cost: store.Cost(bounded(u.Cost))}
		if total.Tokens.Input < m.Tokens.Input || total.Tokens.Output < m.Tokens.Output || total.Cost < m.Cost { // it has begun to count again
			m.Usage, m.ByModel = store.Usage{}, nil
		}
		m.Spend(cmp.Or(inert(r.Model, 200), launched), total.Minus(m.Usage))
		m.Usage = total
	}
	for _, link := range r.PRLinks.value {
		if link := inert(link, 500); isWebAddress(link) && !slices.Contains(m.PRLinks, link) && len(m.PRLinks) < maxLinks {
			m.PRLinks = append(slices.Clip(m.PRLinks), link)
		}
	}
	return m
}

// bounded keeps a figure within what sums and JSON can hold.
func bounded(n float64) float64 { return min(max(n, 0), 1e15) }

func count(n float64) int64 { return int64(bounded(n)) }

func isWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != ""
}
