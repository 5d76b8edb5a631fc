package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"roost/profile"
	"roost/session/agent"
	"roost/session/store"
)

// codex speaks to Codex's app server.
type codex struct {
	rpc
	thread, turnID string
	model          string // that it was last given
	streamed       string // the message whose text has come in pieces
	counted        int64  // the thread's tokens, as last told

	subagentEdits map[string]codexItem // under way, by id: a request to approve one has no diff
}

// codexPermissions are those of a thread, as thread/resume takes them.
type codexPermissions struct {
	ApprovalPolicy json.RawMessage `json:"approvalPolicy,omitempty"`
	Sandbox        string          `json:"sandbox,omitempty"`
}

type codexEvent struct {
	ThreadID, ItemID, Delta, ToModel string

	RequestID json.RawMessage
	WillRetry bool
	Error     codexError
	Item      codexItem
	Turn      struct {
		ID, Status string
		Error      codexError
	}
	TokenUsage struct {
		Total, Last        struct{ TotalTokens, InputTokens, OutputTokens int64 }
		ModelContextWindow int64
	}
}

type codexError struct {
	Message        string
	CodexErrorInfo json.RawMessage
}

type codexItem struct {
	ID, Type, Status, Text, Command, AggregatedOutput, Server, Tool, Query string

	Arguments json.RawMessage
	Result    struct{ Content json.RawMessage }
	Error     codexError
	Changes   []struct {
		Path, Diff string
		Kind       struct{ Type string }
	}
}

// apiKey returns the key to log in with for this process alone, or "" to go by the stored login.
func (c *codex) apiKey() string {
	if c.options.Billing != profile.BillAPI {
		return ""
	}
	return cmp.Or(agent.Getenv(c.Env, "CODEX_API_KEY"), agent.Getenv(c.Env, "OPENAI_API_KEY"))
}

func (c *codex) args() ([]string, error) {
	if c.apiKey() != "" { // without this, the login would replace the user's stored one
		return []string{`--config=cli_auth_credentials_store="ephemeral"`}, nil
	}
	return nil, nil
}

func (c *codex) open() error {
	if _, err := c.call("initialize", object{"clientInfo": object{"name": "roost", "version": "1"}}); err != nil {
		return err
	}
	c.write(object{"method": "initialized"})
	if err := c.checkAccount(); err != nil {
		return err
	}
	// No cwd: given one, Codex marks it as trusted in the user's settings. It takes its own.
	method, params := "thread/start", object{}
	if c.options.Conversation != "" {
		method, params = "thread/resume", decode[object]([]byte(cmp.Or(c.options.Thread.Permissions, "{}")))
		params["threadId"], params["excludeTurns"] = c.options.Conversation, true
	}
	if c.model = c.options.Model; c.model != "" {
		params["model"] = c.model
	}
	if c.Instructions != "" {
		params["developerInstructions"] = c.Instructions
	}
	servers, err := c.servers()
	if err != nil {
		return err
	} else if len(servers) > 0 {
		params["config"] = object{"mcp_servers": servers}
	}
	result, err := c.call(method, params)
	if err != nil {
		return fmt.Errorf("cannot open the conversation: %w", err)
	}
	opened := decode[struct {
		Thread         struct{ ID string }
		Model          string
		ApprovalPolicy json.RawMessage
		Sandbox        struct{ Type string }
	}](result)
	sandboxes := map[string]string{"readOnly": "read-only", "workspaceWrite": "workspace-write", "dangerFullAccess": "danger-full-access"}
	permissions, _ := json.Marshal(codexPermissions{opened.ApprovalPolicy, sandboxes[opened.Sandbox.Type]})
	c.thread, c.options.Thread.Permissions = opened.Thread.ID, string(permissions)
	c.report(opened.Model)
	return nil
}

