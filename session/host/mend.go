package host

import (
	"errors"
	"io/fs"
	"syscall"
	"time"

	"roost/session/agent"
	"roost/session/proc"
	"roost/session/store"
	"roost/session/wire"
)

// MendSignal asks a host to put back the files that were removed from under it.
const MendSignal = syscall.SIGUSR1

const mendTime = time.Second

// Dial connects to a session's host. One whose socket was removed is asked to make another.
func Dial(s store.Session) (*wire.Conn, error) {
	for deadline := time.Now().Add(mendTime); ; time.Sleep(10 * time.Millisecond) {
		c, err := wire.Dial(s.Socket())
		if !errors.Is(err, fs.ErrNotExist) || time.Now().After(deadline) {
			return c, err
		}
		if pid, lives := s.OtherHost(); !lives || syscall.Kill(pid, MendSignal) != nil {
			return nil, err
		}
	}
}

// mend writes again what was removed or cut short. What fails now is tried at the next call.
func (h *host) mend() {
	if h.server.listener.Removed() && h.HasRow() {
		h.mendDir()
	}
	if a, ok := h.life.Agent.(agent.Mender); ok {
		a.Mend()
	}
	if h.RecordCutShort() {
		_ = h.SaveRecord(h.Record)
	}
	if h.Queue.LastSeq > 0 && h.QueueCutShort() {
		_ = h.SaveQueue(h.Queue)
	}
}

// mendDir makes the session's directory again.
func (h *host) mendDir() {
	h.lock.Close()
	if lock, err := acquire(h.Session); err == nil {
		h.lock = lock
	}
	if listener, err := h.server.listener.Again(); err == nil {
		h.server.listener = listener
		go h.server.serve(listener)
	}
	h.console.Reopen()
	_ = errors.Join(h.events.Close(), h.SaveQueue(h.Queue), h.SaveProcesses([]proc.ID{h.life.Process()}), h.tracker.writeHook())
}
