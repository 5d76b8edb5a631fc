package protocol

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"roost/session/board"
)

// usersOps are what a user may do. No connection to this socket is ever the user's.
const usersOps = "dispatch spawn handback reply stop rm respawn pin rename reorder subscribe events shutdown schedules"

type request struct {
	ID   *int64          `json:"id"`
	Op   string          `json:"op"`
	Args json.RawMessage `json:"args,omitempty"`
}

type response struct {
	ID     *int64          `json:"id"`
	OK     bool            `json:"ok"`
	Result json.RawMessage `json:"result,omitempty"`
	Code   board.Code      `json:"code,omitempty"`

	// Some clients read the one, and some the other.
	Error   string `json:"error,omitempty"`
	Message string `json:"message,omitempty"`
}

type nothing struct{}

func (a *Agent) answer(c *connection, line []byte) []byte {
	var r request
	var out response
	err := json.Unmarshal(line, &r)
	if err != nil {
		err = board.Refuse(board.BadRequest, "a request is one object, {id, op, args}: %v", err)
	} else {
		out.Result, err = a.dispatch(c, r)
	}
	if out.ID, out.OK = r.ID, err == nil; err != nil {
		refusal := board.Refusal{Code: board.Busy} // what is not the caller's fault may pass
		errors.As(err, &refusal)
		out.Code, out.Error = refusal.Code, strings.ReplaceAll(err.Error(), "\nhint: ", "; ")
		out.Message = out.Error
	}
	data, _ := json.Marshal(out)
	return data
}

func (a *Agent) dispatch(c *connection, r request) (json.RawMessage, error) {
	if !c.reported && slices.Contains([]string{"peers", "send", "watch", "task"}, r.Op) {
		return nil, board.Refuse(board.Unauthorized, "send a report first")
	}
	switch r.Op {
	case "hello":
		return call(r, func(args hello) (welcome, error) { return a.hello(c, args) })
	case "report":
		return call(r, func(args reportArgs) (nothing, error) { return nothing{}, a.reported(c, args) })
	case "ack":
		return call(r, a.ack)
	case "ping":
		return json.Marshal(a.server())
	case "status":
		return call(r, a.status)
	case "list":
		return call(r, a.list)
	case "resolve":
		return call(r, a.resolve)
	case "peers":
		return call(r, a.peers)
	case "send":
		return call(r, a.send)
	case "watch":
		return call(r, a.watch)
	case "task":
		return call(r, a.task)
	}
	if slices.Contains(strings.Fields(usersOps), r.Op) || strings.HasPrefix(r.Op, "schedule-") {
		return nil, board.Refuse(board.Unsupported, "%.40q is not for agents", r.Op)
	}
	return nil, board.Refuse(board.BadRequest, "there is no op %.40q", r.Op)
}

// call decodes an op's arguments, and encodes its result.
func call[A, R any](r request, op func(A) (R, error)) (json.RawMessage, error) {
	var args A
	if len(r.Args) > 0 {
		if err := json.Unmarshal(r.Args, &args); err != nil {
			return nil, board.Refuse(board.BadRequest, "the arguments of %s are malformed: %v", r.Op, err)
		}
	}
	result, err := op(args)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

type hello struct {
	Protocol     int           `json:"protocol"`
	Capabilities lax[[]string] `json:"capabilities"`
}

type welcome struct {
	Protocol int `json:"protocol"`
	Daemon   struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"daemon"`
	Capabilities []string `json:"capabilities"`
}

func (a *Agent) hello(c *connection, args hello) (welcome, error) {
	const maxCapabilities = 32
	if args.Protocol < 1 {
		return welcome{}, board.Refuse(board.BadRequest, "protocol must be a whole number from 1")
	}
	offered := args.Capabilities.value
	a.mu.Lock()
	c.capabilities = offered[:min(len(offered), maxCapabilities)]
	a.mu.Unlock()
	w := welcome{Protocol: 1, Capabilities: []string{"replies", "steer", "agent-items", "peers", "watch", "tasks"}}
	w.Daemon.Name, w.Daemon.Version = "roost", a.version
	return w, nil
}

type identity struct {
	ID    string `json:"id"`
	Token text   `json:"token"`
}

func (a *Agent) check(who identity) error {
	if who.ID != a.host.ID {
		return board.Refuse(board.NotFound, "this socket knows no job %.40q", who.ID)
	} else if subtle.ConstantTimeCompare([]byte(who.Token.value), []byte(a.token)) != 1 {
		return board.Refuse(board.Unauthorized, "the token is wrong")
	}
	return nil
}

type reportArgs struct {
	identity
	Report *report `json:"report"`
}

func (a *Agent) reported(c *connection, args reportArgs) error {
	if err := a.check(args.identity); err != nil {
		return err
	} else if err := args.Report.check(); err != nil {
		return err
	}
	c.reported = true
	a.take(c, args.Report)
	return nil
}

type ackArgs struct {
	identity
	Seq   *int `json:"seq"`
	Exact flag `json:"exact"`
}

func (a *Agent) ack(args ackArgs) (nothing, error) {
	if err := a.check(args.identity); err != nil {
		return nothing{}, err
	} else if args.Seq == nil {
		return nothing{}, board.Refuse(board.BadRequest, "an ack needs a seq")
	}
	return nothing{}, a.host.Ack(*args.Seq, args.Exact.value)
}
