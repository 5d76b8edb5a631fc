package wiring

import (
	"encoding/json"
	"testing"

	"roost/profile"
	"roost/session/agent"
)

func TestNoSecretIsFilledInForADriverThatWritesItsServersDown(t *testing.T) {
	servers := map[string]json.RawMessage{"docs": json.RawMessage(`{"command": "docs", "env": {"KEY": "${MY_KEY}"}}`)}
	for mode, want := range map[string]string{profile.ModeClaudeStream: "${MY_KEY}", profile.ModeACP: "hush"} {
		c := agent.Config{Env: []string{"MY_KEY=hush"}, Profile: profile.Profile{Mode: mode}}
		if err := drive(&c, []string{"docs"}, servers); err != nil || c.MCPServers[0].Env["KEY"] != want {
			t.Errorf("%s: %+v, %v", mode, c.MCPServers, err)
		}
	}
}
