package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"
)

var errExited = errors.New("the agent has exited")

// calls are roost's requests that await an answer, by id.
type calls struct {
	last    int
	waiting map[string]func(json.RawMessage, error)
}

// expect returns the id for a request whose answer goes to then.
func (c *calls) expect(then func(json.RawMessage, error)) int {
	if c.waiting == nil {
		c.waiting = map[string]func(json.RawMessage, error){}
	}
	c.last++
	c.waiting[strconv.Itoa(c.last)] = then
	return c.last
}

func (c *calls) answered(id json.RawMessage, result json.RawMessage, err error) {
	key := strings.Trim(string(id), `"`)
	if then, ok := c.waiting[key]; ok {
		delete(c.waiting, key)
		then(result, err)
	}
}

// await sends a request, and gives up the lock until its answer has come.
func (a *Agent) await(request func(then func(json.RawMessage, error))) (result json.RawMessage, err error) {
	answered := make(chan struct{})
	request(func(r json.RawMessage, e error) {
		result, err = r, e
		close(answered)
	})
	a.unlock()
	defer a.mu.Lock()
	select {
	case <-answered:
		return result, err
	case <-a.done:
		return nil, errExited
	}
}

// rpc is JSON-RPC, as Codex and ACP agents speak it. The ACP SDK's own connection is not used:
// it closes at a line of 10 MiB, and at a burst of 1,024 notifications.
type rpc struct {
	*Agent
	retries int // of a request that is refused as overloaded
}

const (
	invalidRequest = -32600
	unknownMethod  = -32601
	authRequired   = -32000 // ACP's
	overloaded     = -32001 // Codex's
)

func hasCode(err error, code int) bool {
	e, ok := errors.AsType[*rpcError](err)
	return ok && e.Code == code
}

type rpcMessage struct {
	ID             json.RawMessage
	Method         string
	Params, Result json.RawMessage
	Error          *rpcError
}

type rpcError struct {
	Code    int
	Message string
	Data    json.RawMessage
}

func (e *rpcError) Error() string {
	if detail := cmp.Or(decode[string](e.Data), decode[struct{ Details string }](e.Data).Details); detail != "" {
		return e.Message + ": " + innerMessage(detail)
	}
	return innerMessage(e.Message)
}

// innerMessage returns the words of an error that is a provider's JSON, as Codex and Gemini pass them on.
func innerMessage(text string) string {
	return cmp.Or(decode[struct{ Error struct{ Message string } }]([]byte(text)).Error.Message, text)
}

func (r rpc) write(message object) {
	message["jsonrpc"] = "2.0"
	r.process.send(message)
}

func (r rpc) request(method string, params any, then func(json.RawMessage, error)) {
	id := r.calls.expect(func(result json.RawMessage, err error) {
		if r.retries--; r.retries < 0 || !hasCode(err, overloaded) {
			then(result, err)
			return
		}
		r.later(4*time.Second>>r.retries, func() { r.request(method, params, then) })
	})
	r.write(object{"id": id, "method": method, "params": params})
}

func (r rpc) call(method string, params any) (json.RawMessage, error) {
	return r.await(func(then func(json.RawMessage, error)) { r.request(method, params, then) })
}

func (r rpc) respond(id json.RawMessage, result any) { r.write(object{"id": id, "result": result}) }

// route passes a line on. A request that asked does not know is refused, or the agent's turn would hang.
func (r rpc) route(line []byte, notified func(rpcMessage), asked func(rpcMessage) bool) {
	switch m := decode[rpcMessage](line); {
	case m.Method == "" && m.Error != nil:
		r.calls.answered(m.ID, nil, m.Error)
	case m.Method == "":
		r.calls.answered(m.ID, m.Result, nil)
	case m.ID == nil || string(m.ID) == "null":
		notified(m)
	case !asked(m):
		r.write(object{"id": m.ID, "error": object{"code": unknownMethod, "message": "roost does not know " + m.Method}})
	}
}
