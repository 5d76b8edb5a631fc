package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/session/agent"
	"roost/session/board"
	"roost/session/host"
	"roost/session/store"
	"roost/signals"
)

// A protocolClient is the agent's end of the agent protocol.
type protocolClient struct {
	net.Conn
	id, token string
	lines     *bufio.Reader
	events    []protocolLine
}

type protocolLine struct {
	OK                            bool
	Code, Event, Text, Kind, Mode string
	Seq                           int
	Result                        struct {
		Tasks         []board.Task
		Peers, Jobs   []struct{ Name, State string }
		ID            string
		PID, LiveJobs int
		Outcome       string
		Fired         bool
	}
}

func dialProtocol(getenv func(string) string) *protocolClient {
	conn, err := net.Dial("unix", getenv("ROOST_SOCKET"))
	if err != nil {
		panic(err)
	}
	c := &protocolClient{Conn: conn, id: getenv("ROOST_JOB_ID"), token: getenv("ROOST_JOB_TOKEN"), lines: bufio.NewReader(conn)}
	c.call("hello", `{"protocol": 2, "capabilities": ["agent-items", "steer"]}`)
	return c
}

func (c *protocolClient) read() (line protocolLine) {
	_ = c.SetDeadline(time.Now().Add(patience))
	data, err := c.lines.ReadBytes('\n')
	if err != nil || json.Unmarshal(data, &line) != nil {
		panic(fmt.Sprint(err, string(data)))
	}
	return line
}

func (c *protocolClient) call(op, format string, args ...any) protocolLine {
	fmt.Fprintf(c, `{"id": 1, "op": %q, "args": %s}`+"\n", op, fmt.Sprintf(format, args...))
	for {
		line := c.read()
		if line.Event == "" {
			return line
		}
		c.events = append(c.events, line)
	}
}

func (c *protocolClient) report(fields string) {
	if line := c.call("report", `{"id": %q, "token": %q, "report": {"agentItems": true, %s}}`, c.id, c.token, fields); !line.OK {
		panic(line.Code)
	}
}

func (c *protocolClient) delivery() (line protocolLine) {
	if len(c.events) == 0 {
		return c.read()
	}
	line, c.events = c.events[0], c.events[1:]
	return line
}

const puppetSettings = `{"agentProfiles": {"puppet": {"protocol": true, "task": "type", "settleMs": 60000,
	"command": ["sh", "-c", "env >$ROOST_SESSION.tmp; mv $ROOST_SESSION.tmp $ROOST_SESSION.env; sleep 600"]}}}`

// puppet lets the test speak for a session of that profile.
func (w *world) puppet(id string) *protocolClient {
	if !eventually(func() bool { return w.read(id+".env") != "" }) {
		w.t.Fatal("the agent never started")
	}
	c := dialProtocol(func(name string) string { return agent.Getenv(strings.Split(w.read(id+".env"), "\n"), name) })
	w.t.Cleanup(func() { c.Close() })
	return c
}

const idle = `"state": "done", "status": "idle"`

func TestProtocolReportsAndReplies(t *testing.T) {
	w := newWorld(t, puppetSettings)
	id := w.roost("run", "--profile", "puppet", "first")
	w.fails("not connected", "send", id, "/compact")
	c := w.puppet(id)
	c.report(`"state": "blocked", "status": "waiting", "question": "Red\u001b[2J?", "choices": ["Red", 7, "Blue"], "summary": 5`)
	if d := c.delivery(); d.Seq != 1 || d.Text != "first" {
		t.Errorf("got %+v", d)
	}
	c.report(`"state": "blocked", "status": "waiting", "question": "Red\u001b[2J?", "choices": ["Red", 7, "Blue"], "model": "m", "usage": {"cost": 2}`)
	if row := w.row(id); row.State != signals.NeedsInput || row.Question != "Red?" || len(row.Choices) != 2 || row.Model != "m" || row.Cost != 2 {
		t.Errorf("the row is %+v", row)
	}
	w.roost("answer", id, "2")
	w.fails("no menu", "answer", id, "1")
	c.report(`"state": "working", "status": "busy"`)
	if out := w.roost("send", id, "third"); out != "submitted" {
		t.Errorf("send printed %q", out)
	}
	if second, third := c.delivery(), c.delivery(); second.Text != "Blue" || third.Seq != 3 || third.Mode != "steer" {
		t.Errorf("got %+v and %+v", second, third)
	}
	c.call("ack", `{"id": %q, "token": %q, "seq": 2}`, c.id, c.token)

	// What was not acknowledged comes again under its number, and the token still holds.
	w.kill(w.row(id).HostPID)
	w.roost("send", id, "fourth")
	c = w.puppet(id)
	c.report(idle)
	if third, fourth := c.delivery(), c.delivery(); third.Seq != 3 || fourth.Seq != 4 || fourth.Text != "fourth" {
		t.Errorf("got %+v and %+v", third, fourth)
	}
	w.roost("send", id, "/stop")
	w.awaitState(id, signals.Stopped)
}