func (c *codex) checkAccount() error {
	if key := c.apiKey(); key != "" {
		if _, err := c.call("account/login/start", object{"type": "apiKey", "apiKey": key}); err != nil {
			return fmt.Errorf("cannot bill the API key: %w", err)
		}
	}
	result, _ := c.call("account/read", object{}) // a server without it is taken at its word
	login := decode[struct {
		Account            struct{ Type string }
		RequiresOpenaiAuth bool
	}](result)
	switch subscribed := login.Account.Type == "chatgpt"; {
	case login.RequiresOpenaiAuth && login.Account.Type == "":
		return c.notLoggedIn()
	case c.options.Billing == profile.BillSubscription && !subscribed:
		return errors.New("it cannot bill a subscription, since it does not use a ChatGPT login: log in with `codex login`, or choose other billing")
	case c.options.Billing == profile.BillAPI && subscribed:
		return errors.New("it cannot bill the API without a key: set OPENAI_API_KEY")
	}
	return nil
}

// servers returns the MCP servers to merge with the user's, which can only be shut out one by one.
func (c *codex) servers() (map[string]object, error) {
	table := map[string]object{}
	for _, s := range c.MCPServers {
		table[s.Name] = object{"command": s.Command, "args": append([]string{}, s.Args...), "env": maps.Collect(maps.All(s.Env))}
		if s.URL != "" {
			table[s.Name] = object{"url": s.URL, "http_headers": maps.Collect(maps.All(s.Headers))}
		}
		if s.Approved {
			table[s.Name]["default_tools_approval_mode"] = "approve"
		}
	}
	if !c.OnlyTheseServers {
		return table, nil
	}
	settings, err := c.settings()
	if hasCode(err, unknownMethod) || hasCode(err, invalidRequest) { // an older server, which still gets the tools
		c.view.Fail("it keeps its own MCP servers, since it does not tell its settings")
		return table, nil
	}
	for name := range settings.Servers {
		if table[name] == nil {
			table[name] = object{"enabled": false}
		}
	}
	return table, err
}

type codexSettings struct {
	Model   string
	Servers map[string]struct{} `json:"mcp_servers"`
}

func (c *codex) settings() (codexSettings, error) {
	result, err := c.call("config/read", object{"cwd": c.Dir})
	return decode[struct{ Config codexSettings }](result).Config, err
}

func (c *codex) models() ([]profile.Model, error) {
	models, _, err := c.listModels()
	return models, err
}

func (c *codex) listModels() (models []profile.Model, usual string, _ error) {
	for params := (object{}); ; {
		result, err := c.call("model/list", params)
		page := decode[struct {
			Data []struct {
				Model, Description string
				IsDefault          bool
			}
			NextCursor string
		}](result)
		for _, m := range page.Data {
			if models = append(models, profile.Model{ID: m.Model, Description: m.Description}); m.IsDefault {
				usual = m.Model
			}
		}
		if params["cursor"] = page.NextCursor; page.NextCursor == "" {
			return models, usual, err
		}
	}
}

// choose only notes the model, which goes with the next turn.
func (c *codex) choose(model string) error {
	if c.model = model; model != "" {
		return nil
	}
	settings, err := c.settings()
	if c.model = settings.Model; c.model == "" && err == nil {
		_, c.model, err = c.listModels()
	}
	c.report(c.model)
	return err
}

func (c *codex) prompt(text string) {
	params := object{"threadId": c.thread, "input": []object{{"type": "text", "text": text, "text_elements": []string{}}}}
	if c.model != "" {
		params["model"] = c.model
	}
	if c.options.Thinking != "" {
		params["effort"] = c.options.Thinking
	}
	c.turnID = ""
	c.request("turn/start", params, func(result json.RawMessage, err error) {
		if err != nil {
			c.endTurn(err)
			return
		}
		c.options.Conversation = c.thread // Codex stores no thread that has had no turn
		c.turnID = cmp.Or(c.turnID, decode[codexEvent](result).Turn.ID)
	})
}

