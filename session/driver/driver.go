// Package driver runs an agent without a terminal, by its own protocol, and shows it as a transcript.
//
// One lock covers an Agent and its protocol. A protocol's methods run with it held, and only
// await gives it up. Each unlock draws the transcript and publishes the status.
package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"roost/profile"
	"roost/screen"
	"roost/session/agent"
	"roost/session/console"
	"roost/session/driver/transcript"
	"roost/session/proc"
	"roost/session/store"
	"roost/signals"
)

// startTime is how long an agent may take to open its conversation, or to take a model.
const startTime = 2 * time.Minute

// Options are what a driver needs besides an agent.Config.
type Options struct {
	Model, Thinking string
	Billing         string
	Conversation    string // to go on with; empty for a new one
	Thread          store.Thread
	Meter           store.Meter // as earlier starts left it
	Files           string      // a private directory

	Reply func(text string) error // queues what an attached person has typed
}

// A protocol is one way of talking to an agent.
type protocol interface {
	// args returns what the protocol adds to the command.
	args() ([]string, error)
	// open greets the agent, and opens the conversation.
	open() error
	receive(line []byte)
	// prompt begins a turn, which the protocol ends with endTurn.
	prompt(text string)
	interrupt()
	// choose sets the model for later turns. An empty one is the agent's own.
	choose(model string) error
	models() ([]profile.Model, error)
}

// An Agent is a driven process.
type Agent struct {
	agent.Config
	process *process
	done    chan struct{}

	mu       sync.Mutex
	options  Options // kept up to date
	protocol protocol
	calls    calls
	view     *transcript.Transcript
	status   agent.Status // as last published
	exitCode *int
	ending   signals.State // set once roost ends the process
	problem  string        // why it had to

	preparing bool   // it is starting, or taking a model
	refusal   string // why it cannot have the model
	queued    int    // replies that wait in the host
	turn      turn
	helpers   map[string]bool // subagents that outlast their turn
	questions []*question     // the first one shows
	typedAt   *question       // the one that showed when the box was last empty
	heard     time.Time       // its last message
	silence   *time.Timer
}

// Start starts the process, and gives it the console.
func Start(c agent.Config, o Options) (*Agent, error) {
	size := c.Console.Size()
	a, err := start(c, o, transcript.New(c.Console, c.Console.Narrator(), size.Cols, size.Rows))
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.unlock()
	c.Console.Begin(func(*screen.Screen) console.Program { return a })
	verb := "started"
	if o.Conversation != "" {
		verb = "resumed"
	}
	a.view.Note(fmt.Sprintf("%s %s in %s", cmp.Or(c.Profile.Name, c.Argv[0]), verb, c.Dir))
	go a.run()
	a.prepare(a.protocol.open)
	return a, nil
}

func start(c agent.Config, o Options, view *transcript.Transcript) (*Agent, error) {
	o.Meter.Driven, o.Meter.Tool = true, ""
	if o.Conversation == "" || o.Model != o.Thread.Chosen { // otherwise it stands: Claude tells it only in a turn
		o.Meter.ReportedModel = ""
	}
	a := &Agent{Config: c, options: o, view: view, done: make(chan struct{}), helpers: map[string]bool{}}
	switch c.Profile.Mode {
	case profile.ModeClaudeStream:
		a.protocol = &claude{Agent: a}
	case profile.ModeCodexServer:
		a.protocol = &codex{rpc: rpc{Agent: a, retries: 5}, subagentEdits: map[string]codexItem{}}
	default:
		a.protocol = &acpClient{rpc: rpc{Agent: a}, costSeen: o.Meter.Cost}
	}
	args, err := a.protocol.args()
	if err != nil {
		return nil, err
	}
	c.Argv = slices.Concat(c.Argv, args)
	a.process, err = startProcess(c)
	return a, err
}

// Models starts an agent to ask which models it offers.
func Models(ctx context.Context, c agent.Config) (models []profile.Model, err error) {
	c.Changed = func() {}
	a, err := start(c, Options{}, transcript.New(io.Discard, io.Discard, store.DefaultCols, store.DefaultRows))
	if err != nil {
		return nil, err
	}
	go a.run()
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	context.AfterFunc(ctx, a.leave)
	a.mu.Lock()
	if err = a.protocol.open(); err == nil {
		models, err = a.protocol.models()
	}
	if errors.Is(err, errExited) {
		err = errors.New(a.status.Text)
	}
	a.mu.Unlock()
	a.leave()
	<-a.done
	for i := range models {
		models[i].Description = signals.Inert(models[i].Description, 200)
	}
	return slices.DeleteFunc(models, func(m profile.Model) bool { return m.ID == "" || profile.CheckModel(m.ID) != nil }), err
}