func TestAnAgentsSocketSpeaksOnlyForIt(t *testing.T) {
	w := newWorld(t, puppetSettings)
	c, other := w.puppet(w.roost("run", "-p", "puppet")), w.puppet(w.roost("run", "-p", "puppet"))
	report := `{"id": %q, "token": %q, "report": {"state": "failed", "status": "idle"}}`
	for _, r := range [][3]string{
		{"dispatch", `{"command": ["touch", "x"]}`, "unsupported"},
		{"stop", `{}`, "unsupported"},
		{"keys", `{}`, "bad_request"},
		{"peers", `{}`, "unauthorized"},
		{"hello", `{"protocol": 0}`, "bad_request"},
		{"report", fmt.Sprintf(report, other.id, other.token), "not_found"},
		{"report", fmt.Sprintf(report, c.id, other.token), "unauthorized"},
		{"report", fmt.Sprintf(`{"id": %q, "token": %q, "report": {"state": "done"}}`, c.id, c.token), "bad_request"},
		{"report", fmt.Sprintf(report, c.id, c.token), ""},
		{"send", fmt.Sprintf(`{"to": %q, "message": "hello"}`, other.id), "not_found"},
		{"task", `{"action": "assign", "id": 1}`, "unsupported"},
		{"task", `{"action": "add", "title": "for the project"}`, ""},
		{"task", `{"action": "claim", "id": "1"}`, ""},
		{"task", `{"action": "claim", "id": 2}`, "not_found"},
	} {
		if got := c.call(r[0], "%s", r[1]); got.Code != r[2] {
			t.Errorf("%s %s gave %q, want %q", r[0], r[1], got.Code, r[2])
		}
	}
	if w.row(other.id).State == signals.Failed {
		t.Error("it spoke for another")
	}
}

func TestAnAgentsSocketTellsOnlyOfItsGroup(t *testing.T) {
	w := newWorld(t, puppetSettings)
	a, b := w.puppet(w.roost("run", "-p", "puppet", "-g", "g", "-n", "a")), w.puppet(w.roost("run", "-p", "puppet", "-g", "g", "-n", "b"))
	stranger := w.roost("run", "-p", "puppet", "-n", "stranger")
	a.report(idle)
	w.roost("stop", "b")
	a = w.puppet(a.id) // these need no report
	if jobs := a.call("list", `{"all": true}`).Result.Jobs; fmt.Sprint(jobs) != "[{a done} {b stopped}]" {
		t.Errorf("it lists %v", jobs)
	}
	for query, want := range map[string]string{"b": b.id, a.id[:7]: a.id, "stranger": "not_found", stranger: "not_found", "": "bad_request"} {
		if got := a.call("resolve", `{"query": %q}`, query); got.Code+got.Result.ID != want {
			t.Errorf("%q resolves to %+v", query, got)
		}
	}
	if status := a.call("status", `{}`).Result; status.LiveJobs != 1 || status.PID != w.row("a").HostPID || a.call("ping", `{}`).Result.PID != status.PID {
		t.Errorf("its status is %+v", status)
	}
}

func TestProtocolFiguresAddUp(t *testing.T) {
	w := newWorld(t, puppetSettings)
	c := w.puppet(w.roost("run", "-p", "puppet"))
	c.report(idle + `, "model": "small", "usage": {"input": 10, "cost": 1}, "prLinks": ["https://x.test/1", "javascript:x", 5]`)
	c.report(idle + `, "model": "large", "usage": {"input": 40, "cost": 3}, "prLinks": ["https://x.test/2", "https://x.test/1"]`)
	c.report(idle)
	row := w.row(c.id)
	if got := fmt.Sprint(row.ByModel, row.PRLinks); got != "[{small {{10 0} $1.00}} {large {{30 0} $2.00}}] [https://x.test/1 https://x.test/2]" {
		t.Errorf("the row has %s", got)
	}
}

func TestAProtocolAgentSwitchesItsOwnModel(t *testing.T) {
	w := newWorld(t, puppetSettings)
	c := w.puppet(w.roost("run", "-p", "puppet"))
	c.report(idle + `, "thinking": "low"`)
	w.fails("takes no model", "model", c.id, "large")
	c.call("hello", `{"protocol": 1, "capabilities": ["model-switch"]}`)
	c.report(idle)
	before := w.row(c.id)
	w.roost("model", c.id, "large", "--thinking", "high")
	if model, thinking := c.delivery(), c.delivery(); before.Thinking != "low" || model.Text != "/model large" || thinking.Text != "/thinking high" {
		t.Errorf("at %q it got %+v and %+v", before.Thinking, model, thinking)
	}
	c.report(idle + `, "thinking": "high"`)
	if row := w.row(c.id); row.Model != "large" || row.Thinking != "high" || row.PID != before.PID {
		t.Errorf("the row is %+v", row)
	}
}