// interrupt is done again at turn/started, before which Codex may have nothing to stop.
func (c *codex) interrupt() {
	if c.turnID != "" {
		c.request("turn/interrupt", object{"threadId": c.thread, "turnId": c.turnID}, func(json.RawMessage, error) {})
	}
}

func (c *codex) receive(line []byte) { c.route(line, c.notified, c.asked) }

func (c *codex) notified(m rpcMessage) {
	e := decode[codexEvent](m.Params)
	if m.Method == "serverRequest/resolved" {
		c.resolved(e.RequestID)
	}
	if e.ThreadID != c.thread { // a subagent's
		if delete(c.subagentEdits, e.Item.ID); m.Method == "item/started" && e.Item.Type == "fileChange" {
			c.subagentEdits[e.Item.ID] = e.Item
		}
		return
	}
	switch m.Method {
	case "turn/started":
		c.beginTurn()
		if c.turnID = e.Turn.ID; c.turn.interrupted {
			c.interrupt()
		}
	case "turn/completed":
		c.completed(e.Turn.Status, e.Turn.Error)
	case "item/agentMessage/delta":
		c.streamed = e.ItemID
		c.say(e.Delta)
	case "item/started", "item/completed":
		c.item(e.Item, m.Method == "item/completed")
	case "model/rerouted":
		c.report(e.ToModel)
	case "error":
		if e.WillRetry {
			c.view.Note(innerMessage(e.Error.Message))
		}
	case "thread/tokenUsage/updated":
		u := e.TokenUsage
		c.options.Meter.Context = store.Context{Used: u.Last.TotalTokens, Size: u.ModelContextWindow}
		// It is told again at a resume, and when only the rate limits change.
		if c.turnID != "" && u.Total.TotalTokens != c.counted {
			c.spend("", store.Usage{Tokens: store.Tokens{Input: u.Last.InputTokens, Output: u.Last.OutputTokens}})
		}
		c.counted = u.Total.TotalTokens
	}
}

func (c *codex) completed(status string, e codexError) {
	switch {
	case status != "failed":
		c.turn.interrupted = status == "interrupted"
		c.endTurn(nil)
	case decode[string](e.CodexErrorInfo) == "unauthorized":
		c.loginLost()
	default:
		c.endTurn(errors.New(innerMessage(e.Message)))
	}
}

func (c *codex) item(item codexItem, completed bool) {
	var t *tool
	switch item.Type {
	case "agentMessage", "plan":
		if completed && item.ID != c.streamed {
			c.say(item.Text)
		}
		c.view.EndMessage()
		return
	case "commandExecution":
		t = c.using(item.ID)
		t.name, t.subject = "Run", item.Command
	case "fileChange":
		t = c.using(item.ID)
		t.name = "Edit"
		t.subject, t.diff = c.changes(item)
	case "mcpToolCall":
		t = c.using(item.ID)
		t.name, t.subject = item.Server+"."+item.Tool, string(item.Arguments)
	case "webSearch":
		t = c.using(item.ID)
		t.name, t.subject = "Search", item.Query
	default:
		return
	}
	if c.show(t); completed {
		output := cmp.Or(item.Error.Message, item.AggregatedOutput, textOf(item.Result.Content), strings.TrimPrefix(item.Status, "completed"))
		c.finish(t, output, item.Status == "failed" || item.Status == "declined")
	}
}

func (c *codex) changes(item codexItem) (files, diff string) {
	var paths, diffs []string
	for _, change := range item.Changes {
		switch change.Kind.Type { // only an update's is a diff, rather than the file
		case "add":
			change.Diff = difference("", change.Diff)
		case "delete":
			change.Diff = difference(change.Diff, "")
		}
		paths, diffs = append(paths, relative(change.Path, c.Dir)), append(diffs, change.Diff)
	}
	return strings.Join(paths, ", "), joinDiffs(paths, diffs)
}
