package web

import (
	"errors"
	"net/http"

	"github.com/charmbracelet/x/ansi"

	"roost/session"
)

func needsPath(a *session.Comment, _ request) error {
	if a.Path == "" {
		return malformed(errors.New("a comment needs a path"))
	}
	return nil
}

func needsConflicts(a *session.HandOver, _ request) error {
	if a.Into == "" || len(a.Conflicts) == 0 {
		return malformed(errors.New("a hand-over needs into and conflicts\nhint: a merge that conflicts answers with both"))
	}
	return nil
}

// merge fails if it was blocked, and then names the files beside the error.
func merge(r request) outcome {
	merged, err := do[session.Merge](r, nil)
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

func compare(r request) outcome {
	attempts, err := do[session.Compare](r, nil)
	for i := range attempts {
		attempts[i].Screen = ansi.Strip(attempts[i].Screen)
	}
	return result(attempts, err)
}

func keep(r request) outcome {
	removed, err := do[session.Keep](r, nil)
	kept := struct {
		Removed []string `json:"removed"`
		Notices []string `json:"notices,omitempty"`
	}{Removed: []string{}}
	for _, other := range removed {
		kept.Removed, kept.Notices = append(kept.Removed, other.ID), append(kept.Notices, other.Notices...)
	}
	return result(kept, err)
}
