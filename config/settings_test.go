package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"roost/profile"
)

// world makes a home directory with the files given as name, text, name, text…, and enters it.
// The user's settings are under "user", and "repo" is for a project.
func world(t testing.TB, files ...string) string {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(home)
	t.Setenv("HOME", home)
	t.Setenv("ROOST_HOME", filepath.Join(home, "user"))
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "ROOST_CONFIG_DIR", "PI_ROOST_CONFIG_DIR"} {
		t.Setenv(name, "")
	}
	write(t, "repo/.git", "")
	for pair := range slices.Chunk(files, 2) {
		write(t, pair[0], pair[1])
	}
	return home
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB) *Settings {
	t.Helper()
	s, err := Load("repo")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mustProfile(t *testing.T, s *Settings, name string) profile.Profile {
	t.Helper()
	p, err := s.Profile(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

const cleanJSON = `{
  "historyLines": 500,
  "envDenyList": ["AWS_*"],
  "keys": {"detach": "ctrl+g"},
  "agentProfiles": {"café-less": 1, "mine": {"command": ["x", "é//y"], "working": "busy\\s", "settleMs": 700}}
}
`

func TestFilesReadAlikeHoweverTheyAreSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness, text string) string {
		text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return text
	}
	forms := map[string]func(string) string{
		"plain":     func(s string) string { return s },
		"BOM, CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16LE":  func(s string) string { return utf16(unicode.LittleEndian, s) },
		"UTF-16BE":  func(s string) string { return utf16(unicode.BigEndian, s) },
	}
	for _, file := range [][2]string{
		{"roost.json", cleanJSON},
		{"roost.json", "/* mine */\n" + strings.Replace(cleanJSON, "700}}", "7.0e2,},}, // why", 1) + "// the end"},
		{"roost.toml", `historyLines = 500
envDenyList = ["AWS_*"]
keys.detach = ["ctrl+g"]
agentProfiles."café-less" = 1
[agentProfiles.mine]
command = ["x", "é//y"]
working = 'busy\s'
settleMs = 700
`},
	} {
		for form, save := range forms {
			world(t, "user/"+file[0], save(file[1]))
			s := load(t)
			p := mustProfile(t, s, "mine")
			got := fmt.Sprint(s.HistoryLines, s.Env.Deny, s.Keys, p.Command, p.Working, p.SettleMs, len(s.Problems))
			if want := `500 [AWS_*] map[detach:[ctrl+g]] [x é//y]busy\s700 1`; got != want {
				t.Errorf("%s, %s: got %s, want %s", file[0], form, got, want)
			}
		}
	}
}

func TestAnEmptyFileSetsNothing(t *testing.T) {
	for _, text := range []string{"", "\n", "// later", "/* {\"notify\": 1} */"} {
		world(t, "user/roost.json", text, "user/roost.toml", "# later")
		if s := load(t); len(s.Problems) > 0 || s.Notify != "auto" {
			t.Errorf("%q: %v, notify %s", text, s.Problems, s.Notify)
		}
	}
}

func TestABadEntryIsNamedAndTheRestApplies(t *testing.T) {
	for entry, want := range map[string]string{
		`"histroyLines": 5`:                   `histroyLines: unknown key; did you mean "historyLines"?`,
		`"Notify": "off"`:                     `Notify: unknown key; did you mean "notify"?`,
		`"historyLines": "5"`:                 `historyLines: must be a whole number, not a string`,
		`"historyLines": 1.5`:                 `historyLines: must be a whole number, not 1.5`,
		`"cleanupDays": -1`:                   `cleanupDays: must be from 0 to 3650, not -1`,
		`"rowDetails": null`:                  `rowDetails: must be true or false, not null`,
		`"autoResume": "on"`:                  `autoResume: must be "interrupted", "crash" or "off", not "on"`,
		`"onNotify": "say hi"`:                `onNotify: must be an array of strings, not a string`,
		`"onNotify": [""]`:                    `onNotify: must start with the program to run`,
		`"onNotify": ["say", 1]`:              `onNotify: every element must be a string`,
		`"envDenyList": ["*_KEY"]`:            `envDenyList: "*_KEY" matches nothing`,
		`"keys": {"detach": 1}`:               `keys.detach: must be a key or an array of keys`,
		`"groupBy": "state"`:                  `groupBy: set twice`,
		`"defaultProfile": "cluade"`:          `defaultProfile: no profile named "cluade"; did you mean "claude"?`,
		`"presets": []`:                       `presets: must be an object, not an array`,
		`"presets": {"off": {}}`:              `presets.off: the name "off" is reserved`,
		`"presets": {"p": {"dir": "../x"}}`:   `presets.p.dir: must be a relative path`,
		`"presets": {"p": {"profile": "zz"}}`: `presets.p.profile: no profile named "zz"`,
		`"\u001b[2J\u202e": 1`:                `\x1b[2J\u202e: unknown key`,

		`"agentProfiles": {"shell": {"command": ["x"]}}`:                 `agentProfiles.shell: the name "shell" is reserved`,
		`"agentProfiles": {"a b": {"command": ["x"]}}`:                   `agentProfiles.a b: a name has`,
		`"agentProfiles": {"a": "x"}`:                                    `agentProfiles.a: must be an object, not a string`,
		`"agentProfiles": {"a": {}}`:                                     `agentProfiles.a: needs a "command"`,
		`"agentProfiles": {"a": {"command": "x -y"}}`:                    `agentProfiles.a.command: must be an array of strings`,
		`"agentProfiles": {"a": {"command": ["x"], "working": "("}}`:     `agentProfiles.a.working: `,
		`"agentProfiles": {"a": {"command": ["x"], "settleMs": 0}}`:      `agentProfiles.a.settleMs: must be from 500 to 60000, not 0`,
		`"agentProfiles": {"a": {"command": ["x"], "lastLines": -1}}`:    `agentProfiles.a.lastLines: must be from 0 to 1000, not -1`,
		`"agentProfiles": {"a": {"command": ["x"], "settleMs": 5}}`:      `agentProfiles.a.settleMs: `,
		`"agentProfiles": {"a": {"command": ["x"], "task": ["-i"]}}`:     `agentProfiles.a.task: must be "argv"`,
		`"agentProfiles": {"a": {"command": ["x"], "mode": "tty"}}`:      `agentProfiles.a.mode: must be "pty"`,
		`"agentProfiles": {"a": {"command": ["x"], "models": ["-x"]}}`:   `agentProfiles.a.models: "-x" is not a model id`,
		`"agentProfiles": {"a": {"command": ["x"], "mcp": {"arg": []}}}`: `agentProfiles.a.mcp: must be "none" or`,
		`"agentProfiles": {"a": {"command": ["x"], "wating": "y"}}`:      `agentProfiles.a.wating: unknown key; did you mean "waiting"?`,
		`"agentProfiles": {"a": {"command": ["x"], "source": "y"}}`:      `agentProfiles.a.source: unknown key`,
		`"agentProfiles": {"a": {"command": ["x"], "notify": "off"}}`:    `agentProfiles.a.notify: belongs at the top level`,
		`"agentProfiles": {"a": {"command": ["x"], "env": {"N": 1}}}`:    `agentProfiles.a.env.N: must be a string`,
		`"agentProfiles": {"a": {"extends": "codx"}}`:                    `agentProfiles.a.extends: no profile named "codx"; did you mean "codex"?`,
		`"agentProfiles": {"a": {"extends": "a"}}`:                       `agentProfiles.a.extends: `,
	} {
		home := world(t, "user/roost.json", `{`+entry+`, "groupBy": "directory"}`)
		s := load(t)
		if want = home + "/user/roost.json: " + want; len(s.Problems) != 1 || !strings.HasPrefix(s.Problems[0].String(), want) {
			t.Errorf("%s:\n got %q\nwant %s", entry, s.Notices(), want)
		}
		if s.GroupBy != "directory" || s.HistoryLines != 10000 || !s.RowDetails || s.DefaultProfile != "" || s.OnNotify != nil {
			t.Errorf("%s: the rest is %+v", entry, s)
		}
	}
}

func TestAFileThatIsNotUnderstoodLaunchesNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"user/roost.json", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"user/roost.json", `{"envDenyList": ["A"]`, "line "},
		{"user/roost.json", `{"envDenyList":`, "line "},
		{"user/roost.json", `[]`, "must be an object"},
		{"user/roost.json", "{\n\"caf\xe9\": 1}", "line 2: not UTF-8"},
		{"user/roost.json", "{}" + strings.Repeat(" ", maxFileSize), "1 MiB"},
		{"user/roost.json", strings.Repeat("[", maxFileSize), "nested"},
		{"user/roost.toml", "a = " + strings.Repeat("[", maxFileSize/2), "nested"},
		{"user/roost.json", `{"envDenyList": "A"}`, "envDenyList: must be an array"},
		{"user/roost.json", `{"envDenyList": ["A", 1]}`, "envDenyList: every element"},
		{"user/roost.json", `{"inheritEnv": "false"}`, "inheritEnv: must be true or false"},
		{"user/roost.toml", "a = 1\nb = \n", "line 2"},
		{"user/roost.json/x", "", "not a regular file"},
		{"repo/.roost/roost.json", "{", "line "},
	} {
		world(t, c[0], c[1])
		_, err := Load("repo")
		wantError(t, err, strings.TrimSuffix(c[0], "/x"), c[2], "\nhint: ")
	}

	world(t, "user/other", "")
	if err := syscall.Mkfifo("user/roost.toml", 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Load("repo")
	wantError(t, err, "not a regular file")

	world(t, "user/other", "")
	if err := os.Symlink("unmounted/roost.json", "user/roost.json"); err != nil {
		t.Fatal(err)
	}
	_, err = Load("repo")
	wantError(t, err, "no such file")
}

