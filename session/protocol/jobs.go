package protocol

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"roost/session"
	"roost/session/board"
	"roost/session/store"
	"roost/signals"
)

// A summary is a row in the protocol's words.
type summary struct {
	ID         string  `json:"id"`
	Name       string  `json:"name"`
	State      string  `json:"state"`
	Status     string  `json:"status"`
	WaitingFor *string `json:"waitingFor"`
	Summary    *string `json:"summary"`
	Question   *string `json:"question"`
	Cwd        string  `json:"cwd"`
}

func summaryOf(row store.Row) summary {
	s := summary{ID: row.ID, Name: row.Name, State: string(row.State), Status: "idle", Cwd: row.Dir}
	s.Summary, s.Question = board.Optional(row.Text), board.Optional(row.Question)
	switch row.State {
	case signals.Working, signals.Native:
		s.State, s.Status = "working", "busy"
	case signals.Ready:
		s.State, s.Status, s.WaitingFor = "blocked", "waiting", new("first-prompt")
	case signals.NeedsInput:
		s.State, s.Status, s.WaitingFor = "blocked", "waiting", new("question")
		if row.Reason == signals.ReasonDialog {
			s.WaitingFor = new("dialog")
		}
	}
	return s
}

type job struct {
	summary
	Profile    string   `json:"profile"`
	Model      *string  `json:"model"`
	Thinking   *string  `json:"thinking"`
	Choices    []string `json:"choices"`
	Queued     int      `json:"queued"`
	StartedAt  int64    `json:"startedAt"`
	StateSince int64    `json:"stateSince"`
}

// visible returns the rows that this socket tells of: the session's own, and those of its group.
func (a *Agent) visible() ([]store.Row, error) {
	peers, err := session.Do(a.ctx, a.host.Home, session.Peers{Session: a.host.ID})
	if err != nil {
		return nil, err
	}
	own, err := session.Do(a.ctx, a.host.Home, session.Show{Session: a.host.ID})
	return append([]store.Row{own}, peers...), err
}

type jobList struct {
	Jobs []job `json:"jobs"`
}

func (a *Agent) list(nothing) (list jobList, err error) {
	rows, err := a.visible()
	for _, r := range rows {
		list.Jobs = append(list.Jobs, job{
			summaryOf(r), r.Profile, board.Optional(cmp.Or(r.ReportedModel, r.Model)), board.Optional(r.Thinking),
			r.Choices, r.Queued, r.CreatedAt.UnixMilli(), r.ChangedAt.UnixMilli(),
		})
	}
	return list, err
}

type query struct {
	Query string `json:"query"`
}

type resolved struct {
	ID string `json:"id"`
}

// resolve finds a session by its name, else by the start of its id.
func (a *Agent) resolve(q query) (resolved, error) {
	if q.Query == "" {
		return resolved{}, board.Refuse(board.BadRequest, "resolve needs a query")
	}
	rows, err := a.visible()
	if err != nil {
		return resolved{}, err
	}
	if i := slices.IndexFunc(rows, func(r store.Row) bool { return r.Name == q.Query }); i >= 0 {
		return resolved{rows[i].ID}, nil
	}
	switch rows = slices.DeleteFunc(rows, func(r store.Row) bool { return !strings.HasPrefix(r.ID, q.Query) }); len(rows) {
	case 0:
		return resolved{}, board.Refuse(board.NotFound, "this socket knows no job %.40q", q.Query)
	case 1:
		return resolved{rows[0].ID}, nil
	}
	return resolved{}, board.Refuse(board.Ambiguous, "%d ids start with %q", len(rows), q.Query)
}

// A server is the session's host.
type server struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
}

func (a *Agent) server() server { return server{os.Getpid(), a.version} }

type serverStatus struct {
	server
	LiveJobs  int   `json:"liveJobs"`
	TotalJobs int   `json:"totalJobs"`
	StartedAt int64 `json:"startedAt"`
}

func (a *Agent) status(nothing) (serverStatus, error) {
	rows, err := a.visible()
	s := serverStatus{server: a.server(), TotalJobs: len(rows), StartedAt: a.started.UnixMilli()}
	s.LiveJobs = len(slices.DeleteFunc(rows, func(r store.Row) bool { return !r.Alive }))
	return s, err
}
