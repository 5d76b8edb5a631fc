package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"roost/session"
	"roost/session/store"
)

// routes is the API: see docs/web.md. A request's body is its action's fields.
func routes(home store.Home, rows *feed) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /api/events", rows)
	mux.Handle("GET /api/sessions/{session}/terminal", terminals{home})
	done := newOutcomes()
	for pattern, e := range map[string]endpoint{
		"GET /api/choices":                             choices,
		"GET /api/sessions":                            list,
		"POST /api/sessions":                           launch,
		"GET /api/sessions/{session}":                  act[session.Show](nil),
		"PATCH /api/sessions/{session}":                act[session.Label](nil),
		"DELETE /api/sessions/{session}":               act[session.Remove](nil),
		"GET /api/sessions/{session}/screen":           screenText,
		"GET /api/sessions/{session}/diff":             act[session.Diff](nil),
		"GET /api/sessions/{session}/board":            useBoard,
		"POST /api/sessions/{session}/board":           useBoard,
		"POST /api/sessions/{session}/send":            act[session.Send](nil),
		"POST /api/sessions/{session}/answer":          act[session.Answer](nil),
		"POST /api/sessions/{session}/keys":            act[session.Press](nil),
		"POST /api/sessions/{session}/interrupt":       act[session.Interrupt](nil),
		"POST /api/sessions/{session}/clear":           act[session.ClearDraft](nil),
		"POST /api/sessions/{session}/model":           act[session.SetModel](nil),
		"POST /api/sessions/{session}/stop":            act[session.Stop](nil),
		"POST /api/sessions/{session}/resume":          act[session.Resume](nil),
		"GET /api/sessions/{session}/replies":          act[session.Replies](nil),
		"PUT /api/sessions/{session}/replies/{seq}":    act(func(a *session.EditReply, r *http.Request) error { return seq(r, &a.Seq) }),
		"DELETE /api/sessions/{session}/replies/{seq}": act(func(a *session.CancelReply, r *http.Request) error { return seq(r, &a.Seq) }),
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			done.once(r, func() outcome { return e(home, r) }).write(w)
		})
	}
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		fail(w, refusal{fmt.Errorf("the API has no %s %s", r.Method, r.URL.Path), http.StatusNotFound})
	})
	return mux
}

type endpoint func(store.Home, *http.Request) outcome

// act returns the endpoint of an action. If there is a fill, it adds what the URL says.
func act[A session.Action[R], R any](fill func(*A, *http.Request) error) endpoint {
	return func(home store.Home, r *http.Request) outcome {
		return result(do(home, r, fill))
	}
}

func do[A session.Action[R], R any](home store.Home, r *http.Request, fill func(*A, *http.Request) error) (result R, err error) {
	var action A
	if err = decode(r, &action); err == nil && fill != nil {
		err = fill(&action, r)
	}
	if err != nil {
		return result, err
	}
	ctx := r.Context()
	if r.Method != http.MethodGet {
		ctx = context.WithoutCancel(ctx) // a lost connection leaves nothing half done
	}
	return session.Do(ctx, home, action)
}

func seq(r *http.Request, n *int) (err error) {
	if *n, err = strconv.Atoi(r.PathValue("seq")); err != nil {
		return malformed(errors.New("a reply is named by its number, seq"))
	}
	return nil
}

func list(home store.Home, r *http.Request) outcome {
	rows, _, err := session.ListAll(r.Context(), home)
	return result(append([]store.Row{}, rows...), err)
}

func launch(home store.Home, r *http.Request) outcome {
	launched, err := do(home, r, func(a *session.Launch, _ *http.Request) error {
		if a.Host == "" {
			a.Dir = expandHome(a.Dir)
		} else if strings.HasPrefix(a.Dir+"/", "~/") {
			a.Dir = "." + a.Dir[1:] // a path on another machine starts at the user's home there
		}
		return nil
	})
	o := result(struct {
		store.Row
		Notices []string `json:"notices,omitempty"`
	}{launched.Row, launched.Notices}, err)
	if err == nil {
		o.status = http.StatusCreated
	}
	return o
}

func screenText(home store.Home, r *http.Request) outcome {
	text, err := do(home, r, func(a *session.Screen, r *http.Request) error {
		a.History, a.Styled = flag(r, "history"), flag(r, "ansi")
		return nil
	})
	return result(map[string]string{"text": text}, err)
}

func flag(r *http.Request, name string) bool {
	on, _ := strconv.ParseBool(r.URL.Query().Get(name))
	return on
}
