package driver

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"roost/session/driver/transcript"
	"roost/session/store"
	"roost/session/wire"
)

// Keys is part of console.Program.
func (a *Agent) Keys(p []byte) {
	a.mu.Lock()
	defer a.unlock()
	if a.view.Box.Empty() {
		a.typedAt = a.showing()
	}
	for command := range a.view.Box.Type(p) {
		if command == transcript.Interrupt {
			a.interruptTurn()
		} else if text := strings.TrimSpace(a.view.Box.Text()); text != "" {
			if err := a.typed(text); err != nil {
				a.view.Fail(err.Error()) // and the text stays in the box
			} else {
				a.view.Box.Clear()
			}
		}
	}
}

// typed takes a line from the box. It answers a question only if that showed before its first key:
// one that appears under a person's fingers must not take their words.
func (a *Agent) typed(text string) error {
	q := a.showing()
	n, err := strconv.Atoi(text)
	switch {
	case len(text) > store.MaxText:
		return fmt.Errorf("the reply is over the limit of %d MiB", store.MaxText>>20)
	case err == nil && q != a.typedAt:
		a.typedAt = q
		return fmt.Errorf("the question changed while you typed, so %d was not sent", n)
	case q != nil && err == nil && 1 <= n && n <= len(q.choices):
		a.answer(q.choices[n-1])
	case q != nil && q == a.typedAt && q.inWords != nil:
		own := choice{text, func() { q.inWords(text) }}
		if q.secret {
			own.label = "(hidden)"
		}
		a.answer(own)
	case q != nil && err == nil:
		return fmt.Errorf("there is no choice %d", n)
	default:
		a.mu.Unlock() // the host reads the status
		defer a.mu.Lock()
		return a.options.Reply(text)
	}
	return nil
}

// ShowQueue shows how many replies wait.
func (a *Agent) ShowQueue(n int) {
	a.mu.Lock()
	if n == a.queued {
		a.mu.Unlock()
		return
	}
	a.queued = n
	a.unlock()
}

// Resized is part of console.Program.
func (a *Agent) Resized(time.Time, wire.Size) {
	go func() { // the console is locked just now
		a.mu.Lock()
		defer a.unlock()
		size := a.Console.Size()
		a.view.Resize(size.Cols, size.Rows)
	}()
}

// Printed is part of console.Program. The output is the driver's own.
func (a *Agent) Printed(time.Time) {}

// Answers is part of console.Program. A transcript asks its terminal nothing.
func (a *Agent) Answers([]byte) {}
