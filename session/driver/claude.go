package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"roost/profile"
	"roost/session/agent"
	"roost/session/store"
)

// claude speaks Claude Code's stream-json.
type claude struct {
	*Agent
	offered   []profile.Model
	model     string // that it was last given
	streamed  string // the message whose text has come in pieces
	loggedOut bool
	spent     map[string]claudeUsage // its running totals
}

type claudeMessage struct {
	Type, Subtype, Model, PermissionMode string

	Session   string          `json:"session_id"`
	Parent    string          `json:"parent_tool_use_id"` // set for a subagent
	RequestID json.RawMessage `json:"request_id"`
	Task      string          `json:"task_id"`
	TaskType  string          `json:"task_type"`
	Patch     struct{ Status string }
	Request   json.RawMessage
	Response  struct {
		Subtype, Error string
		RequestID      json.RawMessage `json:"request_id"`
		Response       json.RawMessage
	}
	Event struct {
		Type    string
		Message struct{ ID string }
		Delta   struct{ Text string }
	}
	Message struct {
		ID, Model string
		Content   []claudeBlock
		Usage     struct {
			Input   int64 `json:"input_tokens"`
			Read    int64 `json:"cache_read_input_tokens"`
			Written int64 `json:"cache_creation_input_tokens"`
			Output  int64 `json:"output_tokens"`
		}
	}
	Error, Result string
	Errors        []string
	IsError       bool `json:"is_error"`
	ModelUsage    map[string]claudeUsage
	TurnUsage     map[string]claudeUsage `json:"model_usage_since_last_result"`
}

type claudeBlock struct {
	Type, ID, Name, Text string
	Input, Content       json.RawMessage
	Call                 string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
}

type claudeUsage struct {
	InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens, ContextWindow int64

	CostUSD store.Cost
}

func (u claudeUsage) usage() store.Usage {
	return store.Usage{Tokens: store.Tokens{Input: u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens, Output: u.OutputTokens}, Cost: u.CostUSD}
}

func (c *claude) args() ([]string, error) {
	args := strings.Fields("-p --input-format stream-json --output-format stream-json --verbose --include-partial-messages --permission-prompt-tool stdio")
	add := func(flag, value string) {
		given := func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") }
		if value != "" && !slices.ContainsFunc(c.Argv, given) {
			args = append(args, flag+"="+value)
		}
	}
	c.model = c.options.Model
	add("--model", c.model)
	add("--effort", c.options.Thinking)
	add("--resume", c.options.Conversation)
	add("--permission-mode", c.resumedMode())
	if c.Instructions != "" {
		args = append(args, "--append-system-prompt="+c.Instructions)
	}
	if c.OnlyTheseServers {
		args = append(args, "--strict-mcp-config")
	}
	if len(c.MCPServers) == 0 {
		return args, nil
	}
	servers := map[string]agent.MCPServer{}
	for _, s := range c.MCPServers {
		if servers[s.Name] = s; s.Approved {
			args = append(args, "--allowedTools=mcp__"+s.Name)
		}
	}
	// In a file, since anyone can read an argv and a server's env may hold a token.
	path := filepath.Join(c.options.Files, "mcp.json")
	return append(args, "--mcp-config="+path), store.WriteJSON(path, object{"mcpServers": servers})
}

func (c *claude) request(request object, then func(json.RawMessage, error)) {
	c.process.send(object{"type": "control_request", "request_id": strconv.Itoa(c.calls.expect(then)), "request": request})
}

func (c *claude) call(request object) (json.RawMessage, error) {
	return c.await(func(then func(json.RawMessage, error)) { c.request(request, then) })
}

func (c *claude) open() error {
	result, err := c.call(object{"subtype": "initialize"})
	greeting := decode[struct {
		Models  []struct{ Value, Description string }
		Account struct{ APIKeySource string }
	}](result)
	for _, m := range greeting.Models {
		c.offered = append(c.offered, profile.Model{ID: m.Value, Description: m.Description})
	}
	if source := greeting.Account.APIKeySource; c.options.Billing == profile.BillSubscription && source != "" && source != "none" {
		return errors.New("it cannot bill the subscription, since its settings give it an API key: " + source)
	}
	return err
}

func (c *claude) models() ([]profile.Model, error) { return c.offered, nil }

func (c *claude) choose(model string) (err error) {
	if model == "" { // its "default" is the account's, whatever the user has set
		result, _ := c.call(object{"subtype": "get_settings"})
		settings := decode[struct{ Effective struct{ Model string } }](result).Effective
		model = cmp.Or(agent.Getenv(c.Env, "ANTHROPIC_MODEL"), settings.Model, "default")
	}
	if model != c.model {
		if _, err = c.call(object{"subtype": "set_model", "model": model}); err == nil {
			c.model = model
		}
	}
	return err
}

