package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"roost/session"
	"roost/session/store"
)

// routes is the API: see docs/web.md. A request's body is its action's fields.
func routes(home store.Home, rows *feed) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /api/events", rows)
	mux.Handle("GET /api/sessions/{session}/terminal", terminals{home})
	mux.Handle("GET /api/sessions/{session}/board/events", boards{home, rows})
	done := newOutcomes()
	for pattern, e := range map[string]endpoint{
		"GET /api/choices":                             choices,
		"GET /api/machines":                            machines,
		"GET /api/sessions":                            list(session.ListAll),
		"POST /api/sessions":                           launch,
		"GET /api/sessions/{session}":                  act[session.Show](nil),
		"PATCH /api/sessions/{session}":                act[session.Label](nil),
		"DELETE /api/sessions/{session}":               act[session.Remove](nil),
		"GET /api/sessions/{session}/screen":           screenText,
		"GET /api/sessions/{session}/board":            useBoard,
		"POST /api/sessions/{session}/board":           useBoard,
		"POST /api/sessions/{session}/send":            act[session.Send](nil),
		"POST /api/sessions/{session}/answer":          act[session.Answer](nil),
		"POST /api/sessions/{session}/keys":            act[session.Press](nil),
		"POST /api/sessions/{session}/interrupt":       act[session.Interrupt](nil),
		"POST /api/sessions/{session}/clear":           act[session.ClearDraft](nil),
		"POST /api/sessions/{session}/model":           act[session.SetModel](nil),
		"POST /api/sessions/{session}/stop":            act[session.Stop](nil),
		"POST /api/sessions/{session}/resume":          revive[session.Resume],
		"GET /api/sessions/{session}/replies":          act[session.Replies](nil),
		"PUT /api/sessions/{session}/replies/{seq}":    act(func(a *session.EditReply, r request) error { return r.seq(&a.Seq) }),
		"DELETE /api/sessions/{session}/replies/{seq}": act(func(a *session.CancelReply, r request) error { return r.seq(&a.Seq) }),
		"GET /api/sessions/{session}/diff":             act[session.Diff](nil),
		"POST /api/sessions/{session}/comment":         act(needsPath),
		"POST /api/sessions/{session}/merge":           merge,
		"POST /api/sessions/{session}/hand-over":       act(needsConflicts),
		"GET /api/sessions/{session}/compare":          compare,
		"POST /api/sessions/{session}/keep":            keep,
		"GET /api/deleted":                             list(session.DeletedAll),
		"POST /api/deleted/{session}/restore":          revive[session.Restore],
		"DELETE /api/deleted/{session}":                act[session.Purge](nil),
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if asked, err := readRequest(home, w, r); err != nil {
				fail(w, err)
			} else {
				done.once(asked, func() outcome { return e(asked) }).write(w)
			}
		})
	}
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		fail(w, refusal{fmt.Errorf("the API has no %s %s", r.Method, r.URL.Path), http.StatusNotFound})
	})
	return mux
}

type endpoint func(request) outcome

// act returns the endpoint of an action. If there is a fill, it adds what the URL says.
func act[A session.Action[R], R any](fill func(*A, request) error) endpoint {
	return func(r request) outcome {
		return result(do(r, fill))
	}
}

func do[A session.Action[R], R any](r request, fill func(*A, request) error) (result R, err error) {
	var action A
	if err = decode(r, &action); err == nil && fill != nil {
		err = fill(&action, r)
	}
	if err != nil {
		return result, err
	}
	return session.Do(r.Context(), r.home, action)
}

func list(all func(context.Context, store.Home) ([]store.Row, []session.Machine, error)) endpoint {
	return func(r request) outcome {
		rows, _, err := all(r.Context(), r.home)
		return result(append([]store.Row{}, rows...), err)
	}
}

func machines(r request) outcome {
	_, all, err := session.ListAll(r.Context(), r.home)
	return result(append([]session.Machine{}, all...), err)
}

func launch(r request) outcome {
	var asked struct {
		session.Launch
		Fanout []string // the agents, which hides the launch's own field
	}
	if err := decode(r, &asked); err != nil {
		return failure(err)
	} else if len(asked.Fanout) == 0 {
		return started(session.Do(r.Context(), r.home, asked.Launch)).created()
	}
	fanned, err := session.Do(r.Context(), r.home, session.Fanout{Launch: asked.Launch, Agents: asked.Fanout})
	return result(struct {
		Rows    []store.Row `json:"rows"`
		Notices []string    `json:"notices,omitempty"`
	}{fanned.Rows, fanned.Notices}, err).created()
}

// revive is the endpoint of an action that brings a session back.
func revive[A session.Action[session.Launched]](r request) outcome {
	return started(do[A](r, nil))
}

func started(l session.Launched, err error) outcome {
	return result(struct {
		store.Row
		Notices []string `json:"notices,omitempty"`
	}{l.Row, l.Notices}, err)
}

func screenText(r request) outcome {
	text, err := do(r, func(a *session.Screen, r request) error {
		return cmp.Or(r.flag("history", &a.History), r.flag("ansi", &a.Styled))
	})
	return result(map[string]string{"text": text}, err)
}
