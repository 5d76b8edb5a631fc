package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

func init() {
	agents["peer"] = func(args []string) {
		dialects := map[string]func(*peer){"claude": claudePeer, "codex": codexPeer, "acp": acpPeer}
		log, _ := os.OpenFile("peer.log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprintln(log, "started", args, "key="+os.Getenv("ANTHROPIC_API_KEY"))
		p := &peer{in: bufio.NewReader(os.Stdin), log: log, args: args, model: "small"}
		dialects[args[0]](p)
	}
}

// A peer is a scripted agent. It logs what it reads, and a word in a prompt picks what it does.
type peer struct {
	in    *bufio.Reader
	log   *os.File
	args  []string
	model string
	deaf  bool // it reads no more

	// Its protocol's ways to do each thing.
	say     func(text string)
	approve func(command string) (answer string)
	unknown func()
}

// A heard is a message to a peer, in any protocol.
type heard struct {
	line         string
	ID           json.RawMessage
	RequestID    string `json:"request_id"`
	Type, Method string
	Message      struct{ Content string }
	Request      struct{ Subtype, Model string }
	Params       struct {
		Model, Value  string
		Input, Prompt []struct{ Text string }
	}
}

func (p *peer) next() (m heard) {
	if p.deaf {
		time.Sleep(time.Hour)
	}
	line, err := p.in.ReadString('\n')
	if err != nil {
		os.Exit(0)
	}
	fmt.Fprint(p.log, line)
	_ = json.Unmarshal([]byte(line), &m)
	m.line = line
	return m
}

// send writes a line, with each string argument as JSON.
func (*peer) send(format string, args ...any) {
	for i := range args {
		args[i], _ = json.Marshal(args[i])
	}
	fmt.Printf(format+"\n", args...)
}

func isInterrupt(line string) bool {
	return strings.Contains(line, `interrupt"`) || strings.Contains(line, "session/cancel")
}

// turn plays a turn, and reports whether it was interrupted.
func (p *peer) turn(text string) bool {
	switch word, _, _ := strings.Cut(text, " "); word {
	case "TOOL":
		answer := p.approve("touch \x1b]0;hidden\a made")
		p.say("decided")
		return isInterrupt(answer)
	case "WAIT":
		p.say("waiting\n")
		return isInterrupt(p.next().line)
	case "HANG":
		p.say("hanging\n")
		time.Sleep(time.Hour)
	case "SEND": // the lines that follow it
		fmt.Println(text[len(word)+1:])
	case "DEAF":
		p.deaf = true
	case "DIE":
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(3)
	case "NOISE":
		fmt.Fprint(os.Stderr, strings.Repeat("a log line\n", 100_000))
		fmt.Print("not JSON\n\n[1]\n{\"type\":7,\"method\":\"new/thing\"}\n")
		p.send(`{"type":"new","method":"new/thing","params":{"blob":%s}}`, strings.Repeat("x", 12<<20))
		p.unknown()
		for range 3000 {
			p.say(".")
		}
		p.say("\n\x1b[2J\x1b]0;title\a\u202esurvived")
	default:
		p.say("heard by " + p.model + ": ")
		p.say(text)
	}
	return false
}

func (p *peer) loggedOut() bool { return slices.Contains(p.args, "logged-out") }

func claudePeer(p *peer) {
	p.say = func(text string) {
		p.send(`{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":%s}}}`, text)
	}
	p.unknown = func() { p.send(`{"type":"control_request","request_id":"u","request":{"subtype":"new"}}`); p.next() }
	p.approve = func(command string) string {
		p.send(`{"type":"control_request","request_id":"q","request":{"subtype":"can_use_tool","tool_name":"Bash","tool_use_id":"t","input":{"command":%s},`+
			`"permission_suggestions":[{"type":"addRules","rules":[],"destination":"localSettings"},{"type":"setMode","mode":"acceptEdits"}]}}`, command)
		return p.next().line
	}
	for turns := 1; ; {
		m := p.next()
		switch {
		case m.Request.Model == "wrong":
			p.send(`{"type":"control_response","response":{"subtype":"error","request_id":%s,"error":"no such model"}}`, m.RequestID)
		case m.Type == "control_request":
			if m.Request.Model != "" {
				p.model = m.Request.Model
			}
			p.send(`{"type":"control_response","response":{"subtype":"success","request_id":%s,"response":{"models":[{"value":"large"}]}}}`, m.RequestID)
		case p.loggedOut():
			p.send(`{"type":"assistant","error":"authentication_failed"}` + "\n" + `{"type":"result","is_error":true}`)
		case m.Type == "user":
			p.send(`{"type":"system","subtype":"init","session_id":"talk-1","model":%s,"permissionMode":"careful"}`, p.model)
			if m.Message.Content == "ASK" {
				p.send(`{"type":"control_request","request_id":"q","request":{"subtype":"can_use_tool","tool_name":"AskUserQuestion","input":{"questions":` +
					`[{"question":"Colour?","options":[{"label":"Red"},{"label":"Blue"}]},{"question":"Name?"}]}}}`)
				p.next()
			}
			p.send(`{"type":"result","is_error":%s,"modelUsage":{"small":{"inputTokens":%s,"costUSD":%s}}}`, p.turn(m.Message.Content), 100*turns, turns)
			turns++
		}
	}
}

func codexPeer(p *peer) {
	p.say = func(text string) {
		p.send(`{"method":"item/agentMessage/delta","params":{"threadId":"talk-1","delta":%s}}`, text)
	}
	p.unknown = func() { p.send(`{"id":"u","method":"new/request"}`); p.next() }
	p.approve = func(command string) string {
		p.send(`{"id":0,"method":"item/commandExecution/requestApproval","params":{"threadId":"talk-1","itemId":"t","command":%s}}`, command)
		return p.next().line
	}
	for turns, refusals := 1, 0; ; {
		switch m := p.next(); m.Method {
		case "initialize":
			p.send(`{"id":%s,"result":{}}`, m.ID)
		case "config/read":
			p.send(`{"id":%s,"result":{"config":{"model":"small"}}}`, m.ID)
		case "account/read":
			p.send(`{"id":%s,"result":{"requiresOpenaiAuth":%s}}`, m.ID, p.loggedOut())
		case "model/list":
			p.send(`{"id":%s,"result":{"data":[{"model":"large"}]}}`, m.ID)
		case "thread/start", "thread/resume":
			p.send(`{"id":%s,"result":{"thread":{"id":"talk-1"},"model":"small","approvalPolicy":"careful"}}`, m.ID)
		case "turn/start":
			if slices.Contains(p.args, "overloaded") && refusals < 2 {
				refusals++
				p.send(`{"id":%s,"error":{"code":-32001,"message":"overloaded"}}`, m.ID)
				continue
			}
			if m.Params.Model != "" {
				p.model = m.Params.Model
			}
			p.send(`{"id":%s,"result":{}}`+"\n"+`{"method":"turn/started","params":{"threadId":"talk-1","turn":{"id":"1"}}}`, m.ID)
			p.send(`{"method":"turn/completed","params":{"threadId":"a subagent","turn":{"status":"failed"}}}`)
			status := map[bool]string{true: "interrupted", false: "completed"}[p.turn(m.Params.Input[0].Text)]
			for range 2 {
				p.send(`{"method":"thread/tokenUsage/updated","params":{"threadId":"talk-1","tokenUsage":{"total":{"totalTokens":%s},"last":{"inputTokens":100}}}}`, 100*turns)
			}
			p.send(`{"method":"turn/completed","params":{"threadId":"talk-1","turn":{"status":%s}}}`, status)
			turns++
		}
	}
}

func acpPeer(p *peer) {
	p.say = func(text string) {
		p.send(`{"method":"session/update","params":{"sessionId":"talk-1","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%s}}}}`, text)
	}
	p.unknown = func() { p.send(`{"id":"u","method":"fs/write_text_file"}`); p.next() }
	p.approve = func(command string) string {
		p.send(`{"id":0,"method":"session/request_permission","params":{"sessionId":"talk-1","toolCall":{"toolCallId":"t","kind":"execute","title":%s},"options":[`+
			`{"optionId":"no","name":"No","kind":"reject_once"},{"optionId":"ever","name":"Ever","kind":"allow_always"},{"optionId":"once","name":"Once","kind":"allow_once"}]}}`, command)
		return p.next().line
	}
	opened := func(id json.RawMessage, mode string) {
		p.send(`{"id":%s,"result":{"sessionId":"talk-1","modes":{"currentModeId":%s},"configOptions":[`+
			`{"id":"m","name":"Model","type":"select","category":"model","currentValue":%s,"options":[{"value":"large","name":"Large"}]}]}}`, id, mode, p.model)
	}
	for {
		switch m := p.next(); {
		case m.Method == "initialize" || m.Method == "session/set_mode":
			p.send(`{"id":%s,"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}}`, m.ID)
		case p.loggedOut():
			p.send(`{"id":%s,"error":{"code":-32000,"message":"Authentication required"}}`, m.ID)
		case m.Params.Value == "wrong":
			p.send(`{"id":%s,"error":{"code":-32602,"message":"no such model"}}`, m.ID)
		case m.Method == "session/new":
			opened(m.ID, "careful")
		case m.Method == "session/load":
			p.say("replayed\n")
			opened(m.ID, "reckless")
		case m.Method == "session/set_config_option":
			p.model = m.Params.Value
			opened(m.ID, "")
		case m.Method == "session/prompt":
			reason := map[bool]string{true: "cancelled", false: "end_turn"}[p.turn(m.Params.Prompt[0].Text)]
			p.send(`{"id":%s,"result":{"stopReason":%s,"usage":{"inputTokens":100,"outputTokens":0,"totalTokens":100}}}`, m.ID, reason)
		}
	}
}
