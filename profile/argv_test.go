package profile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func fromJSON(t *testing.T, text string) Profile {
	t.Helper()
	var p Profile
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

func TestStartArgv(t *testing.T) {
	task := Values{Task: "T"}
	all := Values{Task: "T", Model: "M", Thinking: "high", Cwd: "/w", Session: "s1", UUID: "u"}
	long := Values{Task: strings.Repeat("x", maxTaskArg+1)}
	for _, c := range []struct {
		profile string
		values  Values
		want    string // elements joined by |
		typed   bool
	}{
		{`{"command":["x"],"model":["-m","{model}"]}`, task, "x|T", false},
		{`{"command":["x"],"model":["--always"]}`, task, "x|T", false},
		{`{"command":["x"],"args":["-v"],"model":["-m","{model}"],"thinking":["--e={thinking}"]}`, all, "x|-v|-m|M|--e=high|T", false},
		{`{"command":["x","--model","{model}"]}`, task, "x|T", false},
		{`{"command":["x","-v","--model={model}"]}`, task, "x|-v|T", false},
		{`{"command":["x","--a=b","{model}","run","{thinking}"]}`, task, "x|--a=b|run|T", false},
		{`{"command":["x","-v","-m","{model}","{thinking}"]}`, task, "x|-v|T", false},
		{`{"command":["x","-m","{model}"],"model":["--model","{model}"]}`, all, "x|-m|M|T", false},
		{`{"command":["x","-p","{task}","-v"]}`, Values{}, "x|-p|-v", false},
		{`{"command":["x","{task}","-v"],"task":"type"}`, task, "x|T|-v", false},
		{`{"command":["x","--p={task}","{other}"]}`, task, "x|--p={task}|{other}|T", false},
		{`{"command":["x","{cwd}/{session}-{uuid}","--c={configPath}"]}`, all, "x|/w/s1-u|T", false},
		{`{"command":["x","{cwd}"]}`, Values{Cwd: "/{model}", Model: "M", Task: "{cwd}"}, "x|/{model}|{cwd}", false},
		{`{"command":["x"],"task":["-i","{task}"]}`, task, "x|-i|T", false},
		{`{"command":["x"],"task":["-i","{task}"]}`, Values{}, "x", false},
		{`{"command":["x"],"task":"type"}`, task, "x", true},
		{`{"command":["x"],"task":"type"}`, Values{}, "x", false},
		{`{"command":["x"],"task":"none"}`, task, "x", false},
		{`{"command":["x"],"mode":"acp"}`, task, "x", true},
		{`{"command":["x"]}`, Values{Task: "--yolo"}, "x", true},
		{`{"command":["x"],"task":["--","{task}"]}`, Values{Task: "--yolo"}, "x|--|--yolo", false},
		{`{"command":["env","--","x"]}`, Values{Task: "--yolo"}, "env|--|x", true},
		{`{"command":["x","-p","{task}"]}`, Values{Task: "--yolo"}, "x|-p| --yolo", false},
		{`{"command":["x"],"task":["-i","{task}"]}`, long, "x", true},
		{`{"command":["x"]}`, Values{Task: "a\x00b"}, "x", true},
	} {
		argv, typed := fromJSON(t, c.profile).StartArgv(c.values)
		if got := strings.Join(argv, "|"); got != c.want || typed != c.typed {
			t.Errorf("%s with task %.20q: got %.80q, typed %v; want %q, %v", c.profile, c.values.Task, got, typed, c.want, c.typed)
		}
	}
}

func TestTaskArrivesOnceAndNeverAsAFlag(t *testing.T) {
	element := rapid.SampledFrom([]string{"-a", "--", "word", "{model}", "--t={thinking}", "{uuid}"})
	rapid.Check(t, func(t *rapid.T) {
		p := Profile{
			Command: append([]string{"x"}, rapid.SliceOfN(element, 0, 5).Draw(t, "command")...),
			Args:    rapid.SampledFrom([][]string{nil, {"{task}"}, {"-p", "{task}"}}).Draw(t, "args"),
			Model:   []string{"-m", "{model}"},
			Task:    rapid.SampledFrom([]Task{{}, {How: TaskType}, {Args: []string{"-i", "{task}"}}, {Args: []string{"--", "{task}"}}}).Draw(t, "how"),
		}
		v := Values{
			Task:  rapid.SampledFrom([]string{"", "-", "--", "{model} "}).Draw(t, "start") + "TASK" + rapid.String().Draw(t, "rest"),
			Model: rapid.SampledFrom([]string{"", "M"}).Draw(t, "model"),
		}
		argv, typed := p.StartArgv(v)
		times := 0
		for i, arg := range argv {
			if strings.HasSuffix(arg, v.Task) {
				times++
				if arg[0] == '-' && argv[i-1] != "--" {
					t.Fatalf("the task is a flag in %q", argv)
				}
			}
		}
		if typed && times != 0 || !typed && times != 1 {
			t.Fatalf("typed is %v with argv %q", typed, argv)
		}
		if again := p.ResumeArgv(v); strings.Contains(strings.Join(again, " "), "TASK") {
			t.Fatalf("a resume repeats the task: %q", again)
		}
	})
}

func TestResumeArgv(t *testing.T) {
	v := Values{Task: "T", Model: "M", UUID: "u"}
	for text, want := range map[string]string{
		`{"command":["x"],"model":["-m","{model}"]}`:                                                     "x -m M",
		`{"command":["x"],"model":["-m","{model}"],"resume":["x","-r","{uuid}","{task}"]}`:               "x -r u",
		`{"command":["x"],"args":["-v"],"resume":["x","-r","{uuid}","-m","{model}","--e","{thinking}"]}`: "x -r u -m M -v",
	} {
		if got := strings.Join(fromJSON(t, text).ResumeArgv(v), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatAProfileTakes(t *testing.T) {
	for text, want := range map[string][3]bool{
		`{"command":["x"]}`:                                           {true, false, false},
		`{"command":["x","--m={model}"],"task":"none"}`:               {false, true, false},
		`{"command":["x","{task}"],"task":"none","thinking":["-t"]}`:  {true, false, true},
		`{"command":["x"],"env":{"M":"{model}","T":"at {thinking}"}}`: {true, true, true},
	} {
		p := fromJSON(t, text)
		if got := [3]bool{p.TakesTask(), p.TakesModel(), p.TakesThinking()}; got != want {
			t.Errorf("%s takes task, model, thinking: %v, want %v", text, got, want)
		}
	}
}

func TestSubmitAndInterruptKeys(t *testing.T) {
	for text, want := range map[string][]string{
		`{}`:                              {"\r", "\x03"},
		`{"submit":"","interrupt":"esc"}`: {"", "\x1b"},
		`{"submit":"ctrl-j","interrupt":["esc","Esc"]}`: {"\n", "\x1b", "\x1b"},
		`{"submit":"\u001b\r","interrupt":"/stop\r"}`:   {"\x1b\r", "/stop\r"},
	} {
		p := fromJSON(t, text)
		if got := append([]string{p.SubmitKeys()}, p.InterruptKeys()...); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestProfileRoundTripsThroughJSON(t *testing.T) {
	for _, text := range []string{
		`{"name":"a","source":"/f","command":["x"],"task":["-i","{task}"],"submit":"","interrupt":"esc","mcp":"none",
		  "models":["a",{"id":"b","description":"big"}],"working":"busy","settleMs":600,"env":{"A":"b"},"untested":true}`,
		`{"task":"type","mode":"acp","mcp":{"args":["--c","{configPath}"],"file":{"path":"m.json","content":"{}"},"isolationArgs":["-s"]}}`,
	} {
		p := fromJSON(t, text)
		stored, err := json.Marshal(p)
		if err != nil {
			t.Fatal(err)
		}
		if back := fromJSON(t, string(stored)); !reflect.DeepEqual(back, p) {
			t.Errorf("got %+v, want %+v", back, p)
		}
	}
}

func TestInstalledLooksOnTheGivenPath(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, mode := range map[string]os.FileMode{"agent": 0o700, "plain": 0o600} {
		if err := os.WriteFile(name, nil, mode); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		program, path string
		want          bool
	}{
		{"agent", "/nowhere:" + dir, true},
		{"agent", ".:", false},
		{"plain", dir, false},
		{filepath.Base(dir), filepath.Dir(dir), false},
		{filepath.Join(dir, "agent"), "", true},
		{"{roost}", "", true},
	} {
		if got := (Profile{Command: []string{c.program}}).Installed(c.path); got != c.want {
			t.Errorf("%s on %q: got %v", c.program, c.path, got)
		}
	}
}

func TestModelIDs(t *testing.T) {
	for _, id := range []string{"haiku", "opus[1m]", "openai/gpt-5.1", "qwen3:8b", "claude-opus@20250101"} {
		if err := CheckModel(id); err != nil {
			t.Error(err)
		}
	}
	for _, id := range []string{"--yolo", "a b", "a;b", "$(x)", "`x`", "a\nb", "a\x1b", "a|b", "{task}", "a\u202e", strings.Repeat("a", 201)} {
		if CheckModel(id) == nil || CheckThinking(id) == nil {
			t.Errorf("%q passed", id)
		}
	}
}
