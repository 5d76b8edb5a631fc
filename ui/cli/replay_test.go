package cli

import (
	"os"
	"strings"
	"testing"
)

func TestReplayPrintsEachChange(t *testing.T) {
	t.Setenv("ROOST_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	recording := `{"version": 2, "width": 40, "height": 5}` + "\n" + `[1.25, "o", "Go on?\r\n❯ 1. Yes\r\n  2. No"]` + "\n"
	for name, text := range map[string]string{"a.cast": recording, "cut.cast": recording + `[2, "o`} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{
		"a.cast":                    "    1.25  needs-input  dialog        Go on? [Yes | No]\n",
		"a.cast --json":             `{"t":1.25,"state":"needs-input","reason":"dialog","evidence":"❯ 1. Yes","question":"Go on?","choices":["Yes","No"]}`,
		"cut.cast":                  "cut.cast: line 3: not an event",
		"none.cast":                 "none.cast: no such file",
		"a.cast --profile nonesuch": `"nonesuch"`,
	} {
		var out strings.Builder
		cmd := replayCommand()
		cmd.SetArgs(strings.Fields(args))
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		if err := cmd.Execute(); !strings.Contains(out.String(), want) {
			t.Errorf("replay %s: got %q, %v; want %q", args, out.String(), err, want)
		}
	}
}
