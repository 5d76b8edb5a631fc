package store

import (
	"bytes"
	"encoding/json"
)

// A Title is what a session can be called by.
type Title struct{ ID, Name, Group string }

// Title returns that part of the row.
func (r Row) Title() Title { return Title{r.ID, r.Name, r.Group} }

// Title decodes only the start of the stored row, which takes a fraction of the time.
// It reports false for a file that is not as SaveRow leaves it: Row then knows what to do.
func (s Session) Title() (Title, bool) {
	data, _, err := s.readRow()
	// No string can hold this, since its quotes would be escaped.
	head, _, found := bytes.Cut(data, []byte(`,"profile":`))
	if err != nil || !found || !bytes.HasSuffix(data, []byte("}\n")) {
		return Title{}, false
	}
	var start struct {
		Version int     `json:"version"`
		ID      string  `json:"id"`
		Name    *string `json:"name"`
		Group   *string `json:"group"`
	}
	if json.Unmarshal(append(head, '}'), &start) != nil || start.Version != Version || start.ID != s.ID || start.Name == nil || start.Group == nil {
		return Title{}, false
	}
	return Title{s.ID, *start.Name, *start.Group}, true
}