func TestAProtocolAgentThatCrashesInATurnGoesOn(t *testing.T) {
	w := newWorld(t, puppetSettings)
	c := w.puppet(w.roost("run", "-p", "puppet", "first"))
	c.report(`"state": "working", "status": "busy"`)
	check(t, os.Remove(w.path(c.id+".env")))
	w.kill(w.row(c.id).PID)
	c = w.puppet(c.id)
	c.report(idle)
	if first, second := c.delivery(), c.delivery(); first.Text != "first" || second.Text != host.ContinueText {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestACommandForAnEndedAgentActsNowOrNever(t *testing.T) {
	w := newWorld(t, puppetSettings)
	id := w.puppet(w.roost("run", "-p", "puppet")).id
	w.roost("stop", id)
	if w.roost("send", id, "/stop"); w.row(id).Stint != 1 {
		t.Errorf("/stop started it: %+v", w.row(id))
	}
	resumeFor := func(text string) *exec.Cmd {
		check(t, os.Remove(w.path(id+".env")))
		send := w.command("send", id, text)
		check(t, send.Start())
		return send
	}
	send := resumeFor("/never")
	w.puppet(id)
	w.roost("stop", id)
	if err := send.Wait(); err == nil || w.row(id).Queued != 0 {
		t.Errorf("with no connection it gave %v, and the row is %+v", err, w.row(id))
	}
	send = resumeFor("/compact")
	c := w.puppet(id)
	c.report(idle)
	if d := c.delivery(); d.Text != "/compact" || send.Wait() != nil {
		t.Errorf("got %+v", d)
	}
}

func TestProtocolPeers(t *testing.T) {
	w := newWorld(t, puppetSettings)
	a, b := w.puppet(w.roost("run", "-p", "puppet", "-g", "g", "-n", "a")), w.puppet(w.roost("run", "-p", "puppet", "-g", "g", "-n", "b"))
	a.report(idle)
	b.report(`"state": "working", "status": "busy"`)
	if peers := a.call("peers", `{}`).Result.Peers; fmt.Sprint(peers) != "[{b working}]" {
		t.Errorf("its peers are %v", peers)
	}
	b.call("task", `{"action": "add", "title": "x"}`)
	b.call("task", `{"action": "claim", "id": 1}`)
	if watch := a.call("watch", `{"id": %q, "when": "ended"}`, b.id); !watch.OK || watch.Result.Fired {
		t.Errorf("got %+v", watch)
	}
	var got []string
	for i := range 32 {
		line := a.call("send", `{"to": "b", "message": "number %d"}`, i)
		if got = append(got, line.Code+line.Result.Outcome); i == 20 {
			b.call("ack", `{"id": %q, "token": %q, "seq": 99}`, b.id, b.token) // clears no peer item
			for seq := range 10 {
				b.call("ack", `{"id": %q, "token": %q, "seq": %d, "exact": true}`, b.id, b.token, seq+1)
			}
			if queued := w.row("b").Queued; queued != 10 {
				t.Errorf("%d are queued", queued)
			}
		}
	}
	if got := fmt.Sprint(slices.Compact(got)); got != "[delivered full delivered rate_limited]" {
		t.Errorf("the outcomes were %s", got)
	}
	w.kill(w.row("a").HostPID)
	w.roost("resume", "a")
	a = w.puppet(a.id)
	a.report(idle)
	b.report(`"state": "failed", "status": "idle"`)
	if notice := a.delivery(); notice.Kind != "notice" || !strings.Contains(notice.Text, "b is now failed") {
		t.Errorf("got %+v", notice)
	}
	if task := w.tasks()[0]; task.State != board.Open {
		t.Errorf("a failure left %+v", task)
	}
}

func TestTheExampleAgentTakesEachReplyOnce(t *testing.T) {
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Skip("needs python3")
	}
	script, err := filepath.Abs("../docs/example_agent.py")
	check(t, err)
	w := newWorld(t, fmt.Sprintf(`{"autoResume": "off", "agentProfiles": {"example": {"command": [%q, %q], "protocol": true, "task": "type"}}}`, python, script))
	id, want := w.roost("run", "--profile", "example", "reply 0"), []string{"reply 0"}
	for round := range 8 {
		row := w.awaitRow(id, func(r store.Row) bool { return r.Reason == signals.ReasonReport })
		// While it is held, replies are handed over and not acknowledged. It is killed as it catches up.
		check(t, syscall.Kill(row.PID, syscall.SIGSTOP))
		for range 5 {
			want = append(want, fmt.Sprint("reply ", len(want)))
			w.roost("send", id, want[len(want)-1])
		}
		check(t, syscall.Kill(row.PID, syscall.SIGCONT))
		time.Sleep(time.Duration(round/2) * 2 * time.Millisecond)
		w.kill([]int{row.PID, row.HostPID}[round%2])
		w.awaitRow(id, func(r store.Row) bool { return !r.Alive })
		w.roost("resume", id)
	}
	if state := w.roost("wait", id, "--for", "done"); state != "done" {
		t.Errorf("it is %s", state)
	}
	w.awaitRow(id, func(r store.Row) bool { return r.Queued == 0 })
	var kept struct{ Notes []string }
	check(t, store.ReadJSON(filepath.Join(w.home, "sessions", id, "job", "agent.json"), &kept))
	if !slices.Equal(kept.Notes, want) {
		t.Errorf("it took %q", kept.Notes)
	}
}
