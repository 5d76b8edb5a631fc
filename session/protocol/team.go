package protocol

import (
	"encoding/json"
	"slices"
	"strconv"

	"roost/session"
	"roost/session/board"
)

type peer struct {
	summary
	Relation string `json:"relation"`
	Role     string `json:"role"`
}

type peerList struct {
	Peers []peer `json:"peers"`
}

func (a *Agent) peers(nothing) (peerList, error) {
	rows, err := session.Do(a.ctx, a.host.Home, session.Peers{Session: a.host.ID})
	list := peerList{[]peer{}}
	for _, row := range rows {
		if !row.NoMessages {
			list.Peers = append(list.Peers, peer{summaryOf(row), board.Sibling, "job"})
		}
	}
	return list, err
}

type sendArgs struct {
	To      string `json:"to"`
	Message string `json:"message"`
}

func (a *Agent) send(args sendArgs) (session.Messaged, error) {
	return session.Do(a.ctx, a.host.Home, session.Message{Session: a.host.ID, To: args.To, Text: args.Message})
}

type taskArgs struct {
	Action session.BoardVerb `json:"action"`
	ID     json.Number       `json:"id"` // which a string of digits decodes into as well
	Title  string            `json:"title"`
	Detail string            `json:"detail"`
	Result string            `json:"result"`
	After  []json.Number     `json:"after"`
}

type taskList struct {
	Tasks []board.Task `json:"tasks"`
	Task  *board.Task  `json:"task,omitempty"`
}

func taskID(n json.Number) (int, error) {
	id, err := strconv.Atoi(n.String())
	if err != nil || id < 1 {
		return 0, board.Refuse(board.BadRequest, "a task's id is a whole number from 1")
	}
	return id, nil
}

func (a *Agent) task(args taskArgs) (_ taskList, err error) {
	use := session.UseBoard{Verb: args.Action, As: a.host.ID}
	switch {
	case args.Action == session.BoardList:
	case args.Action == session.BoardAdd:
		use.Title, use.Text, use.After = args.Title, args.Detail, make([]int, len(args.After))
		for i := 0; i < len(args.After) && err == nil; i++ {
			use.After[i], err = taskID(args.After[i])
		}
	case slices.Contains([]session.BoardVerb{session.BoardClaim, session.BoardDone, session.BoardRelease}, args.Action):
		use.Text = args.Result
		use.Task, err = taskID(args.ID)
	case args.Action == "":
		err = board.Refuse(board.BadRequest, "a task op needs an action")
	default:
		err = board.Refuse(board.Unsupported, "an agent can list, add, claim, release and mark done, but not %.40q", args.Action)
	}
	if err != nil {
		return taskList{}, err
	}
	used, err := session.Do(a.ctx, a.host.Home, use)
	return taskList{used.Board.Tasks, used.Task}, err
}