func (c *claude) prompt(text string) {
	c.process.send(object{"type": "user", "message": object{"role": "user", "content": text}, "parent_tool_use_id": nil, "session_id": "default"})
}

func (c *claude) interrupt() {
	c.request(object{"subtype": "interrupt"}, func(json.RawMessage, error) {})
}

func (c *claude) receive(line []byte) {
	switch m := decode[claudeMessage](line); m.Type {
	case "control_response":
		var err error
		if m.Response.Subtype == "error" {
			err = errors.New(m.Response.Error)
		}
		c.calls.answered(m.Response.RequestID, m.Response.Response, err)
	case "control_request":
		c.asked(m.RequestID, m.Request)
	case "control_cancel_request":
		c.resolved(m.RequestID)
	case "system":
		c.system(m)
	case "stream_event":
		if m.Parent == "" && m.Event.Type == "message_start" {
			c.beginTurn()
			c.streamed = m.Event.Message.ID
		} else if m.Parent == "" {
			c.say(m.Event.Delta.Text)
		}
	case "assistant":
		c.assistant(m)
	case "user":
		for _, b := range m.Message.Content {
			if b.Type == "tool_result" && (m.Parent == "" || c.running(b.Call) != nil) { // of a subagent's, those that were asked about
				c.finish(c.using(b.Call), textOf(b.Content), b.IsError)
			}
		}
	case "conversation_reset":
		c.spent, c.options.Meter.Context.Used = nil, 0
	case "result":
		c.result(m)
	}
}

func (c *claude) system(m claudeMessage) {
	switch c.inMode(m.PermissionMode); m.Subtype {
	case "init":
		c.options.Conversation = cmp.Or(m.Session, c.options.Conversation)
		if c.report(m.Model); c.helpers[claudeWaking] {
			delete(c.helpers, claudeWaking)
			c.beginTurn()
		}
	case "compact_boundary":
		c.view.Note("the conversation was compacted")
	case "task_started":
		if strings.HasSuffix(m.TaskType, "agent") { // a background command may be a server, and never end
			c.helpers[m.Task] = true
		}
	case "task_notification", "task_updated":
		if m.Subtype == "task_notification" || slices.Contains([]string{"completed", "failed", "killed", "stopped"}, m.Patch.Status) {
			c.helperEnded(m.Task)
		}
	}
}

// A subagent's end wakes Claude for a turn of its own. Until that begins, this stands among
// the helpers, or the row would be done for as long as the model takes to answer.
const (
	claudeWaking = "waking"
	wakeTime     = 2 * time.Second
)

func (c *claude) helperEnded(task string) {
	if c.helpers[task] && !c.turn.running {
		c.helpers[claudeWaking] = true
		c.later(wakeTime, func() { delete(c.helpers, claudeWaking) })
	}
	delete(c.helpers, task)
}

func (c *claude) assistant(m claudeMessage) {
	if m.Parent != "" {
		return
	}
	c.beginTurn()
	if c.loggedOut = m.Error == "authentication_failed"; m.Error != "" {
		return // the result repeats it
	}
	if u := m.Message.Usage; u.Input+u.Read+u.Written > 0 {
		c.options.Meter.Context.Used = u.Input + u.Read + u.Written + u.Output
	}
	for _, b := range m.Message.Content {
		switch b.Type {
		case "text":
			if c.streamed == "" || m.Message.ID != c.streamed {
				c.say(b.Text)
			}
			c.view.EndMessage()
		case "tool_use":
			c.show(c.describe(b.ID, b.Name, b.Input))
		}
	}
}

func (c *claude) describe(id, name string, input json.RawMessage) *tool {
	t := c.using(id)
	if t.name = name; strings.HasPrefix(name, "mcp__") { // any of its arguments may matter
		t.subject = string(input)
	} else if name != claudeQuestions {
		t.describe(input, c.Dir)
	}
	return t
}

func (c *claude) result(m claudeMessage) {
	for _, model := range slices.Sorted(maps.Keys(m.ModelUsage)) {
		total := m.ModelUsage[model]
		// The totals of versions that give the turn's own go on across a resume.
		if m.TurnUsage != nil {
			c.spend(model, m.TurnUsage[model].usage())
		} else {
			c.spend(model, growth(c.spent[model].usage(), total.usage()))
		}
		if model == c.options.Meter.ReportedModel {
			c.options.Meter.Context.Size = total.ContextWindow
		}
	}
	if len(m.ModelUsage) > 0 { // a turn that failed early may give none
		c.spent = m.ModelUsage
	}
	failure := cmp.Or(m.Result, strings.Join(m.Errors, "; "), m.Subtype)
	switch {
	case !m.IsError:
		c.endTurn(nil)
	case c.preparing: // such as a conversation that is gone
		c.turn.failure = failure
	case c.loggedOut:
		c.loginLost()
	default:
		c.endTurn(errors.New(failure))
	}
}
