package wiring

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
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

func TestADriverGetsServersAtAnAddress(t *testing.T) {
	servers := map[string]json.RawMessage{
		"web": json.RawMessage(`{"url": "https://${SITE:-x.test}/mcp", "headers": {"Key": "${MY_KEY}"}}`), "bad": json.RawMessage(`{}`),
	}
	c := agent.Config{Env: []string{"MY_KEY=hush"}}
	err := drive(&c, []string{"bad", "web"}, servers)
	if got, _ := json.Marshal(c.MCPServers); err == nil || string(got) != `[{"type":"http","url":"https://x.test/mcp","headers":{"Key":"hush"}}]` {
		t.Errorf("%s, %v", got, err)
	}
}

func TestOwnServersAreShutOutByName(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"own.toml": "[mcp_servers.a]\ncommand = 'x'\n[mcp_servers.roost]\n[mcp_servers.'b.c']\n",
		"own.json": "\ufeff" + `{"mcpServers": {"d": {"args": []},}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files := []string{"${UNSET:-~}/own.toml", "own.json", "missing.json", "${UNSET}"}
	own, errs := ownServers(files, &agent.Config{Dir: dir, Env: []string{"HOME=" + dir}}, []string{"roost"})
	if got := fmt.Sprint(repeatArgs([]string{"-x", "--off={ownServer}"}, own), errs); got != `[-x --off=a --off=d] [it keeps its own server "b.c"]` {
		t.Error(got)
	}
	if got := fill(profile.Values{Roost: `"`}, `{"mcp": {"{ownServer}": false, "r": "{roost}"}}`, own); got != `{"mcp":{"a":false,"d":false,"r":"\""}}` {
		t.Error(got)
	}
}
