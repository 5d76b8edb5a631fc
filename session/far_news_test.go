package session

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"roost/session/store"
)

func TestChangesRebuildTheRowsAndRepeatNothing(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "c", "d"})
	row := rapid.Custom(func(t *rapid.T) store.Row {
		return store.Row{ID: word.Draw(t, "id"), Choices: rapid.SliceOfN(word, 1, 2).Draw(t, "choices"), ExitCode: new(0)}
	})
	lists := rapid.SliceOf(rapid.SliceOfDistinct(row, func(r store.Row) string { return r.ID }))
	rapid.Check(t, func(t *rapid.T) {
		sent, page := SentRows{}, map[string]store.Row{}
		for _, rows := range lists.Draw(t, "lists") {
			c := sent.Update(rows)
			for _, r := range c.Rows {
				if reflect.DeepEqual(page[r.ID], r) {
					t.Fatalf("%s was sent again", r.ID)
				}
				page[r.ID] = r
			}
			maps.DeleteFunc(page, func(id string, _ store.Row) bool { return slices.Contains(c.Removed, id) })
			if len(page) != len(rows) || slices.ContainsFunc(rows, func(r store.Row) bool { return !reflect.DeepEqual(page[r.ID], r) }) {
				t.Fatalf("the page has %v, want %v", page, rows)
			}
		}
	})
}
