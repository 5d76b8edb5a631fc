package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"roost/session/remote"
	"roost/session/store"
)

// retryTime is how long an action is tried again after the connection has dropped.
const retryTime = 30 * time.Second

// A noticer is the result of an action that must not be doubled even if the user gives up and repeats it.
type noticer interface{ notice(string) }

func (s *Sent) notice(text string)      { s.Notices = append(s.Notices, text) }
func (l *Launched) notice(text string)  { l.Notices = append(l.Notices, text) }
func (f *FannedOut) notice(text string) { f.Notices = append(f.Notices, text) }

// doRouted carries out an action on the machine that it names.
func doRouted[R any](ctx context.Context, home store.Home, a Action[R]) (result R, err error) {
	host, a, err := route(ctx, home, a)
	if err != nil {
		return result, err
	}
	return doOn(ctx, home, host, a)
}

// doOn carries out an action on a machine, or for "" on this one.
func doOn[R any](ctx context.Context, home store.Home, host string, a Action[R]) (result R, err error) {
	if host == "" {
		return a.run(ctx, home)
	}
	request := remote.Request{Verb: reflect.TypeOf(a).Name()}
	way := farActions()[request.Verb]
	if request.Args, err = given(a); err != nil {
		return result, err
	}
	if way.changes {
		request.Key, request.Terminal = remote.NewKey(), home.Terminal()
	}
	var doubt *remote.Doubt
	if _, guarded := any(&result).(noticer); guarded {
		if doubt, err = remote.NewDoubt(home, host, request); err != nil {
			return result, err
		}
		request.Key = doubt.Key
	}
	var end remote.Answer
	err = remote.Persist(ctx, way.patience, func() (err error) {
		end, err = exchange(ctx, host, request, func(json.RawMessage) error { return nil })
		return err
	})
	if doubt != nil {
		doubt.Close(err)
	}
	result, decodeErr := remote.Decode[R](host, end.Value)
	switch {
	case errors.Is(err, remote.ErrDropped) && doubt != nil:
		return result, fmt.Errorf("%s: %w before it answered\nhint: repeat this when it is back; if it did arrive, it is not done twice", host, err)
	case errors.Is(err, remote.ErrDropped):
		return result, fmt.Errorf("%s: %w before it answered\nhint: see how things stand with: roost ls", host, err)
	case err != nil:
		return result, err
	case doubt != nil && doubt.Inherited && end.Repeat:
		any(&result).(noticer).notice("this had reached " + host + " before the connection dropped, so it was not done again")
	}
	return result, cmp.Or(farError(host, end), decodeErr)
}

// given returns an action's fields but for those left empty, so that an older roost
// refuses only an action that makes use of what it lacks.
func given[R any](a Action[R]) (json.RawMessage, error) {
	var fields [2]map[string]json.RawMessage
	for i, action := range []Action[R]{a, reflect.Zero(reflect.TypeOf(a)).Interface().(Action[R])} {
		data, err := json.Marshal(action)
		if err := errors.Join(err, json.Unmarshal(data, &fields[i])); err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(fields[0], func(name string, value json.RawMessage) bool { return bytes.Equal(value, fields[1][name]) })
	return json.Marshal(fields[0])
}

// exchange makes one attempt at a request.
func exchange(ctx context.Context, host string, r remote.Request, take func(json.RawMessage) error) (remote.Answer, error) {
	s, err := remote.Open(ctx, host, r)
	if err != nil {
		return remote.Answer{}, err
	}
	return s.Follow(ctx, take)
}

// subscribe makes one attempt at a stream of values, and returns how it ended.
func subscribe[A, V any](ctx context.Context, host, verb string, args A, take func(V) error) error {
	data, err := json.Marshal(args)
	if err != nil {
		return err
	}
	end, err := exchange(ctx, host, remote.Request{Verb: verb, Args: data}, func(data json.RawMessage) error {
		value, err := remote.Decode[V](host, data)
		if err != nil {
			return err
		}
		return take(value)
	})
	if err != nil {
		return err
	}
	return farError(host, end)
}

// farError returns the error that ended a stream, if any did.
func farError(host string, end remote.Answer) error {
	if end.Error == "" {
		return nil
	}
	// The commands that a hint gives name sessions as they are called there.
	text := host + ": " + strings.ReplaceAll(remote.Plain(end.Error), "\nhint: ", "\nhint: on "+host+", ")
	return relayed{text, slices.DeleteFunc(wellKnown(), func(err error) bool { return !slices.Contains(end.Is, err.Error()) })}
}

// relayed is an error from another machine.
type relayed struct {
	text  string
	wraps []error
}

func (r relayed) Error() string   { return r.text }
func (r relayed) Unwrap() []error { return r.wraps }
