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

// following is what one start of the agent has told of its conversation.
type following struct {
	reopened bool        // it was started on an earlier conversation
	unsure   *time.Timer // set until its hook confirms that it has that one back
	switched bool        // its title has since named another
	speaker  proc.ID     // the process whose hooks count
}

// chooseConversation settles which conversation the next start is in, and reports whether
// that is an earlier one. An agent that never had a turn has none, and starts afresh.
func (h *host) chooseConversation(again bool) (reopen bool, err error) {
	r := &h.Record
	if !r.ResumesByID() {
		return again, nil
	}
	c := r.Profile.Conversation
	if again && r.Conversation != "" && len(c.Stored) > 0 {
		env := h.spec.envFor(r.Profile, profile.Values{Cwd: r.Dir, Session: r.ID, UUID: r.UUID})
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
	h.following = following{reopened: r.Begun}
	if r.Begun && c.Confirms {
		h.awaitConfirmation()
	}
	return r.Begun, h.setConversation(r.Conversation, r.Begun)
}

// confirmTime bounds the wait for a hook that a newer agent may no longer run.
const confirmTime = time.Minute

func (h *host) awaitConfirmation() {
	var timer *time.Timer
	timer = time.AfterFunc(confirmTime, func() {
		h.do(func() {
			if h.following.unsure == timer {
				h.following.unsure = nil
			}
		})
	})
	h.following.unsure = timer
}

// hookDir is what {files} stands for.
func (h *host) hookDir() string { return h.Path("hook") }

func (h *host) hooked() bool {
	r := h.Record
	return (r.ResumesByID() || r.Profile.Driven()) && r.Profile.Conversation.Hooked()
}

// writeHook writes the files of the profile's hook.
func (h *host) writeHook() error {
	if !h.hooked() {
		return nil
	}
	for name, text := range h.Record.Profile.Conversation.Files {
		path := filepath.Join(h.hookDir(), name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return cannotStore(err)
		}
	}
	return nil
}

// addHook returns env with the variables of the profile's hook.
func (h *host) addHook(env []string, v profile.Values) []string {
	if !h.hooked() {
		return env
	}
	c := h.Record.Profile.Conversation
	own := h.spec.EnvRules.Apply(nil, c.Environ(v, func(name string) string {
		// A session launched from inside another inherits that one's hook, which is not the user's.
		if value := agent.Getenv(env, name); !strings.HasPrefix(value, h.Home.Path("sessions")) {
			return value
		}
		return ""
	}))
	// Of two entries with one name, os/exec keeps the last.
	return append(append(env, own...), binaryVariable+"="+v.Roost, SocketVariable+"="+h.Socket())
}

// hear takes a hook's word, if it is from the session's own agent. That speaks before it
// can start another, which inherits its hook: so only the first speaker counts, while it lives.
func (h *host) hear(told wire.Conversation) error {
	f := &h.following
	speaker, ok := proc.Caller(told.PID, h.agent.Process())
	if !h.Record.ResumesByID() || !ok || speaker != f.speaker && proc.Running(f.speaker) {
		return errors.New("only the session's own agent may name its conversation")
	}
	if err := profile.CheckConversation(told.ID); err != nil && (!told.New || told.ID != "") {
		return err
	}
	f.speaker = speaker
	// An agent may pass through a new conversation on its way to the one that it reopens.
	if told.New && (told.ID == h.Record.Conversation || f.unsure != nil || f.reopened && !h.agent.Status().Up) {
		return nil
	}
	f.unsure = nil
	return h.setConversation(told.ID, !told.New)
}

// follow learns what it can of the conversation from the screen.
func (h *host) follow(s agent.Status) {
	r, f := &h.Record, &h.following
	if !r.ResumesByID() || f.speaker.PID != 0 || !s.Up {
		return
	}
	id, begun := r.Conversation, r.Begun
	if !strings.HasPrefix(id, s.TitleID) && profile.CheckConversation(s.TitleID) == nil {
		f.switched = id != ""
		id, begun = s.TitleID, begun && id == ""
	}
	// A command such as /new stirs the screen too, and a quick first turn may pass unseen.
	working := s.Turn && s.State == signals.Working && s.Reason != signals.ReasonMoving
	finished := !f.switched && (s.State == signals.Done || s.State == signals.Failed)
	_ = h.setConversation(id, begun || working || finished) // the record is stored again with each restart
}

func (h *host) setConversation(id string, begun bool) error {
	if h.Row.Conversation = ""; begun {
		h.Row.Conversation = id
	}
	if id == h.Record.Conversation && begun == h.Record.Begun {
		return nil
	}
	h.Record.Conversation, h.Record.Begun = id, begun
	return h.SaveRecord(h.Record)
}