func TestNoSlipLosesADenyList(t *testing.T) {
	for _, files := range [][]string{
		{"user/roost.json", `{"envDenylist": ["A"], "env_deny_list": ["B"]}`},
		{"user/roost.json", `{"envDenyList": ["A"], "envDenyList": ["B"]}`},
		{"user/roost.json", `{"envDenyList": ["B"]}`, "user/roost.toml", `envDenyList = ["A"]`},
		{"user/roost.toml", "[agentProfiles.x]\ncommand = ['x']\nenvDenyList = ['A', 'B']"},
		{"user/roost.toml", "[agentProfiles.x.env]\nenvDenyList = ['A', 'B']"},
		{"user/roost.toml", "[presets.x]\nenvDenyList = ['A', 'B']"},
		{"user/roost.toml", "[keys]\nenvDenyList = ['A', 'B']"},
		{"user/roost.toml", "[concierge]\nenvDenyList = ['A', 'B']"},
	} {
		world(t, files...)
		if got := load(t).Env.Deny; !slices.Equal(got, []string{"A", "B"}) {
			t.Errorf("%q: denies %q", files, got)
		}
	}
}

func TestAPiRoostFileWorksUnchanged(t *testing.T) {
	home := world(t, ".pi/agent/roost.json", `{
		"dispatchModel": "a/b", "concierge": {"on": true}, "agentMaxDepth": 2, "taskMerge": "no-ff", "fullscreen": false,
		"inheritEnv": false, "cleanupDays": 0.5,
		"agentProfiles": {"cc": {"command": ["claude"], "resume": null, "submit": "", "protocol": true}},
		"presets": {"deep": {"profile": "pi", "model": "a/b", "thinking": "high", "worktree": false, "agent": "x", "fanout": ["a/b", "c/d"]}}
	}`)
	if s := load(t); len(s.UserFiles) > 0 {
		t.Errorf("read %s though ROOST_HOME is set", s.UserFiles)
	}
	t.Setenv("ROOST_HOME", "")
	s := load(t)
	want := Preset{Profile: "pi", Model: "a/b", Thinking: "high", Worktree: new(false), Source: home + "/.pi/agent/roost.json"}
	if len(s.Problems) > 0 || !reflect.DeepEqual(s.Presets["deep"], want) || s.CleanupDays != 0.5 || s.WorkspaceEnv != "off" || !mustProfile(t, s, "cc").Protocol {
		t.Errorf("got %+v", s)
	}
	write(t, ".config/roost/roost.toml", "")
	if s := load(t); len(s.Presets) > 0 {
		t.Error("roost's own file does not hide pi-roost's")
	}
}

