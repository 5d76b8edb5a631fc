package session

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"sync"
	"time"

	"roost/screen"
	"roost/session/remote"
	"roost/session/store"
)

// farActions is all that another machine can ask of this one, by verb. Every action has a line.
var farActions func() map[string]farAction

func init() {
	// Assigned here, since actions that call Do would make an initialization cycle.
	farActions = sync.OnceValue(func() map[string]farAction {
		return byVerb(
			change(Answer{}),
			change(CancelReply{}),
			change(ClearDraft{}),
			change(Comment{}),
			change(EditReply{}),
			change(Fanout{}),
			change(HandOver{}),
			change(Interrupt{}),
			change(Keep{}),
			change(Label{}),
			change(Launch{}),
			change(Merge{}),
			change(Message{}),
			change(Press{}),
			change(Purge{}),
			change(PurgeOld{}),
			change(Remove{}),
			change(Restore{}),
			change(Resume{}),
			change(ResumeInterrupted{}),
			change(Send{}),
			change(SetModel{}),
			change(Stop{}),
			change(TakeOver{}),
			change(Tidy{}),
			change(Up{}),
			change(UseBoard{}),

			query(AskModels{}),
			query(Boards{}),
			query(Compare{}),
			query(Deleted{}),
			query(Diff{}),
			query(Grep{}),
			query(List{}),
			query(Members{}),
			query(Peer{}),
			query(Peers{}),
			query(Record{}),
			query(Replies{}),
			query(Screen{}),
			query(Show{}),
			query(TeamRows{}),
			query(Wait{}).lasting(),

			streaming(attachVerb, serveAttach),
			streaming(boardVerb, serveBoard),
			streaming(logVerb, serveLog),
			streaming(previewVerb, servePreview),
			streaming(watchVerb, serveWatch),
		)
	})
}

// wellKnown returns the errors that errors.Is still finds when they come from another machine.
func wellKnown() []error { return []error{ErrUnknown, ErrNoHost} }

// A farAction is how one verb is asked for and served.
type farAction struct {
	verb     string
	changes  bool          // it has a key, and is done once
	patience time.Duration // with a link that drops; 0 is endless
	serve    func(context.Context, store.Home, json.RawMessage, *remote.Stream) remote.Answer
}

func byVerb(actions ...farAction) map[string]farAction {
	table := map[string]farAction{}
	for _, a := range actions {
		table[a.verb] = a
	}
	return table
}

// query is for an action that is safe to repeat. It is cancelled if the link drops.
func query[A Action[R], R any](A) farAction {
	return streaming(reflect.TypeFor[A]().Name(), func(ctx context.Context, home store.Home, a A, s *remote.Stream) (R, error) {
		return a.run(s.UntilClosed(ctx), home)
	})
}

// change is for an action that must be done once. It is finished even if the link drops.
func change[A Action[R], R any](A) farAction {
	way := streaming(reflect.TypeFor[A]().Name(), func(ctx context.Context, home store.Home, a A, _ *remote.Stream) (R, error) {
		return a.run(ctx, home)
	})
	way.changes = true
	return way
}

// lasting is for a query that waits for as long as the caller does.
func (a farAction) lasting() farAction {
	a.patience = 0
	return a
}

// streaming is for a verb that has the use of its stream.
func streaming[A, R any](verb string, serve func(context.Context, store.Home, A, *remote.Stream) (R, error)) farAction {
	return farAction{verb: verb, patience: retryTime, serve: func(ctx context.Context, home store.Home, data json.RawMessage, s *remote.Stream) remote.Answer {
		var args A
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&args); err != nil {
			return failed(tooOld(err.Error()))
		}
		result, err := serve(ctx, home, args, s)
		value, encodeErr := remote.Encode(result)
		answer := failed(errors.Join(err, encodeErr))
		answer.Value = value
		return answer
	}}
}

func tooOld(what string) error {
	return fmt.Errorf("its roost is too old for this (%s)\nhint: upgrade roost", what)
}

// failed returns the answer that carries err, which may be nil.
func failed(err error) (answer remote.Answer) {
	if err != nil {
		answer.Error = err.Error()
	}
	for _, known := range wellKnown() {
		if errors.Is(err, known) {
			answer.Is = append(answer.Is, known.Error())
		}
	}
	return answer
}

// farKey marks the context of a request from another machine, which never goes on to a third.
type farKey struct{}

// Serve answers the roost at the other end of standard input and output, until it has gone.
func Serve(ctx context.Context, home store.Home) error {
	if dir, err := os.UserHomeDir(); err == nil {
		_ = os.Chdir(dir) // where ssh began, otherwise
	}
	ctx = context.WithValue(ctx, farKey{}, true)
	return remote.Serve(func(r remote.Request, s *remote.Stream) remote.Answer {
		if r.Terminal != (screen.Terminal{}) && home.Prepare() == nil {
			_ = home.SaveTerminal(r.Terminal) // at worst agents are told the older colours
		}
		way, known := farActions()[r.Verb]
		switch {
		case !known:
			return failed(tooOld(r.Verb))
		case !way.changes:
			return way.serve(ctx, home, r.Args, s)
		}
		answer, err := remote.Once(home, r.Key, func() remote.Answer { return way.serve(ctx, home, r.Args, s) })
		if err != nil {
			return failed(err)
		}
		return answer
	})
}
