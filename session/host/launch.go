package host

import (
	"context"
	"fmt"
	"os"
	"time"

	"roost/profile"
	"roost/session/agent"
	"roost/session/driver"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/tty"
)

// A plan is one start of the agent, worked out.
type plan struct {
	agent.Config
	values   profile.Values
	typeTask bool // the task is not in Argv, and must go as a reply
}

// launch starts the agent, or worktreeSetup in its place: again, if either has run before.
func (h *host) launch(again bool) error {
	p, err := h.plan(again && !h.Record.Unstarted)
	if err != nil {
		return err
	}
	if p.typeTask && !again {
		if _, err := h.enqueue(store.Reply{Text: h.Record.Task, AfterTurn: true}); err != nil {
			return err
		}
	}
	if err := CheckDir(h.Record); err != nil {
		return err
	}
	setup := h.needsSetup()
	h.Record.Tasked = h.Record.Tasked || p.HasTask && !setup
	if err := h.SaveRecord(h.Record); err != nil {
		return cannotStore(err)
	}
	a, err := h.startAgent(p)
	if err == nil {
		h.launched(a, setup)
	}
	return err
}

// CheckDir refuses to start a session whose directory has gone.
func CheckDir(r store.Record) error {
	if _, err := os.Stat(r.Dir); err != nil {
		return fmt.Errorf("the session's directory is gone: %s\nhint: put it back, or delete the session with: roost rm %s", r.Dir, r.ID)
	}
	return nil
}

// plan settles the conversation, the command and the environment, and writes the files that those name.
func (h *host) plan(again bool) (p plan, err error) {
	reopen, err := h.chooseConversation(again)
	if err != nil {
		return p, err
	}
	r := h.Record // a copy, since equip changes the profile for this start alone
	self, _ := os.Executable()
	p.values = profile.Values{
		Task: r.Task, Model: r.Model, Thinking: r.Thinking, Cwd: r.Dir, Session: r.ID, UUID: r.UUID,
		Roost: self, Conversation: r.Conversation, Files: h.hookDir(),
	}
	p.Config = agent.Config{Dir: r.Dir, Profile: r.Profile, Job: r.Job(), Tasked: again && r.Tasked, Console: h.console, Changed: h.poke}
	h.equip(&r, &p.values, &p.Config)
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
	p.Env = h.addHook(h.environment(r.Profile, p.values), p.values)
	return p, h.writeHook()
}

// startAgent starts the kind of agent that the session is to have now.
func (h *host) startAgent(p plan) (_ agent.Agent, err error) {
	c := p.Config
	if h.needsSetup() {
		return h.startSetup(c)
	}
	if c.Env, err = driver.Bill(c, h.Record.BillingChoice()); err != nil {
		return nil, err
	}
	switch {
	case h.takeover != nil:
		return h.startNative(c, p.values)
	case c.Profile.Driven():
		return h.startDriver(c)
	case c.Profile.Protocol:
		return h.speak(c, h.line())
	}
	return tty.Start(c)
}

// launched makes a the session's agent.
func (h *host) launched(a agent.Agent, setup bool) {
	r := &h.Record
	h.agent, h.life = a, life{model: r.Model, started: time.Now(), setup: setup}
	h.life.ctx, h.life.cancel = context.WithCancel(context.Background())
	if r.Unstarted && !setup {
		r.Unstarted = false
		_ = h.SaveRecord(*r) // at worst a resume gives the task again
	}
	h.Row.Model, h.Row.Thinking, h.Row.Interrupted, h.Row.Turn = r.Model, r.Thinking, false, false
	h.note("started", false)
	_ = h.SaveProcesses([]proc.ID{a.Process()}) // a full disk must not cost the agent
}
