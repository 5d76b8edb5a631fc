package web

import (
	"net/http"

	"github.com/charmbracelet/x/ansi"

	"roost/session"
	"roost/session/store"
)

// merge fails if it was blocked, and then names the files beside the error.
func merge(home store.Home, r *http.Request) outcome {
	merged, err := do[session.Merge](home, r, nil)
	if err != nil || merged.Blocked() == nil {
		return result(merged, err)
	}
	o := result(struct {
		problem
		session.Merged
	}{problemOf(merged.Blocked()), merged}, nil)
	o.status = http.StatusConflict
	return o
}

func compare(home store.Home, r *http.Request) outcome {
	attempts, err := do[session.Compare](home, r, nil)
	for i := range attempts {
		attempts[i].Screen = ansi.Strip(attempts[i].Screen)
	}
	return result(attempts, err)
}

func keep(home store.Home, r *http.Request) outcome {
	removed, err := do[session.Keep](home, r, nil)
	kept := struct {
		Removed []string `json:"removed"`
		Notices []string `json:"notices,omitempty"`
	}{Removed: []string{}}
	for _, other := range removed {
		kept.Removed, kept.Notices = append(kept.Removed, other.ID), append(kept.Notices, other.Notices...)
	}
	return result(kept, err)
}
