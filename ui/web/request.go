package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"roost/session/store"
)

// maxBody holds the longest reply with every byte escaped.
const maxBody = 7 << 20

// A request is one to the API, read whole, with the home that it is about.
type request struct {
	*http.Request
	home store.Home
	body []byte
}

func readRequest(home store.Home, w http.ResponseWriter, r *http.Request) (request, error) {
	tooLarge := refusal{fmt.Errorf("the body is over the limit of %d MiB", maxBody>>20), http.StatusRequestEntityTooLarge}
	if r.ContentLength > maxBody {
		return request{}, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return request{}, tooLarge
	} else if err != nil {
		return request{}, malformed(err)
	}
	if r.Method != http.MethodGet {
		r = r.WithContext(context.WithoutCancel(r.Context())) // a lost connection leaves nothing half done
	}
	return request{r, home, bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))}, nil
}

// decode fills an action from the request's body, which may be empty, and gives it the path's session.
func decode[A any](r request, action *A) error {
	if len(r.body) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(r.body))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(action); err != nil {
			return malformed(errors.New("the body is not this request's JSON: " + plainly(err)))
		} else if decoder.InputOffset() < int64(len(r.body)) {
			return malformed(errors.New("the body holds more than one JSON value"))
		}
	}
	// Every action with a target calls it Session.
	target, _ := json.Marshal(struct{ Session string }{r.PathValue("session")})
	return json.Unmarshal(target, action)
}

// plainly words a decoder's error without Go's names for things.
func plainly(err error) string {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "json: ")
	} else if wrong.Field == "" {
		return "it must be an object"
	}
	field := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]
	kinds := map[reflect.Kind]string{reflect.Slice: "an array", reflect.String: "a string", reflect.Int: "a whole number", reflect.Bool: "true or false"}
	return fmt.Sprintf("%q takes %s", strings.ToLower(field[:1])+field[1:], kinds[wrong.Type.Kind()])
}

// seq reads the number of the path's reply.
func (r request) seq(n *int) (err error) {
	if *n, err = strconv.Atoi(r.PathValue("seq")); err != nil {
		return malformed(errors.New("a reply is named by its number, seq"))
	}
	return nil
}

// flag reads a switch in the query, which is on if it is given bare.
func (r request) flag(name string, on *bool) (err error) {
	query := r.URL.Query()
	if *on = query.Has(name); query.Get(name) == "" {
		return nil
	} else if *on, err = strconv.ParseBool(query.Get(name)); err != nil {
		return malformed(errors.New(name + " takes 1 or 0"))
	}
	return nil
}
