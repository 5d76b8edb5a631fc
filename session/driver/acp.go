package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"roost/session/store"
)

// acpClient speaks the Agent Client Protocol.
type acpClient struct {
	rpc
	session  acp.SessionId
	settings []acp.SessionConfigOption
	legacy   *legacyModels
	message  acp.MessageId

	// As last told.
	costSeen   store.Cost
	tokensSeen store.Tokens
	itemized   bool // it tells the tokens of each request, so those of a turn would count twice
}

// legacyModels has gone from the protocol, but is all that Gemini offers.
type legacyModels struct {
	CurrentModelID  string
	AvailableModels []struct{ ModelID, Name, Description string }
}

func (*acpClient) args() ([]string, error) { return nil, nil }

func (c *acpClient) open() error {
	result, err := c.call(acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: 1, ClientInfo: &acp.Implementation{Name: "roost", Version: "1"},
	})
	if err != nil {
		return err
	}
	can := decode[struct{ AgentCapabilities acp.AgentCapabilities }](result).AgentCapabilities
	method, params := acp.AgentMethodSessionNew, object{"cwd": c.Dir, "mcpServers": c.servers(can.McpCapabilities)}
	if c.session = acp.SessionId(c.options.Conversation); c.session != "" {
		if method, params["sessionId"] = acp.AgentMethodSessionLoad, c.session; can.SessionCapabilities.Resume != nil {
			method = acp.AgentMethodSessionResume
		} else if !can.LoadSession {
			return errors.New("this agent cannot reopen a conversation: start a new session")
		}
	}
	if result, err = c.call(method, params); hasCode(err, authRequired) {
		return fmt.Errorf("%w (%w)", c.notLoggedIn(), err)
	} else if err != nil {
		return fmt.Errorf("cannot open the conversation: %w", err)
	}
	opened := decode[struct {
		SessionID acp.SessionId
		Models    *legacyModels
		Modes     struct{ CurrentModeID string }
	}](result)
	if c.session, c.legacy = cmp.Or(c.session, opened.SessionID), opened.Models; c.legacy != nil {
		c.report(c.legacy.CurrentModelID)
	}
	c.configured(result)
	if err := c.keepMode(opened.Modes.CurrentModeID); err != nil {
		return fmt.Errorf("cannot give it the permissions that it began with: %w", err)
	}
	if level := c.setting("thought_level"); c.options.Thinking != "" && level != nil {
		return c.set(level, c.options.Thinking)
	} else if c.options.Thinking != "" && len(c.Profile.Thinking) == 0 {
		return errors.New("this agent takes no thinking level: remove it with `roost model S --thinking off`")
	}
	return nil
}

// servers returns the MCP servers that the agent can take.
func (c *acpClient) servers(can acp.McpCapabilities) []object {
	pairs := func(values map[string]string) []acp.EnvVariable {
		list := []acp.EnvVariable{}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			list = append(list, acp.EnvVariable{Name: name, Value: values[name]})
		}
		return list
	}
	servers := []object{}
	for _, s := range c.MCPServers {
		switch {
		case s.URL == "":
			servers = append(servers, object{"name": s.Name, "command": s.Command, "args": append([]string{}, s.Args...), "env": pairs(s.Env)})
		case s.Type == "http" && can.Http || s.Type == "sse" && can.Sse:
			servers = append(servers, object{"name": s.Name, "type": s.Type, "url": s.URL, "headers": pairs(s.Headers)})
		default:
			c.view.Fail(fmt.Sprintf("it lacks the MCP server %s, since it takes none over %s", s.Name, s.Type))
		}
	}
	return servers
}

