package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"roost/session"
	"roost/session/board"
)

// A task is one in the fewest words, since an agent pays for each.
type task struct {
	ID        int          `json:"id"`
	Title     string       `json:"title"`
	State     board.State  `json:"state"`
	By        string       `json:"addedBy"`
	Owner     string       `json:"owner,omitempty"`
	Assigned  string       `json:"assignedTo,omitempty"`
	BlockedBy []int        `json:"blockedBy,omitempty"`
	Detail    *string      `json:"detail,omitempty"`
	Result    *string      `json:"result,omitempty"`
	Notes     []board.Note `json:"notes,omitempty"`
}

func taskOf(b *board.Board, t board.Task, whole bool) task {
	out := task{ID: t.ID, Title: t.Title, State: t.State, By: t.By.Who, BlockedBy: b.Blockers(t)}
	if t.Owner != nil {
		out.Owner = t.Owner.Name
	}
	if t.Assigned != nil {
		out.Assigned = t.Assigned.Name
	}
	if whole {
		out.Detail, out.Result, out.Notes = t.Detail, t.Result, t.Notes
	}
	return out
}

// A view is the part of the board that a call was about.
type view struct {
	Task  *task             `json:"task,omitempty"`
	Tasks []task            `json:"tasks,omitzero"`
	Notes []board.Note      `json:"notes,omitempty"`
	Locks map[string]string `json:"locks,omitzero" jsonschema:"who has locked each path"`
}

func (m member) use(ctx context.Context, use session.UseBoard) (v view, err error) {
	use.As = m.id
	used, err := session.Do(ctx, m.home, use)
	b := &used.Board
	if err == nil && use.Verb == session.BoardList && use.Task != 0 {
		used.Task, err = b.Task(use.Task)
	}
	switch {
	case err != nil:
	case used.Task != nil:
		v.Task = new(taskOf(b, *used.Task, true))
	case use.Verb == session.BoardNote:
		v.Notes = b.Notes[len(b.Notes)-1:]
	case use.Verb == session.BoardList:
		v.Tasks, v.Notes = []task{}, b.Notes
		for _, t := range b.Tasks {
			v.Tasks = append(v.Tasks, taskOf(b, t, false))
		}
		fallthrough
	default:
		v.Locks = map[string]string{}
		for _, l := range b.Locks {
			v.Locks[l.Path] = l.Owner.Name
		}
	}
	return v, err
}

type (
	anyTask struct {
		ID int `json:"id,omitempty"`
	}
	oneTask struct {
		ID int `json:"id"`
	}
	newTask struct {
		Title  string `json:"title" jsonschema:"up to 200 characters"`
		Detail string `json:"detail,omitempty" jsonschema:"up to 2,000 characters"`
		After  []int  `json:"after,omitempty" jsonschema:"ids of tasks that must be finished first"`
	}
	finishedTask struct {
		ID     int    `json:"id"`
		Result string `json:"result,omitempty" jsonschema:"what came of it, in up to 2,000 characters"`
	}
	newNote struct {
		ID   int    `json:"id,omitempty" jsonschema:"the task that it is about; without one, it is for the whole team"`
		Text string `json:"text"`
	}
	somePaths struct {
		Paths []string `json:"paths,omitempty" jsonschema:"files or directories, relative to where you were started"`
	}
)

func addVerb[In any](m member, server *sdk.Server, verb session.BoardVerb, name, description string, fields func(In) session.UseBoard) {
	add(server, name, verb == session.BoardList, description, func(ctx context.Context, in In) (view, error) {
		use := fields(in)
		use.Verb = verb
		return m.use(ctx, use)
	})
}

func (m member) addBoard(s *sdk.Server) {
	type use = session.UseBoard
	maybe := func(in anyTask) use { return use{Task: in.ID} }
	paths := func(in somePaths) use { return use{Paths: in.Paths} }
	addVerb(m, s, session.BoardList, "list_tasks", "List the team's tasks, notes and locks. With an id, read that task whole.", maybe)
	addVerb(m, s, session.BoardAdd, "add_task", "Put a task on the board.",
		func(in newTask) use { return use{Title: in.Title, Text: in.Detail, After: in.After} })
	addVerb(m, s, session.BoardClaim, "claim_task", "Claim a task, or with no id the next that is free. Only one agent wins it; work on it only if this succeeds.", maybe)
	addVerb(m, s, session.BoardDone, "complete_task", "Mark a task that you claimed as done.",
		func(in finishedTask) use { return use{Task: in.ID, Text: in.Result} })
	addVerb(m, s, session.BoardRelease, "release_task", "Give back a task that you claimed.", func(in oneTask) use { return use{Task: in.ID} })
	addVerb(m, s, session.BoardNote, "add_note", "Leave a note on the board. It interrupts nobody.",
		func(in newNote) use { return use{Task: in.ID, Text: in.Text} })
	addVerb(m, s, session.BoardLock, "lock_paths", "Tell the team that you are changing these paths. It fails if a teammate has locked any.", paths)
	addVerb(m, s, session.BoardUnlock, "unlock_paths", "Remove your locks on these paths, or with none all of them.", paths)
}
