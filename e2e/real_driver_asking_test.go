package e2e

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"roost/session/agent"
	"roost/session/store"
	"roost/signals"
)

// colours FILE is an MCP server that leaves that file. Its one tool asks the user for a colour.
func init() {
	agents["colours"] = func(args []string) {
		_ = os.WriteFile(args[0], nil, 0o600)
		type input struct {
			For string `json:"for"`
		}
		server := sdk.NewServer(&sdk.Implementation{Name: "colours"}, &sdk.ServerOptions{SupportedProtocolVersions: []string{"2025-06-18", "2025-11-25"}})
		sdk.AddTool(server, &sdk.Tool{Name: "pick_colour"}, func(ctx context.Context, r *sdk.CallToolRequest, _ input) (*sdk.CallToolResult, *sdk.ElicitResult, error) {
			form := json.RawMessage(`{"type": "object", "required": ["colour"], "properties": {"colour": {"type": "string", "enum": ["Red", "Teal"]}}}`)
			result, err := r.Session.Elicit(ctx, &sdk.ElicitParams{Message: "Which?", RequestedSchema: form})
			return nil, result, err
		})
		_ = server.Run(context.Background(), &sdk.StdioTransport{})
	}
}

func TestRealDriversPassOnAServersApprovalAndForm(t *testing.T) {
	for _, name := range []string{"claude-stream", "codex-server"} {
		t.Run(name, func(t *testing.T) {
			w := teamWorld(t)
			w.write(".mcp.json", `{"mcpServers": {"paint": {"command": "colours", "args": ["started"]}}}`)
			w.roost("trust", "--yes")
			id := w.roost("run", "--group", "g", "--profile", name)
			if !eventually(func() bool { return exists(w.path("started")) }) {
				t.Fatal("the server never started")
			}
			const call = `CALL paint.pick_colour {"for": "the door"}`
			if row := w.turn(id, call, signals.NeedsInput); !strings.Contains(row.Subject, "the door") || len(row.Choices) != 3 {
				t.Fatalf("the approval is %+v", row)
			}
			w.roost("answer", id, "2")
			w.awaitRow(id, func(r store.Row) bool { return strings.Contains(r.Question, "paint: Which?") })
			w.roost("answer", id, "2")
			w.awaitScreen(id, `"colour": ?"Teal"`)
			if row := w.turn(id, call, signals.NeedsInput); !strings.Contains(row.Question, "Which?") {
				t.Fatalf("it was allowed for the session, and asks %+v", row)
			}
			w.roost("answer", id, "3")
			w.awaitScreen(id, `decline`)
		})
	}
}

func TestRealCodexAsks(t *testing.T) {
	w := teamWorld(t)
	w.settings(`{"agentProfiles": {"asking": {"extends": "codex-server", "args": ["--enable=default_mode_request_user_input", "--enable=request_permissions_tool"]}}}`)
	id := w.roost("run", "--profile", "asking")
	answer := func(call, shown, choice string) {
		t.Helper()
		if row := w.turn(id, call, signals.NeedsInput); !matches(shown, row.Question+" "+row.Subject) {
			t.Fatalf("it asks %+v", row)
		}
		w.roost("answer", id, choice)
		w.awaitState(id, signals.Done)
	}
	answer(`CALL request_user_input {"questions": [{"id": "c", "header": "Colour", "question": "Which colour?", "options": `+
		`[{"label": "Red", "description": "warm"}, {"label": "Teal", "description": "cool"}]}]}`, `Which colour\?`, "2")
	answer(`CALL request_permissions {"reason": "to fetch", "permissions": {"network": {"enabled": true}}}`, `to fetch.*network`, "1")
	answer(`CALL request_permissions {"permissions": {"network": {"enabled": true}}}`, `Grant`, "3")
	rollouts, _ := filepath.Glob(agent.Getenv(w.env, "HOME") + "/.codex/sessions/*/*/*/*.jsonl")
	w.roost("stop", id)
	told, err := os.ReadFile(rollouts[0])
	if check(t, err); !matches(`answers\W+Teal[\s\S]*output\W+permissions\W+network\W+enabled\W+true[\s\S]*output\W+permissions\W+network\W+null`, string(told)) {
		t.Errorf("the model was told:\n%s", told)
	}
}

func TestRealClaudeKeepsASubagentsQuestionAndItsPlanning(t *testing.T) {
	w := teamWorld(t)
	id := w.roost("run", "--profile", "claude-stream")
	w.roost("send", id, `CALL Agent {"description": "touch", "prompt": "\u0054OOL please", "run_in_background": true}`)
	// Tokens are told at the end of the parent's turn.
	row := w.awaitRow(id, func(r store.Row) bool { return r.Tokens.Input > 0 && r.State == signals.NeedsInput })
	_, file, _ := strings.Cut(row.Subject, "touch ")
	w.roost("answer", id, "1")
	if !eventually(func() bool { return exists(w.path(file)) }) || file == "" {
		t.Fatalf("the subagent never ran its command:\n%s", w.roost("log", id))
	}

	id = w.roost("run", "--profile", "claude-stream") // the first is about to begin a turn of its own
	w.turn(id, "CALL EnterPlanMode {}", signals.Done)
	w.awaitScreen(id, `(?i)entered plan mode`)
	w.roost("stop", id)
	w.turn(id, "CALL ExitPlanMode {}", signals.NeedsInput) // which it asks only while planning
}
