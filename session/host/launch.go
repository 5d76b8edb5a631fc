package host

import (
	"fmt"
	"os"

	"roost/profile"
	"roost/session/agent"
	"roost/session/driver"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/tty"
)

// A launcher works out each start of the agent, and makes it.
type launcher struct {
	*base
	outbox  *outbox
	tracker *tracker
	speak   Protocol
}

// A plan is one start of the agent, worked out.
type plan struct {
	agent.Config
	values   profile.Values
	typeTask bool // the task is not in Argv, and must go as a reply
}

// launch starts the agent, or worktreeSetup in its place: again, if either has run before.
// During a takeover it starts the agent's own interface.
func (l *launcher) launch(again bool, taken *takeover) (*life, error) {
	r := &l.Record
	p, err := l.plan(again && !r.Unstarted)
	if err != nil {
		return nil, err
	}
	if p.typeTask && !again {
		if _, err := l.outbox.enqueue(store.Reply{Text: r.Task, AfterTurn: true}); err != nil {
			return nil, err
		}
	}
	if err := CheckDir(*r); err != nil {
		return nil, err
	}
	setup := r.NeedsSetup && len(l.spec.WorktreeSetup) > 0
	r.Tasked = r.Tasked || p.HasTask && !setup
	if err := l.SaveRecord(*r); err != nil {
		return nil, cannotStore(err)
	}
	var a agent.Agent
	if setup {
		a, err = l.startSetup(p.Config)
	} else {
		a, err = l.startAgent(p, taken)
	}
	if err != nil {
		return nil, err
	}
	if r.Unstarted && !setup {
		r.Unstarted = false
		_ = l.SaveRecord(*r) // at worst a resume gives the task again
	}
	l.Row.Model, l.Row.Thinking, l.Row.Interrupted, l.Row.Turn = r.Model, r.Thinking, false, false
	l.note("started", false)
	_ = l.SaveProcesses([]proc.ID{a.Process()}) // a full disk must not cost the agent
	return newLife(l.base, a, setup), nil
}

// CheckDir refuses to start a session whose directory has gone.
func CheckDir(r store.Record) error {
	if _, err := os.Stat(r.Dir); err != nil {
		return fmt.Errorf("the session's directory is gone: %s\nhint: put it back, or delete the session with: roost rm %s", r.Dir, r.ID)
	}
	return nil
}

// plan settles the conversation, the command and the environment, and writes the files that those name.
func (l *launcher) plan(again bool) (p plan, err error) {
	reopen, err := l.tracker.choose(again)
	if err != nil {
		return p, err
	}
	r := l.Record // a copy, since equip changes the profile for this start alone
	self, _ := os.Executable()
	p.values = profile.Values{
		Task: r.Task, Model: r.Model, Thinking: r.Thinking, Cwd: r.Dir, Session: r.ID, UUID: r.UUID,
		Roost: self, Conversation: r.Conversation, Files: l.tracker.hookDir(),
	}
	p.Config = agent.Config{Dir: r.Dir, Profile: r.Profile, Job: r.Job(), Tasked: again && r.Tasked, Console: l.console, Changed: l.poke}
	l.equip(&r, &p)
	switch {
	case len(r.Command) > 0:
		p.Argv, p.HasTask, p.Opaque = r.Command, r.Job(), !r.Job()
	case reopen:
		p.Argv = r.Profile.ResumeArgv(p.values)
	case again:
		p.values.Task = ""
		p.Argv, _ = r.Profile.StartArgv(p.values)
	default:
		p.Argv, p.typeTask = r.Profile.StartArgv(p.values)
		p.HasTask = r.Task != "" && !p.typeTask
	}
	l.Record.Env, l.Record.EnvNames = profile.Keep(l.spec.Allowed())
	p.Env = l.tracker.addHook(l.spec.OfAgent(l.Session, r.Profile, p.values), p.values)
	return p, l.tracker.writeHook()
}

// equip gives one start of the agent its group's tools. Without them it still gets work and messages, so it runs regardless.
func (l *launcher) equip(r *store.Record, p *plan) {
	if l.spec.Wiring.Mode == "" {
		return
	}
	p.Env = l.spec.With(r.Profile, p.values)
	if err := l.spec.Wiring.Apply(l.Session, r, &p.values, &p.Config); err != nil {
		l.Row.Problem = "it may lack MCP tools: " + store.Problem(err)
		l.note(l.Row.Problem, false)
	}
}

// startSetup starts worktreeSetup in place of the agent that c describes, on a terminal whatever that agent's mode.
func (l *launcher) startSetup(c agent.Config) (agent.Agent, error) {
	c.Argv, c.Dir, c.Profile, c.Job, c.HasTask = l.spec.WorktreeSetup, l.Record.Checkout.Root, profile.Profile{}, true, true
	c.Env = append(c.Env, "PWD="+c.Dir, "ROOST_SOURCE_DIR="+l.Record.Checkout.Source)
	a, err := tty.Start(c)
	if err != nil {
		return nil, fmt.Errorf("worktreeSetup: %w", err)
	}
	return a, nil
}

// startAgent starts the kind of agent that the session is to have now.
func (l *launcher) startAgent(p plan, taken *takeover) (_ agent.Agent, err error) {
	c, r := p.Config, l.Record
	if c.Env, err = driver.Bill(c, r.BillingChoice()); err != nil {
		return nil, err
	}
	switch {
	case taken != nil:
		return l.startNative(c, p.values, taken)
	case c.Profile.Driven():
		return driver.Start(c, driver.Options{
			Model: r.Model, Thinking: r.Thinking, Billing: r.BillingChoice(), Conversation: r.Conversation,
			Thread: r.Thread, Meter: l.Row.Meter, Files: l.Path(""),
			Reply: func(text string) error { return l.outbox.post(store.Reply{Text: text}) },
		})
	case c.Profile.Protocol:
		return l.speak(c, l.outbox.line())
	}
	return tty.Start(c)
}

func (l *launcher) startNative(c agent.Config, v profile.Values, taken *takeover) (agent.Agent, error) {
	c.Argv = v.Expand(c.Profile.Native)
	a, err := tty.Start(c)
	if err != nil {
		return nil, err
	}
	l.Record.Thread.Visited = true
	_ = l.SaveRecord(l.Record) // it is stored again as the driver starts
	close(taken.begun)
	return native{a, taken}, nil
}
