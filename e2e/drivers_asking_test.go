package e2e

import (
	"fmt"
	"strings"
	"testing"

	"roost/session/store"
	"roost/signals"
)

// The peer's turn ends as soon as it has sent the lines, so each request here is a subagent's.
func TestASubagentsQuestionOutlastsTheTurnAndShowsWhatItAllows(t *testing.T) {
	t.Parallel()
	codex := func(method, params string) string {
		return fmt.Sprintf(`{"id":"q","method":%q,"params":{"threadId":"other","itemId":"i",%s}}`, method, params)
	}
	for name, c := range map[string]struct{ dialect, lines, shown, keys, answer string }{
		"command": {
			"claude", `{"type":"control_request","request_id":"q","request":{"subtype":"can_use_tool","agent_id":"a","tool_name":"Bash","input":{"command":"make"}}}`,
			`Allow Bash\? make`, "1", `"behavior":"allow"`,
		},
		"change": {
			"codex", `{"method":"item/started","params":{"threadId":"other","item":{"id":"i","type":"fileChange","changes":[{"path":"f","kind":{"type":"add"},"diff":"new"}]}}}` +
				"\n" + codex("item/fileChange/requestApproval", `"grantRoot":"/etc"`),
			`under /etc\? f \+new`, "Esc", `"decline"`,
		},
		"network": {
			"codex", codex("item/commandExecution/requestApproval", `"command":"make","networkApprovalContext":{"host":"x.test"}`),
			`network access to x\.test\? make`, "3", `"decline"`,
		},
		"elsewhere": {"codex", codex("item/commandExecution/requestApproval", `"command":"rm x","cwd":"/srv"`), `in /srv\? rm x`, "2", `"acceptForSession"`},
		"form": {
			"codex", codex("mcpServer/elicitation/request", `"serverName":"db","message":"Drop it?","requestedSchema":`+
				`{"required":["sure","rows"],"properties":{"note":{"type":"string"},"rows":{"type":"integer"},"sure":{"type":"boolean"}}}`),
			`db: Drop it\? \(sure\)`, "1 12 1", `"content":\{"rows":12,"sure":true\}`,
		},
		"secret": {
			"codex", codex("item/tool/requestUserInput", `"questions":[{"id":"p","question":"Password?","isSecret":true}]`),
			`Password\?`, "hunter2", `"answers":\["hunter2"\]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := peerWorld(t, c.dialect, "")
			id := w.startPeer()
			row := w.turn(id, "SEND "+c.lines+"\n"+endOfTurn[c.dialect], signals.NeedsInput)
			if w.awaitScreen(id, `^✗ over`); !matches(c.shown, row.Question+" "+row.Subject) || w.row(id).Dialog != row.Dialog {
				t.Fatalf("it asked %+v, and after the turn it is %+v", row, w.row(id))
			}
			for key := range strings.FieldsSeq(c.keys) {
				w.roost("keys", id, key, "Enter")
			}
			if w.peerHeard(`"q".*` + c.answer); strings.Contains(w.roost("log", id), "hunter2") {
				t.Error("the log holds a secret")
			}
		})
	}
}

// endOfTurn ends a turn in a way that shows.
var endOfTurn = map[string]string{
	"claude": `{"type":"result","is_error":true,"result":"over"}`,
	"codex":  `{"method":"turn/completed","params":{"threadId":"talk-1","turn":{"status":"failed","error":{"message":"over"}}}}`,
}

func TestASubagentsEndBeginsClaudesNextTurn(t *testing.T) {
	w := peerWorld(t, "claude", "")
	id := w.startPeer()
	// The peer's own result then ends that turn, which has not failed.
	w.turn(id, "SEND "+strings.Join([]string{
		`{"type":"system","subtype":"task_started","task_id":"a","task_type":"local_agent"}`, endOfTurn["claude"],
		`{"type":"system","subtype":"task_notification","task_id":"a"}`, `{"type":"system","subtype":"init"}`,
	}, "\n"), signals.Done)
}

func acpUpdate(update string) string {
	return `{"method":"session/update","params":{"sessionId":"talk-1","update":` + update + `}}`
}

func TestAResumeKeepsAnAgentPlanning(t *testing.T) {
	t.Parallel()
	for dialect, c := range map[string][2]string{
		"claude": {`{"type":"system","subtype":"status","permissionMode":"plan"}`, `--permission-mode=plan`},
		"acp":    {acpUpdate(`{"sessionUpdate":"current_mode_update","currentModeId":"plan"}`), `"modeId":"plan"`},
	} {
		t.Run(dialect, func(t *testing.T) {
			w := peerWorld(t, dialect, "")
			id := w.startPeer()
			w.turn(id, "SEND "+c[0], signals.Done)
			w.roost("stop", id)
			w.roost("resume", id)
			w.peerHeard(c[1])
		})
	}
}

func TestACPCountsEachRequestAndTakesContentOfANewKind(t *testing.T) {
	w := peerWorld(t, "acp", "")
	id := w.startPeer()
	request := acpUpdate(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":""},"_meta":{"usage":{"inputTokens":7,"outputTokens":1,"totalTokens":8}}}`)
	call := acpUpdate(`{"sessionUpdate":"tool_call","toolCallId":"t","title":"make","kind":"execute","content":[{"type":"hologram"}],"status":"completed"}`)
	if row := w.turn(id, "SEND "+request+"\n"+request+"\n"+call, signals.Done); row.Tokens != (store.Tokens{Input: 114, Output: 2}) {
		t.Errorf("a turn of 100 and two requests of 7 make %+v", row.Tokens)
	}
	w.awaitScreen(id, `^▸ Run make\n +└ done`)
}

func TestAUsageCommandMakesUpForWhatWasNotTold(t *testing.T) {
	w := newWorld(t, `{"agentProfiles": {"peer": {"mode": "acp", "command": ["peer", "acp"], "usageCommand": ["cat", "{conversation}"]}}}`)
	w.write("talk-1", `[{"input": 500, "output": 9}]`)
	id := w.startPeer()
	w.turn(id, "TOOL", signals.NeedsInput)
	w.roost("answer", id, "1")
	if row := w.awaitState(id, signals.Done); row.Tokens != (store.Tokens{Input: 500, Output: 9}) {
		t.Errorf("it has %+v", row.Tokens)
	}
}

func TestAnOverloadedCodexIsAskedAgain(t *testing.T) {
	w := peerWorld(t, "codex", "overloaded")
	w.awaitScreen(w.startPeer(), "heard by small: first")
}