func (a *Agent) run() {
	code := a.process.serve(func(line []byte, more bool) {
		a.mu.Lock()
		if a.heard = time.Now(); line == nil {
			a.view.Fail(fmt.Sprintf("a message of more than %d MiB was skipped", maxMessage>>20))
		} else if a.ending == "" {
			a.protocol.receive(line)
		}
		if more { // a burst is drawn once
			a.mu.Unlock()
		} else {
			a.unlock()
		}
	})
	a.mu.Lock()
	a.exited(code)
	a.unlock()
	close(a.done)
}

func (a *Agent) exited(code int) {
	a.view.EndMessage()
	a.exitCode, a.questions = &code, nil
	switch {
	case a.ending != "":
	case a.turn.interrupted && a.turn.running:
		a.ending = signals.Stopped
	case code == 0 && !a.turn.running && !a.preparing && a.turn.failure == "":
		a.ending = signals.Done
	default:
		noise := a.process.complaint()
		a.ending = signals.Failed
		a.view.Fail(fmt.Sprintf("%s exited with code %d\n%s", a.Argv[0], code, noise))
		a.turn.failure = cmp.Or(a.turn.failure, noise[strings.LastIndexByte(noise, '\n')+1:], fmt.Sprintf("it exited with code %d", code))
		if a.preparing {
			a.problem = "it did not start: " + a.turn.failure
		}
	}
}

// prepare runs first, and then gives the agent the chosen model. Replies wait meanwhile.
func (a *Agent) prepare(first func() error) {
	a.preparing, a.refusal = true, ""
	go func() {
		defer a.unlessAnswered(startTime, signals.Failed, "it did not answer for two minutes: is its profile's mode right?").Stop()
		a.mu.Lock()
		defer a.unlock()
		err := first()
		if err == nil {
			err = a.chooseModel()
		}
		if a.preparing = false; err != nil {
			a.abandon(signals.Failed, err.Error())
		}
	}()
}

// chooseModel fails only if the agent exits: a refusal leaves it waiting for another model.
func (a *Agent) chooseModel() error {
	model := a.options.Model
	if model == "" && a.options.Thread.Chosen == "" {
		return nil
	}
	switch err := a.protocol.choose(model); {
	case err == nil:
		a.options.Thread.Chosen = model
	case errors.Is(err, errExited):
		return err
	default:
		a.refusal = fmt.Sprintf("it refused the model %s: %s; choose another with: roost model", cmp.Or(model, "that it began with"), err)
		a.view.Fail(a.refusal)
	}
	return nil
}

// Choose gives an agent that is between turns another model, and reports false if only a restart can.
func (a *Agent) Choose(model string) bool {
	a.mu.Lock()
	defer a.unlock()
	if model == "" || a.preparing || a.turn.running || a.modelInArgv() {
		return false
	}
	a.options.Model, a.options.Meter.ReportedModel = model, ""
	a.view.Note("the model is now " + model)
	a.prepare(func() error { return nil })
	return true
}

// modelInArgv reports whether the profile passes the model by itself.
func (a *Agent) modelInArgv() bool {
	p := a.Profile
	p.Mode = profile.ModePTY
	return p.TakesModel()
}

// unlessAnswered abandons the agent after a while, unless the timer is stopped.
func (a *Agent) unlessAnswered(after time.Duration, state signals.State, why string) *time.Timer {
	return a.later(after, func() { a.abandon(state, why) })
}

// later runs f with the lock held.
func (a *Agent) later(after time.Duration, f func()) *time.Timer {
	return time.AfterFunc(after, func() {
		a.mu.Lock()
		defer a.unlock()
		f()
	})
}

// abandon ends an agent that cannot go on.
func (a *Agent) abandon(state signals.State, why string) {
	if a.ending == "" {
		a.ending, a.problem = state, why
		a.view.Fail(why)
		go a.leave()
	}
}

// notLoggedIn returns the error for an agent that has no login.
func (a *Agent) notLoggedIn() error {
	return fmt.Errorf("not logged in: to log in, run `%s`, and then resume the session", cmp.Or(a.Profile.Login, a.Argv[0]))
}

// loginLost ends the agent, which reads a new login only as it starts.
func (a *Agent) loginLost() {
	a.turn.running = false // so that it is not restarted as if it had crashed
	a.abandon(signals.Failed, a.notLoggedIn().Error())
}

// leave ends the process and its family: first by ending its input, at which it saves its conversation.
func (a *Agent) leave() {
	family := proc.Family([]proc.ID{a.process.id})
	a.process.stdin.Close()
	select {
	case <-a.done:
	case <-time.After(leaveTime):
	}
	proc.End(append(family, a.process.id))
}

// Stop ends the process and all that it started.
func (a *Agent) Stop() {
	a.mu.Lock()
	if a.ending == "" && a.turn.running {
		a.cancelTurn() // or, without input, it would go on with the turn
	}
	a.ending = cmp.Or(a.ending, signals.Stopped)
	a.mu.Unlock()
	a.leave()
	proc.End(proc.Adopted())
	<-a.done
}

// Process returns the agent's process.
func (a *Agent) Process() proc.ID { return a.process.id }
