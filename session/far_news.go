package session

import (
	"reflect"

	"roost/session/store"
)

// RowNews takes a reader at a distance, a page or another machine, from the rows that it has to those that there are.
type RowNews struct {
	Rows    []store.Row `json:"rows,omitempty"`
	Removed []string    `json:"removed,omitempty" far:"session"`
}

// Empty reports whether there is nothing to tell.
func (n RowNews) Empty() bool { return len(n.Rows)+len(n.Removed) == 0 }

// SentRows is what one such reader has, by id.
type SentRows map[string]store.Row

// Update returns the news of rows, and takes it as sent.
func (sent SentRows) Update(rows []store.Row) (news RowNews) {
	present := make(map[string]bool, len(rows))
	for i, row := range rows {
		present[row.ID] = true
		if old, ok := sent[row.ID]; !ok || !reflect.DeepEqual(&old, &rows[i]) {
			sent[row.ID], news.Rows = row, append(news.Rows, row)
		}
	}
	for id := range sent {
		if !present[id] {
			delete(sent, id)
			news.Removed = append(news.Removed, id)
		}
	}
	return news
}