func TestStateDir(t *testing.T) {
	home := world(t)
	for _, c := range [][3]string{
		{"rel", "/x", home + "/rel"},
		{"", "/x", "/x/roost"},
		{"", "relative", home + "/.local/state/roost"},
	} {
		t.Setenv("ROOST_HOME", c[0])
		t.Setenv("XDG_STATE_HOME", c[1])
		if got, err := StateDir(); got != c[2] {
			t.Errorf("%q: got %s, %v", c, got, err)
		}
	}
}

func TestAPresetKeepsItsGoodFieldsAndStaysInside(t *testing.T) {
	world(t, "repo/.roost/roost.json", `{"presets": {"in": {"dir": "api", "model": "-x"}, "out": {"dir": "link"}}}`, "repo/api/f", "")
	if err := os.Symlink("..", "repo/link"); err != nil {
		t.Fatal(err)
	}
	s := load(t)
	if dir, err := s.Presets["in"].DirUnder("repo"); dir != "repo/api" || s.Presets["in"].Model != "" {
		t.Errorf("got %s, %v, %+v", dir, err, s.Presets["in"])
	}
	_, err := s.Presets["out"].DirUnder("repo")
	wantError(t, err, "leads out")
	_, err = s.Preset("oot")
	wantError(t, err, `did you mean "out"`, "in, out")
}

