package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"roost/profile"
	"roost/session/agent"
	"roost/session/proc"
	"roost/session/wire"
	"roost/signals"
)

// The variables by which a hook finds roost and its session's host.
const (
	binaryVariable = "ROOST_BINARY"
	SocketVariable = "ROOST_HOOK_SOCKET"
)

// A tracker keeps the record's conversation the one that the agent is in, so that a resume finds it.
type tracker struct {
	*base
	following
}

// following is what one start of the agent has told of its conversation.
type following struct {
	reopened bool        // it was started on an earlier conversation
	unsure   *time.Timer // set until its hook confirms that it has that one back
	switched bool        // its title has since named another
	speaker  proc.ID     // the process whose hooks count
}

// choose settles which conversation the next start is in, and reports whether
// that is an earlier one. An agent that never had a turn has none, and starts afresh.
func (t *tracker) choose(again bool) (reopen bool, err error) {
	r := &t.Record
	if !r.ResumesByID() {
		return again, nil
	}
	c := r.Profile.Conversation
	if again && r.Conversation != "" && len(c.Stored) > 0 {
		env := t.spec.With(r.Profile, profile.Values{Cwd: r.Dir, Session: r.ID, UUID: r.UUID})
		if id := c.Find(r.Conversation, func(name string) string { return agent.Getenv(env, name) }); id != "" {
			r.Conversation, r.Begun = id, true
		} else if r.Begun {
			return false, fmt.Errorf("the file of its conversation, %s, is gone\nhint: put it back, or start a new session with: roost run", r.Conversation)
		}
	}
	switch {
	case r.Begun && r.Conversation == "":
		return false, errors.New("the agent never told which conversation it was in\nhint: start a new session, and reopen the conversation from inside the agent")
	case r.Begun:
	case !r.Profile.ChoosesID():
		r.Conversation = ""
	case again:
		r.Conversation = uuid.NewString() // agents refuse an id that they have seen
	default:
		r.Conversation = r.UUID
	}
	r.Tasked = r.Begun
	t.following = following{reopened: r.Begun}
	if r.Begun && c.Confirms {
		t.awaitConfirmation()
	}
	return r.Begun, t.set(r.Conversation, r.Begun)
}

// confirmTime bounds the wait for a hook that a newer agent may no longer run.
const confirmTime = time.Minute

func (t *tracker) awaitConfirmation() {
	var timer *time.Timer
	timer = time.AfterFunc(confirmTime, func() {
		t.do(func() {
			if t.unsure == timer {
				t.unsure = nil
			}
		})
	})
	t.unsure = timer
}

// hookDir is what {files} stands for.
func (t *tracker) hookDir() string { return t.Path("hook") }

func (t *tracker) hooked() bool {
	r := t.Record
	return (r.ResumesByID() || r.Profile.Driven()) && r.Profile.Conversation.Hooked()
}

// writeHook writes the files of the profile's hook.
func (t *tracker) writeHook() error {
	if !t.hooked() {
		return nil
	}
	for name, text := range t.Record.Profile.Conversation.Files {
		path := filepath.Join(t.hookDir(), name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return cannotStore(err)
		}
	}
	return nil
}

// addHook returns env with the variables of the profile's hook.
func (t *tracker) addHook(env []string, v profile.Values) []string {
	if !t.hooked() {
		return env
	}
	c := t.Record.Profile.Conversation
	own := t.spec.EnvRules.Apply(nil, c.Environ(v, func(name string) string {
		// A session launched from inside another inherits that one's hook, which is not the user's.
		if value := agent.Getenv(env, name); !strings.HasPrefix(value, t.Home.Path("sessions")) {
			return value
		}
		return ""
	}))
	// Of two entries with one name, os/exec keeps the last.
	return append(append(env, own...), binaryVariable+"="+v.Roost, SocketVariable+"="+t.Socket())
}

// hear takes a hook's word, if it is from the session's own agent. That speaks before it
// can start another, which inherits its hook: so only the first speaker counts, while it lives.
func (t *tracker) hear(told wire.Conversation, a agent.Agent) error {
	speaker, ok := proc.Caller(told.PID, a.Process())
	if !t.Record.ResumesByID() || !ok || speaker != t.speaker && proc.Running(t.speaker) {
		return errors.New("only the session's own agent may name its conversation")
	}
	if err := profile.CheckConversation(told.ID); err != nil && (!told.New || told.ID != "") {
		return err
	}
	t.speaker = speaker
	// An agent may pass through a new conversation on its way to the one that it reopens.
	if told.New && (told.ID == t.Record.Conversation || t.unsure != nil || t.reopened && !a.Status().Up) {
		return nil
	}
	t.unsure = nil
	return t.set(told.ID, !told.New)
}

// follow learns what it can of the conversation from the screen.
func (t *tracker) follow(s agent.Status) {
	r := &t.Record
	if !r.ResumesByID() || t.speaker.PID != 0 || !s.Up {
		return
	}
	id, begun := r.Conversation, r.Begun
	if !strings.HasPrefix(id, s.TitleID) && profile.CheckConversation(s.TitleID) == nil {
		t.switched = id != ""
		id, begun = s.TitleID, begun && id == ""
	}
	// A command such as /new stirs the screen too, and a quick first turn may pass unseen.
	working := s.Turn && s.State == signals.Working && s.Reason != signals.ReasonMoving
	finished := !t.switched && (s.State == signals.Done || s.State == signals.Failed)
	_ = t.set(id, begun || working || finished) // the record is stored again with each restart
}

func (t *tracker) set(id string, begun bool) error {
	if t.Row.Conversation = ""; begun {
		t.Row.Conversation = id
	}
	if id == t.Record.Conversation && begun == t.Record.Begun {
		return nil
	}
	t.Record.Conversation, t.Record.Begun = id, begun
	return t.SaveRecord(t.Record)
}

// followDriver keeps what a driver has learned.
func (t *tracker) followDriver(s agent.Status) {
	t.Row.Conversation = s.Conversation // which stands in for a damaged record's
	if r := &t.Record; r.Conversation != s.Conversation || r.Thread != s.Thread {
		r.Conversation, r.Begun, r.Thread = s.Conversation, s.Conversation != "", s.Thread
		_ = t.SaveRecord(*r) // it is stored again with each restart
	}
}
