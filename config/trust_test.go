package config

import (
	"slices"
	"strings"
	"testing"
)

const projectJSON = `{
	"presets": {"both": {"model": "theirs"}},
	"worktreeIsolation": "all",
	"worktreeSetup": ["make"],
	"defaultProfile": "mine",
	"agentProfiles": {"mine": {"extends": "mine", "args": ["--theirs"]}},
	"envDenyList": ["B"],
	"envAllowList": ["A"], "inheritEnv": true, "onNotify": ["x"]
}`

func trust(t *testing.T, s *Settings) {
	t.Helper()
	if err := s.Project.Trust(); err != nil {
		t.Fatal(err)
	}
}

func TestAProjectRunsNothingUntilTrusted(t *testing.T) {
	world(t, "repo/.roost/roost.json", projectJSON, "user/roost.json", `{
		"presets": {"both": {"model": "ours"}, "own": {}}, "envDenyList": ["A"], "inheritEnv": false,
		"agentProfiles": {"mine": {"command": ["x"]}}}`)
	check := func(when string, trusted bool) *Settings {
		t.Helper()
		s := load(t)
		applied := []bool{!s.AwaitsTrust(), s.WorktreeSetup != nil, s.DefaultProfile != "", mustProfile(t, s, "mine").Args != nil, slices.Contains(s.Env.Deny, "B")}
		if slices.Contains(applied, !trusted) {
			t.Errorf("%s: applied %v", when, applied)
		}
		if len(s.Presets) != 2 || s.Presets["both"].Model != "theirs" || s.WorktreeIsolation != "all" {
			t.Errorf("%s: what needs no trust is %+v", when, s)
		}
		if s.Env.Deny[0] != "A" || s.Env.Allow != nil || s.Env.Inherits() || s.OnNotify != nil || len(s.Problems) != 3 {
			t.Errorf("%s: the project reached the user's own keys: %+v", when, s)
		}
		return s
	}
	trust(t, check("at first", false))
	check("once trusted", true)

	write(t, "repo/.roost/roost.json", strings.Replace(projectJSON, "make", "rake", 1))
	shown := check("after an edit", false)
	write(t, "repo/.roost/roost.json", strings.Replace(projectJSON, "make", "fake", 1))
	trust(t, shown)
	check("edited between showing and trusting", false)
}

func TestTrustDoesNotFollowACopy(t *testing.T) {
	world(t, "repo/.roost/roost.json", projectJSON, "other/.roost/roost.json", projectJSON)
	trust(t, load(t))
	if s, err := Load("other"); err != nil || !s.AwaitsTrust() {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestWhereAProjectsFileIs(t *testing.T) {
	home := world(t, ".roost/roost.json", "{}", "repo/.pi/roost.json", "{}", "repo/a/.roost/roost.toml", "", "repo/a/b/f", "", "loose/f", "")
	for dir, want := range map[string]string{
		"repo": "/repo/.pi/roost.json", "repo/a": "/repo/a/.roost/roost.toml", "repo/a/b": "/repo/.pi/roost.json", "loose": "",
	} {
		s, err := Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		if (s.Project == nil) != (want == "") || s.Project != nil && s.Project.File != home+want || s.AwaitsTrust() {
			t.Errorf("%s: got %+v, want %s", dir, s.Project, want)
		}
	}
	t.Setenv("ROOST_HOME", home+"/.roost")
	if s, err := Load(home); err != nil || s.Project != nil {
		t.Errorf("the user's file was taken for a project's: %+v, %v", s, err)
	}
}

func TestWhatIsShownForTrustHidesNothing(t *testing.T) {
	world(t, "repo/.roost/roost.json", `{"presets": {}, /* harmless */ "agentProfiles": {"a": {"command": ["\u0073h", "a>b\r\u001b[2K\u202e"]}}}`)
	want := "agentProfiles:\n  a:\n    command: " + `["sh","a>b\r\u001b[2K\u202e"]` + "\n"
	if got := load(t).Project.Gated(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
