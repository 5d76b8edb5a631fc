package driver

import (
	"cmp"
	"encoding/json"
	"slices"
)

type codexRequest struct {
	ThreadID, ItemID, Reason     string
	Kind, Command, Cwd           string
	GrantRoot                    string
	NetworkApprovalContext       struct{ Host string }
	ServerName, Message, URL     string
	Permissions, RequestedSchema json.RawMessage
	Questions                    []query

	// Set if an elicitation is Codex's own, about running a server's tool.
	Meta struct {
		Kind    string          `json:"codex_approval_kind"`
		Tool    string          `json:"tool_name"`
		Params  json.RawMessage `json:"tool_params"`
		Persist []string
	} `json:"_meta"`
}

// asked takes a request of Codex's, and reports whether it is of a known kind.
func (c *codex) asked(m rpcMessage) bool {
	r := decode[codexRequest](m.Params)
	respond := func(result object) { c.respond(m.ID, result) }
	with := func(label string, result object) choice { return choice{label, func() { respond(result) }} }
	q := &question{origin: origin{string(m.ID), r.ThreadID != "" && r.ThreadID != c.thread}, choices: []choice{
		with(allowOnce, object{"decision": "accept"}), with(allowAlways, object{"decision": "acceptForSession"}), with(deny, object{"decision": "decline"}),
	}}
	switch m.Method {
	case "item/commandExecution/requestApproval":
		q.text, q.tool = r.commandQuestion(c.Dir), cmp.Or(c.running(r.ItemID), &tool{})
		q.tool.name, q.tool.subject = "Run", cmp.Or(r.Command, q.tool.subject)
	case "item/fileChange/requestApproval":
		if q.text, q.tool = "Allow this change?", c.running(r.ItemID); q.tool == nil {
			q.tool = &tool{name: "Edit"}
			q.tool.subject, q.tool.diff = c.changes(c.subagentEdits[r.ItemID])
		}
		if r.GrantRoot != "" {
			q.text = "Allow this change, and any other under " + r.GrantRoot + "?"
		}
	case "item/permissions/requestApproval":
		q.text, q.tool = "Grant these permissions?", &tool{name: "Permissions", subject: string(r.Permissions)}
		q.choices = []choice{
			with("Allow for this turn", object{"permissions": r.Permissions, "scope": "turn"}),
			with(allowAlways, object{"permissions": r.Permissions, "scope": "session"}),
			with(deny, object{"permissions": object{}}),
		}
	case "mcpServer/elicitation/request":
		if r.Meta.Kind != "mcp_tool_call" {
			c.elicit(q.origin, elicitation{r.ServerName, r.Message, r.URL, r.RequestedSchema}, respond)
			return true
		}
		q.text, q.tool = r.Message, &tool{name: r.ServerName + "." + r.Meta.Tool, subject: string(r.Meta.Params)}
		if i := slices.IndexFunc(c.turn.tools, func(t *tool) bool { return t.name == q.tool.name && t.subject == q.tool.subject }); i >= 0 {
			q.tool = c.turn.tools[i] // the request does not name its item
		}
		q.choices = []choice{with(allowOnce, object{"action": "accept", "content": object{}}), with(deny, object{"action": "decline"})}
		if slices.Contains(r.Meta.Persist, "session") {
			q.choices = slices.Insert(q.choices, 1, with(allowAlways, object{"action": "accept", "content": object{}, "_meta": object{"persist": "session"}}))
		}
	case "item/tool/requestUserInput":
		c.askForm(q.origin, r.Questions, nil, func(answers []string) {
			byID := object{}
			for i, answer := range answers {
				byID[r.Questions[i].ID] = object{"answers": []string{answer}}
			}
			respond(object{"answers": byID})
		})
		return true
	default:
		return false
	}
	q.text = withReason(q.text, r.Reason)
	c.ask(q)
	return true
}

// commandQuestion says what an approval would allow, which need not be the command itself.
func (r codexRequest) commandQuestion(dir string) string {
	switch cwd := relative(r.Cwd, dir); {
	case r.NetworkApprovalContext.Host != "":
		return "Allow network access to " + r.NetworkApprovalContext.Host + "?"
	case r.Kind == "writeStdin":
		return "Allow this input to a running command?"
	case cwd != "" && cwd != ".":
		return "Allow this command, in " + cwd + "?"
	}
	return "Allow this command?"
}
