package web

import (
	"net/http"

	"roost/session"
	"roost/session/board"
	"roost/session/store"
)

// useBoard reads or changes the board of the path's session.
func useBoard(home store.Home, r *http.Request) outcome {
	used, err := do(home, r, func(a *session.UseBoard, r *http.Request) error {
		if r.Method == http.MethodGet {
			a.Verb = session.BoardList
		}
		return nil
	})
	return result(struct {
		board.Board
		Notices []string `json:"notices,omitempty"`
	}{used.Board, used.Notices}, err)
}
