package driver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"roost/session/agent"
	"roost/session/store"
	"roost/signals"
)

// interruptTime is how long an interrupted turn may take to end.
const interruptTime = 10 * time.Second

// VisitNote goes before the first reply after a takeover.
const VisitNote = "(Note: a person has worked in this conversation directly, in your own terminal interface. " +
	"Files may have changed, so look again before you rely on what you saw earlier.)"

// A turn is the one that runs, or else the last.
type turn struct {
	running     bool
	interrupted bool
	deadline    *time.Timer // of the interrupt
	failure     string
	tools       []*tool // that have not finished
	usedTools   bool
	lastTool    *tool // whose lines end the transcript
}

// Submit begins a turn.
func (a *Agent) Submit(ctx context.Context, r store.Reply) error {
	a.mu.Lock()
	if a.hold() != "" {
		a.unlock()
		return agent.ErrHeld
	}
	text := r.Text
	if a.options.Thread.Visited && !strings.HasPrefix(text, "/") { // a command must come first
		text, a.options.Thread.Visited = VisitNote+"\n\n"+text, false
	}
	a.view.Reply(r.Text)
	a.beginTurn()
	a.protocol.prompt(text)
	a.unlock()
	if !a.process.awaitRead(ctx) {
		return errors.New("the agent ended before it had read it")
	}
	return nil
}

// beginTurn also serves for a turn that the agent begins by itself.
func (a *Agent) beginTurn() {
	if !a.turn.running {
		a.turn, a.Tasked, a.heard = turn{running: true}, true, time.Now()
	}
}

// endTurn takes the error that the turn failed with, if any.
func (a *Agent) endTurn(err error) {
	if !a.turn.running {
		return
	}
	if a.turn.deadline != nil {
		a.turn.deadline.Stop()
	}
	a.withdraw(func(q *question) bool { return !q.subagent })
	a.view.EndMessage()
	a.turn.running, a.turn.tools = false, nil
	if a.turn.interrupted {
		a.view.Note("interrupted")
	} else if err != nil {
		a.turn.failure = cmp.Or(err.Error(), "the turn failed")
		a.view.Fail(a.turn.failure)
	}
}

// Interrupt stops the turn. An agent that goes on regardless is ended.
func (a *Agent) Interrupt(context.Context) error {
	a.mu.Lock()
	defer a.unlock()
	a.interruptTurn()
	return nil
}

func (a *Agent) interruptTurn() {
	if a.turn.running && !a.turn.interrupted {
		a.turn.deadline = a.unlessAnswered(interruptTime, signals.Stopped, "it ignored the interrupt, so it was ended; a reply resumes it")
	}
	if a.busy() {
		a.cancelTurn()
	}
}

func (a *Agent) cancelTurn() {
	a.turn.interrupted = true
	clear(a.helpers)
	a.protocol.interrupt()
	a.withdraw(func(*question) bool { return true })
}

func (a *Agent) busy() bool { return a.turn.running || len(a.helpers) > 0 || len(a.questions) > 0 }

// running returns an unfinished tool call, or nil.
func (a *Agent) running(id string) *tool {
	if i := slices.IndexFunc(a.turn.tools, func(t *tool) bool { return t.id == id }); i >= 0 {
		return a.turn.tools[i]
	}
	return nil
}

// using returns a running tool call, which it adds if it is new.
func (a *Agent) using(id string) *tool {
	if a.running(id) == nil {
		a.turn.tools, a.turn.usedTools = append(a.turn.tools, &tool{id: id}), true
	}
	return a.running(id)
}

// show puts a tool call in the transcript, unless its lines are the last there.
func (a *Agent) show(t *tool) {
	if a.turn.lastTool != t {
		a.turn.lastTool = t
		a.view.Tool(t.name, t.subject)
	}
}

// finish ends a tool call.
func (a *Agent) finish(t *tool, output string, failed bool) {
	a.show(t)
	if !failed && !t.asked {
		a.view.Diff(t.diff)
	}
	if strings.TrimSpace(output) == "" {
		if output = "done"; failed {
			output = "failed"
		}
	}
	a.view.Result(output, failed)
	a.turn.tools = slices.DeleteFunc(a.turn.tools, func(other *tool) bool { return other == t })
}

func (a *Agent) say(text string) {
	if text != "" {
		a.turn.lastTool = nil
		a.view.Say(text)
	}
}

func (a *Agent) report(model string) { a.options.Meter.ReportedModel = signals.Inert(model, 100) }

// growth returns what running totals have risen by. Ones that fell have begun again.
func growth(old, total store.Usage) store.Usage {
	if more := total.Minus(old); more.Tokens.Input >= 0 && more.Tokens.Output >= 0 && more.Cost > -1e-9 {
		return more
	}
	return total
}

// spend adds usage to a model's, by default the present one's.
func (a *Agent) spend(model string, u store.Usage) {
	a.options.Meter.Spend(cmp.Or(signals.Inert(model, 100), a.options.Meter.ReportedModel, a.options.Model), u)
}

// planning is the mode, in any agent that has one, in which it changes nothing.
const planning = "plan"

// inMode notes the permission mode that the agent says it is in.
func (a *Agent) inMode(mode string) {
	if thread := &a.options.Thread; mode != "" {
		thread.Permissions, thread.Planning = cmp.Or(thread.Permissions, mode), mode == planning
	}
}

// resumedMode returns the mode to reopen the conversation in: the one that it began in, unless it was left planning.
func (a *Agent) resumedMode() string {
	if a.options.Thread.Planning {
		return planning
	}
	return a.options.Thread.Permissions
}
