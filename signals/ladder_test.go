package signals

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// A play drives a ladder as a host does, asking again whenever it is told to.
type play struct {
	*Ladder
	now, next time.Time
	verdict   Verdict
}

func newPlay(rules Rules) *play {
	rules.Settle = 3 * time.Second
	p := &play{now: time.Unix(0, 0)}
	p.Ladder = NewLadder(rules, p.now)
	p.verdict, p.next = p.Decide(p.now)
	return p
}

// do takes one step: a verb and its argument.
func (p *play) do(step string) {
	verb, arg, _ := strings.Cut(step, " ")
	has := func(word string) string {
		if strings.Contains(arg, word) {
			return word
		}
		return ""
	}
	p.now = p.now.Add(time.Millisecond)
	switch verb {
	case "wait":
		d, _ := time.ParseDuration(arg)
		for p.now = p.now.Add(d); !p.next.IsZero() && p.next.Before(p.now); {
			_, p.next = p.Decide(p.next)
		}
	case "see":
		p.Saw(p.now, Sight{
			Dialog: has("dialog"), Working: has("working"), Waiting: has("waiting"), Prompt: has("prompt"),
			Error: has("error"), Up: has("up") != "", Answered: has("answer") != "",
		}, true)
	case "submit":
		p.Submitted(p.now)
	case "type":
		p.Typed(p.now)
	case "interrupt":
		p.Interrupted(p.now)
	case "resize":
		p.Resized(p.now)
	case "report":
		p.Report("state=" + arg)
	case "progress":
		p.Progress(arg)
	case "mark":
		p.Mark(arg)
	case "notify":
		p.Notified(p.now, arg)
	case "reset":
		p.Reset()
	case "exit", "stop":
		code, _ := strconv.Atoi(arg)
		p.Exited(p.now, code, verb == "stop")
	default:
		panic(step)
	}
	p.verdict, p.next = p.Decide(p.now)
}

func (p *play) String() string {
	s := string(p.verdict.State) + "/" + string(p.verdict.Reason)
	if p.verdict.Menu {
		s += " menu"
	}
	if p.verdict.Turn {
		s += " turn"
	}
	return s
}

func TestLadder(t *testing.T) {
	plain, agent := Rules{}, Rules{HasWorking: true, HasPrompt: true}
	for _, c := range []struct {
		name   string
		rules  Rules
		script string // steps, and "= verdict" for what must hold there
	}{
		{"quiet", plain, "= working/moving; wait 3s; = ready/quiet; submit; = working/moving turn; wait 2s; see; wait 2s; = working/moving turn; wait 1s; = done/quiet"},
		{"order of the rungs", agent, "see prompt; submit; mark C; notify hi; report done; see dialog working waiting prompt; = needs-input/dialog menu; " +
			"see working waiting prompt; = done/report; reset; mark C; = working/working turn; see waiting prompt; = needs-input/waiting; " +
			"see prompt; = working/command turn; mark D; wait 1s; = needs-input/notification; type; = done/prompt"},
		{"clean exit", plain, "see dialog; exit 0; = done/exit; report working; = done/exit"},
		{"failed exit", plain, "exit 1; = failed/exit"},
		{"stop", plain, "stop 143; = stopped/exit"},
		{"exit on an interrupt", plain, "interrupt; wait 1s; exit 130; = stopped/exit"},
		{"exit long after an interrupt", plain, "interrupt; wait 1m; exit 1; = failed/exit"},
		{"job", Rules{Job: true}, "= working/moving turn; wait 1h; = working/command turn; notify; = needs-input/notification"},
		{"stale idle report", plain, "report idle; = ready/report; submit; report idle; = working/moving turn; report working; report idle; = done/report"},
		{"a turn that is never seen", agent, "see prompt; submit; see prompt; wait 2s; = working/moving turn; wait 2s; = done/prompt"},
		{"the wait starts when it is up", agent, "submit; wait 10s; = working/moving turn; see prompt; wait 2s; = working/moving turn; see working; see prompt; wait 1s; = done/prompt"},
		{"a task behind a start-up dialog", agent, "submit; see dialog; wait 1h; type; see prompt; wait 2s; = working/moving turn"},
		{"a start-up spinner is not the turn", agent, "submit; report idle; see working prompt; see prompt; wait 1s; = working/moving turn"},
		{"a resumed agent's start is no turn", Rules{Tasked: true, HasWorking: true}, "see working; = working/working"},
		{"a shell's answer", Rules{HasPrompt: true}, "see prompt; submit; see prompt; wait 1s; = working/moving turn; see prompt answer; wait 1s; = done/prompt"},
		{"working lapses", agent, "see working prompt; wait 29s; = working/working; wait 2s; = ready/prompt"},
		{"working without a prompt does not", Rules{HasWorking: true}, "see working; wait 1h; = working/working"},
		{"a torn frame ends no turn", agent, "see prompt; submit; see working; see prompt; = working/working turn; see working; wait 1s; = working/working turn"},
		{"an answered question", plain, "see waiting; submit; see waiting; = working/moving turn; see; see waiting; = needs-input/waiting"},
		{"typing is no turn", plain, "submit; wait 5s; type; see; = working/moving; wait 3s; = done/quiet"},
		{"a resize is no turn", plain, "submit; wait 5s; resize; see; = done/quiet"},
		{"output of its own is", plain, "submit; wait 5s; see; = working/moving turn"},
		{"a key's bell asks nothing", plain, "wait 5s; type; notify; wait 5s; = ready/quiet"},
		{"ignore", Rules{Ignore: []Reason{ReasonCommand, ReasonNotification, ReasonReport}}, "mark C; notify hi; report working; wait 5s; = ready/quiet"},
		{"progress until a report", Rules{Progress: true}, "progress 3; = working/report turn; report idle:id=a; progress 3; wait 5s; = ready/quiet"},
		{"progress unasked", plain, "progress 3; wait 5s; = ready/quiet"},
		{"a shell prompt ends reports", plain, "report working; mark A; wait 5s; = ready/quiet"},
		{"a report never times out", agent, "report working; see prompt; wait 1h; = working/report turn"},
		{"reported menu", plain, "report blocked:kind=permission; = needs-input/report menu"},
		{"reported question", plain, "report blocked:kind=question; = needs-input/report"},
		{"reported question in place of the prompt", agent, "report blocked:kind=question; = needs-input/report menu"},
		{"refused with no report", agent, "report working; see dialog; = needs-input/dialog menu turn; interrupt; see prompt; = working/report turn; wait 4s; = ready/prompt"},
		{"blocked, then refused with no report", agent, "report blocked; see dialog; interrupt; see prompt; wait 1s; = ready/prompt"},
		{"approved with no report", plain, "report working; see dialog; type; see; wait 1h; = working/report turn"},
		{"a child at work", plain, "report working; report working:id=a; report done; wait 1h; = working/report turn; report done:id=a; = done/report"},
		{"a blocked child", plain, "report working; report blocked:id=a; = needs-input/report menu turn"},
		{"error", agent, "see prompt; submit; see working; see prompt error; wait 1s; = failed/prompt"},
		{"an old error after an interrupt", agent, "see prompt; submit; see working; interrupt; see prompt error; wait 1s; = done/prompt"},
		{"a question reported before its menu", agent, "report working; see prompt; report blocked:kind=question; = working/report turn; wait 1s; = needs-input/report"},
		{"done reported before its last frame", agent, "report working; see working; report done; = working/report turn; see prompt; = done/report"},
		{"error with no report", agent, "report working; see prompt error; wait 4s; = failed/prompt"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newPlay(c.rules)
			for i, step := range strings.Split(c.script, "; ") {
				if want, ok := strings.CutPrefix(step, "= "); !ok {
					p.do(step)
				} else if p.String() != want {
					t.Fatalf("step %d: got %s, want %s", i+1, p, want)
				}
			}
		})
	}
}

