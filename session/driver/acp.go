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
}

// legacyModels has gone from the protocol, but is all that Gemini offers.
type legacyModels struct {
	CurrentModelID  string
	AvailableModels []struct{ ModelID, Name, Description string }
}

const acpAuthRequired = -32000

func (*acpClient) args() ([]string, error) { return nil, nil }

func (c *acpClient) open() error {
	result, err := c.call(acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: 1, ClientInfo: &acp.Implementation{Name: "roost", Version: "1"},
	})
	if err != nil {
		return err
	}
	can := decode[acp.InitializeResponse](result).AgentCapabilities
	method, params := acp.AgentMethodSessionNew, object{"cwd": c.Dir, "mcpServers": c.servers()}
	if c.session = acp.SessionId(c.options.Conversation); c.session != "" {
		if method, params["sessionId"] = acp.AgentMethodSessionLoad, c.session; can.SessionCapabilities.Resume != nil {
			method = acp.AgentMethodSessionResume
		} else if !can.LoadSession {
			return errors.New("this agent cannot reopen a conversation: start a new session")
		}
	}
	if result, err = c.call(method, params); needsLogin(err) {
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

func needsLogin(err error) bool {
	e, ok := errors.AsType[*rpcError](err)
	return ok && e.Code == acpAuthRequired
}

func (c *acpClient) servers() []acp.McpServer {
	servers := []acp.McpServer{}
	for _, s := range c.MCPServers {
		server := &acp.McpServerStdio{Name: s.Name, Command: s.Command, Args: append([]string{}, s.Args...), Env: []acp.EnvVariable{}}
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			server.Env = append(server.Env, acp.EnvVariable{Name: name, Value: s.Env[name]})
		}
		servers = append(servers, acp.McpServer{Stdio: server})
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
		if response.Usage != nil {
			c.count(*response.Usage)
		}
		switch reason := response.StopReason; {
		case needsLogin(err):
			c.loginLost()
			return
		case reason == acp.StopReasonCancelled:
			c.turn.interrupted = true
		case reason != acp.StopReasonEndTurn && reason != "":
			err = fmt.Errorf("the agent stopped short: %s", strings.ReplaceAll(string(reason), "_", " "))
		}
		c.endTurn(err)
	})
}

func (c *acpClient) count(u acp.Usage) {
	// Agents differ on whether the input includes what was cached, but not on the total.
	output := u.OutputTokens + valueOf(u.ThoughtTokens)
	told := store.Tokens{Input: max(u.InputTokens, u.TotalTokens-output), Output: output}
	if !c.Profile.UsageTotals || told.Input < c.tokensSeen.Input {
		c.tokensSeen = store.Tokens{}
	}
	c.spend("", store.Usage{Tokens: store.Tokens{Input: told.Input - c.tokensSeen.Input, Output: told.Output - c.tokensSeen.Output}})
	c.tokensSeen = told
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
	if m.Method != acp.ClientMethodSessionUpdate || n.SessionID != c.session {
		return
	}
	switch u := decode[acp.SessionUpdate](n.Update); {
	case u.UsageUpdate != nil:
		c.used(u.UsageUpdate)
	case u.ConfigOptionUpdate != nil:
		c.configured(n.Update)
	case !c.turn.running: // a replay of the history, which the transcript has
	case u.AgentMessageChunk != nil:
		if id := valueOf(u.AgentMessageChunk.MessageId); id != c.message {
			c.message = id
			c.view.EndMessage()
		}
		c.say(valueOf(u.AgentMessageChunk.Content.Text).Text)
	case u.ToolCall != nil || u.ToolCallUpdate != nil:
		c.updateTool(decode[acp.ToolCallUpdate](n.Update))
	}
}

func (c *acpClient) used(u *acp.SessionUsageUpdate) {
	c.options.Meter.Context = store.Context{Used: u.Used, Size: u.Size}
	if cost := valueOf(u.Cost); cost.Currency == "USD" && cost.Amount > 0 {
		total := store.Cost(cost.Amount)
		if total < c.costSeen-1e-9 { // it counts from this start
			c.costSeen = 0
		}
		c.spend("", store.Usage{Cost: total - c.costSeen})
		c.costSeen = total
	}
}

// updateTool takes what is new of a tool call. The transcript gets the call only with its
// result, since opencode announces one before it knows the arguments.
func (c *acpClient) updateTool(u acp.ToolCallUpdate) *tool {
	t := c.using(string(u.ToolCallId))
	names := map[acp.ToolKind]string{"execute": "Run", "edit": "Edit", "read": "Read", "delete": "Delete", "move": "Move", "search": "Search", "fetch": "Fetch"}
	kind, _ := u.Kind.Value()
	title, _ := u.Title.Value()
	status, _ := u.Status.Value()
	t.name = cmp.Or(names[kind], t.name, "Tool")
	if input, _ := u.RawInput.Value(); t.name == "Tool" && title != "" {
		t.subject = strings.TrimSuffix(strings.TrimSpace(title+" "+string(input)), " {}")
	} else {
		t.subject = cmp.Or(relative(title, c.Dir), t.subject)
		t.describe(input, c.Dir)
	}
	var output, diffs []string
	for _, content := range valueOf(u.Content.Ptr()) {
		if d := content.Diff; d != nil {
			t.subject, diffs = relative(d.Path, c.Dir), append(diffs, difference(valueOf(d.OldText), d.NewText))
		} else if content.Content != nil {
			output = append(output, valueOf(content.Content.Content.Text).Text)
		}
	}
	t.diff = cmp.Or(strings.Join(diffs, ""), t.diff)
	if status == acp.ToolCallStatusCompleted || status == acp.ToolCallStatusFailed {
		c.finish(t, strings.Join(output, "\n"), status == acp.ToolCallStatusFailed)
	} else {
		c.view.EndMessage()
	}
	return t
}

func (c *acpClient) asked(m rpcMessage) bool {
	if m.Method != acp.ClientMethodSessionRequestPermission {
		return false
	}
	r := decode[acp.RequestPermissionRequest](m.Params)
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
