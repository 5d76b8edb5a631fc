package session

import (
	"time"

	"roost/session/wire"
)

// TellConversation gives a hook's word to the host at that socket, and returns once it is stored.
func TellConversation(socket string, told wire.Conversation) error {
	c, err := wire.Dial(socket)
	if err != nil {
		return err
	}
	defer c.Close()
	_ = c.SetDeadline(time.Now().Add(greetTime)) // the agent waits for its hook
	conn := Conn{Conn: c}
	if _, err = conn.Next(); err == nil { // the greeting
		err = conn.Ask(wire.Request{Op: wire.OpHook, Conversation: &told})
	}
	if err == nil {
		_, err = conn.Next()
	}
	return err
}
