package outlet

import (
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	echoTime = 250 * time.Microsecond // a shell or an editor answers a key within this
	passTime = 50 * time.Microsecond  // and the kernel carries the answer to the user's terminal in this
	maxRest  = 63
)

// An Echo hastens a program's answer to a key. Most of that time goes to waking processors,
// as it passes from one thread to the next, so it keeps this one awake while the answer is on its way.
// Each time that is in vain, because the program is slow or the machine busy, it sits out more keys.
type Echo struct {
	terminal syscall.RawConn

	mu         sync.Mutex
	came       bool // the answer, which has yet to be passed on
	rest, left int  // keys to sit out, and how many of those remain
}

// NewEcho returns the Echo of the program on the other end of terminal.
func NewEcho(terminal *os.File) (*Echo, error) {
	raw, err := terminal.SyscallConn()
	return &Echo{terminal: raw}, err
}

// Typed follows the writing of a key.
func (e *Echo) Typed() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.left > 0 {
		e.left--
	} else if e.came = e.linger(echoTime); e.came {
		e.rest = 0
	} else {
		e.rest = min(2*e.rest+1, maxRest)
		e.left = e.rest
	}
}

// Passed follows the passing on of the program's output.
func (e *Echo) Passed() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.came {
		e.came = false
		e.linger(passTime)
	}
}

// linger stays awake until there is output, and reports whether that was within d.
func (e *Echo) linger(d time.Duration) (came bool) {
	start := time.Now()
	_ = e.terminal.Control(func(fd uintptr) {
		for !came && time.Since(start) < d {
			came = yieldAndPeek(fd)
		}
	})
	return came && time.Since(start) < d
}