func valueOf[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func (c *acpClient) prompt(text string) {
	if c.options.Conversation == "" && c.Instructions != "" { // the protocol has no other place for them
		text = c.Instructions + "\n\n" + text
	}
	c.options.Conversation = string(c.session) // agents store no session that has had no turn
	request := acp.PromptRequest{SessionId: c.session, Prompt: []acp.ContentBlock{acp.TextBlock(text)}}
	c.request(acp.AgentMethodSessionPrompt, request, func(result json.RawMessage, err error) {
		response := decode[acp.PromptResponse](result)
		if response.Usage != nil && !c.itemized {
			c.count(*response.Usage)
		}
		switch reason := response.StopReason; {
		case hasCode(err, authRequired):
			c.loginLost()
			return
		case reason == acp.StopReasonCancelled:
			c.turn.interrupted = true
		case reason != acp.StopReasonEndTurn && reason != "":
			err = fmt.Errorf("the agent stopped short: %s", strings.ReplaceAll(string(reason), "_", " "))
		}
		c.recount(func() { c.endTurn(err) })
	})
}

func (c *acpClient) interrupt() {
	c.write(object{"method": acp.AgentMethodSessionCancel, "params": acp.CancelNotification{SessionId: c.session}})
}

func (c *acpClient) receive(line []byte) { c.route(line, c.notified, c.asked) }

func (c *acpClient) notified(m rpcMessage) {
	n := decode[struct {
		SessionID acp.SessionId
		Update    json.RawMessage
	}](m.Params)
	if m.Method != acp.ClientMethodSessionUpdate {
		return
	}
	c.countRequest(n.Update) // a subagent's too
	if n.SessionID != c.session {
		return
	}
	switch u := decode[acp.SessionUpdate](n.Update); {
	case u.UsageUpdate != nil:
		c.used(u.UsageUpdate)
	case u.ConfigOptionUpdate != nil:
		if c.configured(n.Update); !c.preparing {
			c.inMode(string(valueOf(c.setting("mode")).CurrentValue))
		}
	case !c.turn.running: // a replay of the history, which the transcript has
	case u.CurrentModeUpdate != nil:
		c.inMode(string(u.CurrentModeUpdate.CurrentModeId))
	case u.AgentMessageChunk != nil:
		if id := valueOf(u.AgentMessageChunk.MessageId); id != c.message {
			c.message = id
			c.view.EndMessage()
		}
		c.say(valueOf(u.AgentMessageChunk.Content.Text).Text)
	case strings.HasPrefix(decode[struct{ SessionUpdate string }](n.Update).SessionUpdate, "tool_call"):
		c.updateTool(n.Update)
	}
}

// updateTool takes what is new of a tool call. The transcript gets the call only with its
// result, since opencode announces one before it knows the arguments.
// The SDK's types would give up on the whole call for content of a new kind.
func (c *acpClient) updateTool(update json.RawMessage) *tool {
	u := decode[struct {
		ToolCallID, Kind, Title string

		Status   acp.ToolCallStatus
		RawInput json.RawMessage
		Content  []struct {
			Type, Path, OldText, NewText string
			Content                      struct{ Text string }
		}
	}](update)
	t := c.using(u.ToolCallID)
	names := map[string]string{"execute": "Run", "edit": "Edit", "read": "Read", "delete": "Delete", "move": "Move", "search": "Search", "fetch": "Fetch"}
	if t.name = cmp.Or(names[u.Kind], t.name, "Tool"); t.name == "Tool" && u.Title != "" {
		t.subject = strings.TrimSuffix(strings.TrimSpace(u.Title+" "+string(u.RawInput)), " {}")
	} else {
		t.subject = cmp.Or(relative(u.Title, c.Dir), t.subject)
		t.describe(u.RawInput, c.Dir)
	}
	var output, paths, diffs []string
	for _, content := range u.Content {
		if content.Type == "diff" {
			paths, diffs = append(paths, relative(content.Path, c.Dir)), append(diffs, difference(content.OldText, content.NewText))
		} else if content.Content.Text != "" {
			output = append(output, content.Content.Text)
		}
	}
	if t.name != "Run" { // whose command must stay in sight
		t.subject = cmp.Or(strings.Join(paths, ", "), t.subject)
	}
	t.diff = cmp.Or(joinDiffs(paths, diffs), t.diff)
	if u.Status == acp.ToolCallStatusCompleted || u.Status == acp.ToolCallStatusFailed {
		c.finish(t, strings.Join(output, "\n"), u.Status == acp.ToolCallStatusFailed)
	} else {
		c.view.EndMessage()
	}
	return t
}

func (c *acpClient) asked(m rpcMessage) bool {
	if m.Method != acp.ClientMethodSessionRequestPermission {
		return false
	}
	r := decode[struct {
		ToolCall json.RawMessage
		Options  []acp.PermissionOption
	}](m.Params)
	respond := func(outcome acp.RequestPermissionOutcome) func() {
		return func() { c.respond(m.ID, acp.RequestPermissionResponse{Outcome: outcome}) }
	}
	q := &question{tool: c.updateTool(r.ToolCall), cancel: respond(acp.NewRequestPermissionOutcomeCancelled())}
	q.text = cmp.Or(map[string]string{"Run": "Allow this command?", "Edit": "Allow this change?"}[q.tool.name], "Allow this?")
	for _, kind := range []acp.PermissionOptionKind{"allow_once", "allow_always", "reject_once", "reject_always"} {
		for _, o := range r.Options {
			if o.Kind != kind {
				continue
			}
			q.choices = append(q.choices, choice{o.Name, respond(acp.NewRequestPermissionOutcomeSelected(o.OptionId))})
			if kind == "allow_always" { // one alone, so that 3 never allows
				break
			}
		}
	}
	if !slices.ContainsFunc(r.Options, func(o acp.PermissionOption) bool { return strings.HasPrefix(string(o.Kind), "reject_") }) {
		q.choices = append(q.choices, choice{deny, q.cancel})
	}
	c.ask(q)
	return true
}
