package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Unknown is shown for a figure that the agent has not given.
const Unknown = "–"

// A Meter is what a driven agent tells of its work. What it has not told is left out.
type Meter struct {
	Driven        bool         `json:"driven,omitempty"`
	Tool          string       `json:"tool,omitempty"` // the one that runs
	ReportedModel string       `json:"reportedModel,omitempty"`
	Context       Context      `json:"context,omitzero"`
	Usage                      // the sum of ByModel
	ByModel       []ModelUsage `json:"usage,omitempty"`
	PRLinks       []string     `json:"prLinks,omitempty"` // the pull requests that it has named
}

// Context is how much of the model's window the conversation fills, in tokens.
type Context struct {
	Used int64 `json:"used"`
	Size int64 `json:"size,omitempty"`
}

// Usage is what was spent.
type Usage struct {
	Tokens Tokens `json:"tokens,omitzero"`
	Cost   Cost   `json:"cost,omitempty"`
}

// Tokens counts a model's input, cached or not, and its output.
type Tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// Cost is in US dollars. Zero is unknown: it is what agents report for a model whose price they lack.
type Cost float64

// ModelUsage is one model's share.
type ModelUsage struct {
	Model string `json:"model"`
	Usage
}

// Plus returns the sum.
func (u Usage) Plus(v Usage) Usage {
	return Usage{Tokens{u.Tokens.Input + v.Tokens.Input, u.Tokens.Output + v.Tokens.Output}, u.Cost + v.Cost}
}

// Minus returns what was spent since v.
func (u Usage) Minus(v Usage) Usage {
	return Usage{Tokens{u.Tokens.Input - v.Tokens.Input, u.Tokens.Output - v.Tokens.Output}, u.Cost - v.Cost}
}

// Spend adds to a model's usage. Copies of the meter are left as they were.
func (m *Meter) Spend(model string, u Usage) {
	if u == (Usage{}) {
		return
	}
	m.Usage, m.ByModel = m.Plus(u), slices.Clone(m.ByModel)
	if i := slices.IndexFunc(m.ByModel, func(e ModelUsage) bool { return e.Model == model }); i >= 0 {
		m.ByModel[i].Usage = m.ByModel[i].Plus(u)
	} else {
		m.ByModel = append(m.ByModel, ModelUsage{model, u})
	}
}

// ModelOr returns the model that the agent reports, else the configured one: marked with ? if it could have.
func (m Meter) ModelOr(configured string) string {
	if m.Driven && m.ReportedModel == "" && configured != "" {
		return configured + "?"
	}
	return cmp.Or(m.ReportedModel, configured)
}

// Figures returns the context, tokens and cost, each with its unit.
func (m Meter) Figures() []string {
	return []string{m.Context.String() + " context", Count(m.Tokens.Input+m.Tokens.Output) + " tokens", m.Cost.String()}
}

func (c Context) String() string {
	if c.Used <= 0 || c.Size <= 0 {
		return Count(c.Used)
	}
	return fmt.Sprintf("%d%%", (c.Used*100+c.Size-1)/c.Size)
}

func (c Cost) String() string {
	switch {
	case c <= 0:
		return Unknown
	case c < 0.01:
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", float64(c))
}

// Count writes a number of tokens in at most six columns.
func Count(n int64) string {
	short := func(unit float64) string { return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/unit), ".0") }
	switch {
	case n <= 0:
		return Unknown
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_950:
		return short(1e3) + "k"
	}
	return short(1e6) + "M"
}

// A Thread is what a driver must remember of its conversation, besides the id.
type Thread struct {
	Permissions string `json:"permissions,omitempty"` // as it began, in the protocol's words: a resume asks for the same
	Planning    bool   `json:"planning,omitempty"`    // it has since been narrowed to planning, which a resume keeps
	OwnModel    string `json:"ownModel,omitempty"`    // the one that an ACP agent opened it with
	Chosen      string `json:"chosen,omitempty"`      // the model that it was last given, which the agent keeps until it is given another
	Visited     bool   `json:"visited,omitempty"`     // a person worked in it, and the agent is yet to be told
}
