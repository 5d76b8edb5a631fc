package config

import (
	"slices"
	"strings"
	"testing"

	"roost/profile"
)

const nidYAML = `port: 4000
agents:
  repl: &repl
    command: python3
    args: [-i, -X, 5]
    mode: pty
    env: {DEBUG: 1, KEY: "${KEY}", bad-name: x}
    promptPattern: '^>>> $'
    busyPattern: running
    quietMs: 200
    interrupt: esc
    modelArgs: [--model, "{model}"]
    models: [a, {id: b, description: big}]
    mcp: none
    systemPrompt: prefix
    description: A REPL
    colour: red
  twin:
    <<: *repl
    busyPattern: "("
    quietMs: 800
    env:
  shell: {command: bash}
  codex: {args: [--search]}
  odd: {command: x, mode: telepathy}
  empty:
`

func TestAnImportLoadsAsSettings(t *testing.T) {
	world(t, "nid.yaml", "\ufeff"+strings.ReplaceAll(nidYAML, "\n", "\r\n"))
	text, problems, err := ImportNid("nid.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var named []string
	for _, p := range problems {
		named = append(named, strings.TrimPrefix(p.Key, "agents."))
	}
	want := "port empty odd repl.colour repl.env.KEY repl.env.bad-name repl.quietMs shell twin.busyPattern twin.colour"
	if got := strings.Join(named, " "); got != want {
		t.Errorf("named %s\n want %s", got, want)
	}

	write(t, "user/roost.json", string(text))
	s := load(t)
	if len(s.Problems) > 0 {
		t.Fatalf("%v in\n%s", s.Problems, text)
	}
	p := mustProfile(t, s, "repl")
	argv, typed := p.StartArgv(profile.Values{Task: "T", Model: "b"})
	if strings.Join(argv, " ") != "python3 -i -X 5 --model b" || !typed || p.Prompt != "^>>> $" || p.Working != "running" ||
		p.SettleMs != 500 || p.InterruptKeys()[0] != "\x1b" || p.Models[1].Description != "big" || !p.MCP.None ||
		p.SystemPrompt != "prefix" || p.Description != "A REPL" || p.Env["DEBUG"] != "1" {
		t.Errorf("repl runs %q, typed %v: %+v", argv, typed, p)
	}
	if twin := mustProfile(t, s, "twin"); twin.Command[0] != "python3" || twin.SettleMs != 800 || twin.Working != "" {
		t.Errorf("twin: %+v", twin)
	}
	if argv, _ := mustProfile(t, s, "codex").StartArgv(profile.Values{}); argv[0] != "codex" || !slices.Contains(argv, "--search") {
		t.Errorf("codex runs %q", argv)
	}
	mustProfile(t, s, "nid-shell")
}

func TestAnImportNamesWhatIsWrongWithTheFile(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "has no agents",
		"agents:\n":                     "has no agents",
		"agents: [a]\n":                 "agents: line 1: the wrong type",
		"agents:\n\ta: {}\n":            "line 2: found character that cannot start any token, such as a tab",
		"agents:\n  a: {}\n  a: {}\n":   "line 3",
		"agents:\n  a: {command: {}}\n": "could be carried over",
		"just words":                    "line 1",
	} {
		world(t, "nid.yaml", text)
		_, _, err := ImportNid("nid.yaml")
		wantError(t, err, "nid.yaml", want)
	}
}
