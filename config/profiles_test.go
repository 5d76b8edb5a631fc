package config

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"roost/profile"
)

func TestExtends(t *testing.T) {
	home := world(t, "user/roost.json", `{"agentProfiles": {
		"base":    {"command": ["x"], "resume": ["x", "-r"], "working": "busy", "protocol": true, "env": {"A": "1", "B": "1"}},
		"child":   {"extends": "base", "resume": null, "protocol": false, "waiting": "ask", "env": {"B": "2"}},
		"claude":  {"extends": "claude", "args": ["--verbose"]},
		"careful": {"extends": "claude", "defaultModel": "opus"},
		"codex":   {"command": ["my-codex"]},
		"generic": {"command": ["g"], "submit": "!"}
	}}`)
	s := load(t)
	if len(s.Problems) > 0 {
		t.Fatal(s.Problems)
	}
	child := mustProfile(t, s, "child")
	if child.Name != "child" || child.Command[0] != "x" || child.Resume != nil || child.Protocol || child.Working != "busy" ||
		child.Waiting != "ask" || !maps.Equal(child.Env, map[string]string{"A": "1", "B": "2"}) {
		t.Errorf("child: %+v", child)
	}
	if base := mustProfile(t, s, "base"); base.Env["B"] != "1" {
		t.Errorf("the child changed its parent: %+v", base)
	}
	careful := mustProfile(t, s, "careful")
	if careful.Command[0] != "claude" || !slices.Contains(careful.ResumeArgv(profile.Values{}), "--verbose") || careful.Source != home+"/user/roost.json" {
		t.Errorf("careful: %+v", careful)
	}
	if mustProfile(t, s, "codex").TakesModel() {
		t.Error("a profile without extends kept some of its namesake")
	}
	if mustProfile(t, s, "aider").SubmitKeys() != "\r" {
		t.Error("the user's generic changed a built-in")
	}
}

func TestAProfileThatCannotBeHadSaysWhy(t *testing.T) {
	world(t, "user/roost.json", `{"agentProfiles": {
		"claude": {"command": ["jail", "claude"], "working": "("},
		"heir": {"extends": "claude"},
		"a": {"extends": "b"}, "b": {"extends": "a"}
	}}`, "repo/.roost/roost.json", `{"agentProfiles": {"theirs": {"command": ["x"]}}}`)
	s := load(t)
	for name, want := range map[string]string{
		"claude":           "agentProfiles.claude.working",
		"heir":             "agentProfiles.claude.working",
		"a":                "circle",
		"theirs":           "roost trust",
		"codx":             `did you mean "codex"`,
		"../builtin/shell": "no profile named",
	} {
		_, err := s.Profile(name)
		wantError(t, err, want, "\nhint: ")
		if slices.ContainsFunc(s.Profiles(), func(p profile.Profile) bool { return p.Name == name }) {
			t.Errorf("%s is listed", name)
		}
	}
}

func TestDefaultFor(t *testing.T) {
	home := world(t, "bin/gemini", "", "bin/codex", "", "bin/x", "",
		"user/roost.json", `{"agentProfiles": {"mine": {"command": ["x"]}, "broken": {}}}`)
	s, bin := load(t), home+"/bin"
	for _, c := range [][3]string{
		{"", "", "shell"},
		{"", bin, "codex"},
		{"gemini", bin, "gemini"},
		{"mine", bin, "mine"},
		{"claude", bin, "codex"},
		{"deleted", bin, "codex"},
		{"generic", bin, "codex"},
		{"broken", "", "broken"},
	} {
		if got := s.DefaultFor(c[0], c[1]); got != c[2] {
			t.Errorf("after %q, on %q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
	write(t, "user/roost.json", `{"defaultProfile": "pi"}`)
	if got := load(t).DefaultFor("gemini", bin); got != "pi" {
		t.Errorf("got %s, want the defaultProfile", got)
	}
}

func TestShellIsTheUsers(t *testing.T) {
	for shell, want := range map[string]string{"/opt/fish": "/opt/fish", "": "/bin/sh"} {
		t.Setenv("SHELL", shell)
		argv, typed := mustProfile(t, Defaults(), "shell").StartArgv(profile.Values{Task: "ls"})
		if strings.Join(argv, " ") != want || !typed {
			t.Errorf("SHELL=%s: got %q, typed %v", shell, argv, typed)
		}
	}
}

func TestNothingInheritedBypassesANewCommand(t *testing.T) {
	for own, want := range map[string]string{
		`"command": ["x", "--id", "{uuid}"]`:                "x -r, x -n",
		`"command": ["jail", "--", "/opt/x"]`:               "jail -- /opt/x -r, jail -- /opt/x -n",
		`"command": ["jail", "x", "--id", "{uuid}"]`:        "jail x -r, jail x -n",
		`"command": ["my-x"]`:                               "my-x -r, my-x -n",
		`"command": ["x", "--read-only"]`:                   "x -r --read-only, x -n --read-only",
		`"command": ["x", "--id", "{uuid}", "-m", "a"]`:     "x -r -m a, x -n -m a",
		`"command": ["x", "--read-only", "--id", "{uuid}"]`: ", ",
		`"command": ["sh", "-c", "jail x"]`:                 ", ",
		`"resume": ["y", "-c"], "command": ["y", "--ro"]`:   "y -c, ",
		`"args": ["--read-only"]`:                           "x -r, x -n",
	} {
		world(t, "user/roost.json", `{"agentProfiles": {"heir": {"extends": "child"}, "child": {"extends": "base", `+own+`},
			"base": {"command": ["x", "--id", "{uuid}"], "resume": ["x", "-r"], "native": ["x", "-n"]}}}`)
		p := mustProfile(t, load(t), "heir")
		if got := strings.Join(p.Resume, " ") + ", " + strings.Join(p.Native, " "); got != want {
			t.Errorf("%s: resume and native are %q, want %q", own, got, want)
		}
	}
}

func TestWithoutAResumeNoFlagIsLeftWantingItsConversation(t *testing.T) {
	world(t, "user/roost.json", `{"agentProfiles": {"once": {"extends": "claude", "resume": []}}}`)
	if argv, _ := mustProfile(t, load(t), "once").StartArgv(profile.Values{Task: "hi"}); strings.Join(argv, " ") != "claude -- hi" {
		t.Errorf("got %q", argv)
	}
}
