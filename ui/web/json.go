package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"roost/session"
)

// maxBody holds the longest reply with every byte escaped.
const maxBody = 7 << 20

// decode fills an action from the request's body, which may be empty, and gives it the path's session.
func decode[A any](r *http.Request, action *A) error {
	tooLarge := refusal{fmt.Errorf("the body is over the limit of %d MiB", maxBody>>20), http.StatusRequestEntityTooLarge}
	if r.ContentLength > maxBody {
		return tooLarge
	}
	body, err := io.ReadAll(r.Body)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if err != nil {
		return malformed(err)
	}
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); len(body) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(action); err != nil {
			return malformed(fmt.Errorf("the body is not this request's JSON: %s", strings.TrimPrefix(err.Error(), "json: ")))
		} else if decoder.InputOffset() < int64(len(body)) {
			return malformed(errors.New("the body holds more than one JSON value"))
		}
	}
	// Every action with a target calls it Session.
	target, _ := json.Marshal(struct{ Session string }{r.PathValue("session")})
	return json.Unmarshal(target, action)
}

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