func TestAFileOfMistakesListsOnlyTheFirst(t *testing.T) {
	var entries []string
	for i := range 5000 {
		entries = append(entries, fmt.Sprintf(`"p%d": {"extends": "q%[1]d"}`, i))
	}
	world(t, "user/roost.json", `{"agentProfiles": {`+strings.Join(entries, ",")+`}}`)
	if problems := load(t).Problems; len(problems) != maxProblems+1 || !strings.Contains(problems[maxProblems].Cause, "too many") {
		t.Errorf("got %d problems", len(problems))
	}
}

// Any value under any key either applies or is named, and never upsets its neighbours.
func TestAnyValueUnderAnyKeyIsSurvived(t *testing.T) {
	world(t)
	var keys []string
	for _, fields := range []map[string]field{fieldsOf(&Settings{}), fieldsOf(&profile.Profile{}), fieldsOf(&Preset{})} {
		for key := range fields {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	key := rapid.SampledFrom(append(keys, profilesKey, "a", ""))
	var value *rapid.Generator[string]
	inner := rapid.Deferred(func() *rapid.Generator[string] { return value })
	value = rapid.OneOf(
		rapid.SampledFrom([]string{`null`, `true`, `0`, `-1`, `1e999`, `""`, `"a"`, `"{task}"`, `"\u0000"`, `[]`, `{}`}),
		rapid.Map(inner, func(v string) string { return "[" + v + "]" }),
		rapid.Custom(func(t *rapid.T) string { return fmt.Sprintf("{%q: %s}", key.Draw(t, "key"), inner.Draw(t, "value")) }),
	)
	rapid.Check(t, func(rt *rapid.T) {
		k, v := key.Draw(rt, "key"), value.Draw(rt, "value")
		write(t, "user/roost.json", fmt.Sprintf(
			`{%[1]q: %[2]s, "presets": {"p": {%[1]q: %[2]s}}, "agentProfiles": {"a": {"extends": "claude", %[1]q: %[2]s}, "good": {"command": ["x"]}}}`, k, v))
		s, err := Load("repo")
		if err != nil {
			rt.Fatal(err)
		}
		if _, err := s.Profile("good"); err != nil {
			rt.Fatal(err)
		}
		p, err := s.Profile("a")
		if err != nil && !strings.Contains(strings.Join(s.Notices(), "\n"), "agentProfiles.a") {
			rt.Fatalf("left out in silence: %v", err)
		}
		if err := p.Check(); err != nil {
			rt.Fatalf("a bad profile was kept: %v", err)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	world(b, "user/roost.json", `{"envDenyList": ["AWS_*"], "agentProfiles": {"mine": {"extends": "codex", "waiting": "\\(y/n\\)"}}}`)
	for b.Loop() {
		if _, err := load(b).Profile("claude"); err != nil {
			b.Fatal(err)
		}
	}
}

func TestANamedDirectoryHidesTheOthers(t *testing.T) {
	world(t, "user/roost.json", `{"historyLines": 1}`, "named/roost.json", `{"historyLines": 2}`, "alias/roost.json", `{"historyLines": 3}`,
		".config/roost/roost.json", `{"historyLines": 4}`, ".pi/agent/roost.json", `{"historyLines": 5}`)
	t.Setenv("ROOST_CONFIG_DIR", "named")
	for _, step := range []struct {
		variable, dir string
		want          int
	}{
		{"PI_ROOST_CONFIG_DIR", "alias", 1},
		{"ROOST_HOME", "", 2},
		{"ROOST_CONFIG_DIR", "absent", Defaults().HistoryLines},
		{"ROOST_CONFIG_DIR", "", 3},
		{"PI_ROOST_CONFIG_DIR", "", 4},
	} {
		t.Setenv(step.variable, step.dir)
		if got := load(t).HistoryLines; got != step.want {
			t.Errorf("with %s=%s the setting is %d, want %d", step.variable, step.dir, got, step.want)
		}
	}
}

func TestABuiltInProfileIsDecodedOnce(t *testing.T) {
	s := Defaults()
	if allocations := testing.AllocsPerRun(3, func() { _, _ = s.Profile("claude") }); allocations > 0 {
		t.Errorf("asking again, as the list does at every frame, allocates %v times", allocations)
	}
}
