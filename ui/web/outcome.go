package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"roost/session"
)

// A refusal is an error with a status of its own.
type refusal struct {
	error
	status int
}

func malformed(err error) error { return refusal{err, http.StatusBadRequest} }

// An outcome is a response that can be sent again.
type outcome struct {
	status int
	body   []byte
}

func result[R any](value R, err error) outcome {
	if err != nil {
		return failure(err)
	}
	body, err := json.Marshal(value)
	if err != nil {
		return failure(refusal{err, http.StatusInternalServerError})
	}
	return outcome{http.StatusOK, append(body, '\n')}
}

// A problem is an error as the API tells it.
type problem struct {
	Error string `json:"error"`
	Hint  string `json:"hint,omitempty"`
}

func problemOf(err error) (p problem) {
	p.Error, p.Hint, _ = strings.Cut(err.Error(), "\nhint: ")
	return p
}

func failure(err error) outcome {
	o := result(problemOf(err), nil)
	o.status = http.StatusUnprocessableEntity
	if r, ok := errors.AsType[refusal](err); ok {
		o.status = r.status
	} else if errors.Is(err, session.ErrUnknown) {
		o.status = http.StatusNotFound
	}
	return o
}

func (o outcome) created() outcome {
	if o.status == http.StatusOK {
		o.status = http.StatusCreated
	}
	return o
}

func (o outcome) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(o.status)
	_, _ = w.Write(o.body) // the client has gone
}

func fail(w http.ResponseWriter, err error) { failure(err).write(w) }
