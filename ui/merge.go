package ui

import (
	"slices"

	"roost/session"
	"roost/session/store"
	"roost/ui/look"
)

func mergeTyped(m *model, message string) error {
	rows := m.targets()
	if len(rows) == 0 {
		return errNoSelection
	}
	for _, row := range rows {
		merge(m.desk, *row, message, nil)
	}
	return nil
}

// offerMerge asks first, since one key must not change the user's branch.
func offerMerge(m *model, targets []*store.Row) {
	if len(targets) == 0 {
		m.status.report(errNoSelection)
		return
	}
	var rows []store.Row
	for _, row := range targets {
		rows = append(rows, *row)
	}
	help := "commit what is pending, and merge it into the base branch"
	if slices.ContainsFunc(rows, func(r store.Row) bool { return r.Turn && r.Alive }) {
		help = "its turn is not over, so this takes the work as it stands"
	}
	m.openPicker(&picker{
		title: "Merge " + describe(targets), prompt: "choose",
		options: []option{{value: "merge", label: "Merge", help: help}, {value: "delete", label: "Merge and delete", help: "and then delete the session and its worktree"}},
		pick: func(value string) error {
			for _, row := range rows {
				merge(m.desk, row, "", func() {
					if value == "delete" {
						m.bin.remove([]string{row.ID})
						m.pages.closeAll()
					}
				})
			}
			return nil
		},
	})
}

// merge runs then, which may be nil, once the work is in the base branch.
func merge(d *desk, row store.Row, message string, then func()) {
	d.status.say("merging…")
	do(d.loop, "merge", session.Merge{Session: row.ID, Message: message}, func(merged session.Merged, err error) {
		d.status.report(merged.Blocked())
		switch {
		case len(merged.Conflicts) > 0:
			offerHandOver(d, row, merged)
		case err == nil && merged.Blocked() == nil:
			if d.status.confirm(describe([]*store.Row{&row}) + ": " + merged.Summary()); then != nil {
				then()
			}
		}
	})
}

func offerHandOver(d *desk, row store.Row, merged session.Merged) {
	d.openPicker(&picker{
		title: "Conflict in " + describe([]*store.Row{&row}), prompt: "choose",
		options: []option{
			{value: "agent", label: "Hand it to the agent", help: "it merges " + look.Inert(merged.Into) + " and resolves; then merge again"},
			{label: "Leave it"},
		},
		pick: func(value string) error {
			if value != "" {
				do(d.loop, "replies "+row.ID, session.HandOver{Session: row.ID, Into: merged.Into, Conflicts: merged.Conflicts}, confirmSent(d, "the conflict"))
			}
			return nil
		},
	})
}