func TestUp(t *testing.T) {
	for script, rules := range map[string]Rules{ // it is up after the last step, and not before
		"see; wait 2s; wait 2s":                              {},
		"wait 10s; see dialog; wait 1h; see prompt":          {HasPrompt: true},
		"see prompt; report idle; wait 10s; see up; wait 1s": {HasPrompt: true, HasUp: true},
		"see up; see dialog; wait 1m; see up; wait 1s":       {HasUp: true},
		"see; wait 29s; wait 2s":                             {HasUp: true},
	} {
		p := newPlay(rules)
		for step := range strings.SplitSeq(script, "; ") {
			if p.Up() {
				t.Errorf("%s: up before %q", script, step)
			}
			p.do(step)
		}
		if !p.Up() {
			t.Errorf("%s: not up", script)
		}
	}
}

// A host that asks only when it is told to must miss nothing.
func TestVerdictHoldsUntilTheTimeGiven(t *testing.T) {
	steps := []string{
		"wait 30ms", "wait 1s", "wait 4s", "wait 1m", "see", "see prompt up", "see working prompt", "see dialog", "see waiting",
		"see prompt error", "submit", "type", "interrupt", "resize", "report idle", "report working", "report blocked",
		"report done", "report working:id=a", "report clear", "mark C", "mark A", "notify hi",
	}
	rapid.Check(t, func(t *rapid.T) {
		flag := func(name string) bool { return rapid.Bool().Draw(t, name) }
		p := newPlay(Rules{Job: flag("job"), HasWorking: flag("working"), HasPrompt: flag("prompt"), HasUp: flag("up")})
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 1, 40).Draw(t, "steps") {
			p.do(step)
			later := p.now.Add(time.Hour)
			if !p.next.IsZero() {
				if later = p.next.Add(-1); !p.next.After(p.now) {
					t.Fatalf("told to ask again at %v, at %v", p.next, p.now)
				}
			}
			probe := *p.Ladder
			probe.records = append(records(nil), probe.records...)
			if v, _ := probe.Decide(later); v != p.verdict || probe.Up() != p.Up() {
				t.Fatalf("%+v became %+v unannounced", p.verdict, v)
			}
			if p.verdict.Turn && p.verdict.State.AtRest() || p.verdict.Evidence == "" {
				t.Fatalf("%+v", p.verdict)
			}
		}
	})
}

func TestLookingStartsNoTurn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newPlay(Rules{HasPrompt: rapid.Bool().Draw(t, "prompt")})
		for _, step := range []string{"see prompt", "submit", "see prompt answer", "wait 1m"} {
			p.do(step)
		}
		for range 20 {
			p.do(rapid.SampledFrom([]string{"type", "resize", "interrupt"}).Draw(t, "act"))
			for _, step := range []string{rapid.SampledFrom([]string{"see", "see prompt"}).Draw(t, "frame"), "wait " + rapid.SampledFrom([]string{"10ms", "2s", "5s"}).Draw(t, "pause")} {
				if p.do(step); p.verdict.Turn {
					t.Fatalf("%+v", p.verdict)
				}
			}
		}
	})
}
