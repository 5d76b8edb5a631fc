package driver

import (
	"encoding/json"
	"strings"
)

// claudeQuestions is the tool by which Claude asks rather than acts.
const claudeQuestions = "AskUserQuestion"

// asked takes a request of Claude's.
func (c *claude) asked(id, request json.RawMessage) {
	r := decode[struct {
		Subtype, Message, URL string

		Tool        string `json:"tool_name"`
		Reason      string `json:"decision_reason"`
		Call        string `json:"tool_use_id"`
		Subagent    string `json:"agent_id"`
		Input       json.RawMessage
		Suggestions []json.RawMessage `json:"permission_suggestions"`
		Server      string            `json:"mcp_server_name"`
		Schema      json.RawMessage   `json:"requested_schema"`
	}](request)
	respond := func(response object) {
		response["request_id"] = id
		c.process.send(object{"type": "control_response", "response": response})
	}
	succeed := func(result object) { respond(object{"subtype": "success", "response": result}) }
	from := origin{string(id), r.Subagent != ""}
	switch {
	case r.Subtype == "elicitation":
		c.elicit(from, elicitation{r.Server, r.Message, r.URL, r.Schema}, succeed)
		return
	case r.Subtype != "can_use_tool":
		respond(object{"subtype": "error", "error": "roost does not know " + r.Subtype})
		return
	case r.Tool == claudeQuestions:
		asked := decode[struct{ Questions json.RawMessage }](r.Input).Questions
		queries := decode[[]query](asked)
		c.askForm(from, queries, nil, func(answers []string) {
			byQuestion := map[string]string{}
			for i, answer := range answers {
				byQuestion[queries[i].Question] = answer
			}
			succeed(object{"behavior": "allow", "updatedInput": object{"questions": asked, "answers": byQuestion}})
		})
		return
	}
	decide := func(decision object) func() { return func() { succeed(decision) } }
	q := &question{origin: from, text: withReason("Allow "+r.Tool+"?", r.Reason), tool: c.describe(r.Call, r.Tool, r.Input)}
	q.choices = []choice{{allowOnce, decide(object{"behavior": "allow", "updatedInput": r.Input})}}
	if label, updates := forSession(r.Suggestions); len(updates) > 0 {
		q.choices = append(q.choices, choice{label, decide(object{"behavior": "allow", "updatedInput": r.Input, "updatedPermissions": updates})})
	}
	q.choices = append(q.choices, choice{deny, decide(object{"behavior": "deny", "message": "The user denied this."})})
	c.ask(q)
}

// forSession returns the narrowest of Claude's suggestions for allowing the like again, and their label.
// They are made to last for this process alone: any other destination would write a settings file.
func forSession(suggestions []json.RawMessage) (label string, updates []object) {
	var modes []object
	var dirs []string
	for _, raw := range suggestions {
		s := decode[struct {
			Type, Mode  string
			Directories []string
		}](raw)
		update := decode[object](raw)
		if update == nil {
			continue
		}
		switch update["destination"] = "session"; {
		case s.Type == "addRules" || s.Type == "addDirectories":
			updates, dirs = append(updates, update), append(dirs, s.Directories...)
		case s.Type == "setMode" && s.Mode == "acceptEdits":
			modes = append(modes, update)
		}
	}
	switch {
	case len(updates) == 0:
		return "Allow all edits for this session", modes
	case len(dirs) > 0:
		return allowAlways + ", with access to " + strings.Join(dirs, ", "), updates
	}
	return allowAlways, updates
}
