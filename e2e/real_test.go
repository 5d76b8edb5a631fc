package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// realWorld returns a world in a new repository, where the real agent CLIs talk to a scripted model.
// Only the agents' sandbox has them, so that no test ever runs one with the user's own login.
func realWorld(t *testing.T) *world {
	if os.Getenv("MODEL_URL") == "" || os.Getenv("MODEL_LOG") == "" {
		t.Skip("needs the real agent CLIs and a scripted model: run it in ../shared/agents/sandbox, as .ci/run does")
	}
	w := newSerialWorld(t, "")
	w.env = append(os.Environ(), "ROOST_HOME="+w.home, "PATH="+binDir+":"+os.Getenv("PATH"))
	out, err := exec.Command("sh", "-c", `cd "$0" && git init -q -b main && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m start`, w.dir).CombinedOutput()
	if err != nil {
		t.Fatalf("git: %v\n%s", err, out)
	}
	return w
}

// A modelRequest is a line of the scripted model's log.
type modelRequest struct {
	Event, Model, Text string
	AfterTool          bool `json:"after_tool"`
	Side               bool // the CLI's own, such as for a title
}

// modelTurns returns the requests that began a turn with text in the user's message.
func modelTurns(t *testing.T, text string) (turns []modelRequest) {
	data, err := os.ReadFile(os.Getenv("MODEL_LOG"))
	check(t, err)
	for line := range strings.Lines(string(data)) {
		var r modelRequest
		if json.Unmarshal([]byte(line), &r) == nil && r.Event == "request" && !r.Side && !r.AfterTool && strings.Contains(r.Text, text) {
			turns = append(turns, r)
		}
	}
	return turns
}
