package session

import (
	"cmp"
	"slices"

	"roost/session/store"
)

// A UsageReport totals what driven sessions have spent.
type UsageReport struct {
	Sessions []UsageShare       `json:"sessions"`
	Models   []store.ModelUsage `json:"models"`
	Total    store.Usage        `json:"total"`
}

// UsageShare is one session's share.
type UsageShare struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Profile string `json:"profile"`
	Model   string `json:"model"`
	store.Meter
}

// UsageOf totals rows by session and by model, the largest first. A terminal agent tells nothing, and has dashes.
func UsageOf(rows []store.Row) UsageReport {
	sessions, all := []UsageShare{}, store.Meter{ByModel: []store.ModelUsage{}}
	for _, row := range rows {
		if row.Profile != "" {
			sessions = append(sessions, UsageShare{row.ID, row.Name, row.Profile, row.Model, row.Meter})
		}
		for _, m := range row.ByModel {
			all.Spend(m.Model, m.Usage)
		}
	}
	larger := func(a, b store.Usage) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Tokens.Input+b.Tokens.Output, a.Tokens.Input+a.Tokens.Output))
	}
	slices.SortStableFunc(sessions, func(a, b UsageShare) int { return larger(a.Usage, b.Usage) })
	slices.SortStableFunc(all.ByModel, func(a, b store.ModelUsage) int { return larger(a.Usage, b.Usage) })
	return UsageReport{sessions, all.ByModel, all.Usage}
}

// Table returns the report as cells, for any front to line up.
func (r UsageReport) Table() [][]string {
	line := func(name, model, context string, u store.Usage) []string {
		return []string{name, model, context, store.Count(u.Tokens.Input), store.Count(u.Tokens.Output), u.Cost.String()}
	}
	table := [][]string{{"SESSION", "MODEL", "CONTEXT", "INPUT", "OUTPUT", "COST"}}
	for _, s := range r.Sessions {
		table = append(table, line(s.Name, cmp.Or(s.ModelOr(s.Model), store.Unknown), s.Context.String(), s.Usage))
	}
	table = append(table, nil)
	for _, m := range r.Models {
		table = append(table, line("by model", cmp.Or(m.Model, store.Unknown), "", m.Usage))
	}
	return append(table, line("total", "", "", r.Total))
}
