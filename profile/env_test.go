package profile

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestEnvRules(t *testing.T) {
	const inherited = "PATH=/bin AWS_KEY=1 AWS_REGION=2 LC_ALL=C https_proxy=p OTHER=3 CLAUDE_CONFIG_DIR=/c " +
		"TERM=x TMUX=t KITTY_PID=1 LC_TERMINAL=i CLAUDECODE=1 ROOST_JOB_TOKEN=s PI_JOB_ID=j"
	for _, c := range []struct {
		name      string
		rules     EnvRules
		own, want string
	}{
		{"zero value", EnvRules{}, "OTHER=4 TERM=y ROOST_SOCKET=s",
			"AWS_KEY=1 AWS_REGION=2 CLAUDE_CONFIG_DIR=/c LC_ALL=C OTHER=4 PATH=/bin https_proxy=p"},
		{"allow beats deny, but not the removed set", EnvRules{Deny: []string{"AWS_*", "OTHER", "path"}, Allow: []string{"AWS_REGION", "TMUX"}}, "AWS_OWN=1",
			"AWS_REGION=2 CLAUDE_CONFIG_DIR=/c LC_ALL=C PATH=/bin https_proxy=p"},
		{"no inheriting", EnvRules{Inherit: new(false), Allow: []string{"OTHER"}}, "OWN=a=b",
			"LC_ALL=C OTHER=3 OWN=a=b PATH=/bin https_proxy=p"},
		{"deny all", EnvRules{Deny: []string{"*"}}, "OWN=1", ""},
	} {
		env := c.rules.Apply(strings.Fields(inherited), strings.Fields(c.own))
		if got := strings.Join(env, " "); got != c.want || env == nil {
			t.Errorf("%s: got %#v, want %s", c.name, env, c.want)
		}
	}
}

func TestEnvironLeavesOutUnsetPlaceholders(t *testing.T) {
	p := Profile{Env: map[string]string{"M": "{model}", "S": "id-{session}", "T": "{task}", "E": ""}}
	if got, want := p.Environ(Values{Session: "7", Task: "x"}), []string{"E=", "S=id-7", "T={task}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARecordKeepsNoSecretAndNamesMissingOnes(t *testing.T) {
	kept, names := Keep(strings.Fields("PATH=/bin CODEX_HOME=/c OPENAI_API_KEY=s GH_TOKEN=s MAX_THINKING_TOKENS=9 STARSHIP_SESSION_KEY=1 EDITOR=vi"))
	if want := map[string]string{"PATH": "/bin", "CODEX_HOME": "/c"}; !maps.Equal(kept, want) {
		t.Errorf("kept %v, want %v", kept, want)
	}
	if got := MissingCredentials(names, []string{"GH_TOKEN=new"}); !slices.Equal(got, []string{"OPENAI_API_KEY"}) {
		t.Errorf("missing %q, of %q", got, names)
	}
}
