package host

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"roost/session/agent"
	"roost/session/store"
	"roost/signals"
)

// drawTime is how long a dialog may take to be drawn: claude and codex report it first.
const drawTime = 600 * time.Millisecond

// An alerter picks the changes that the user is told of, once each.
type alerter struct {
	wake  func()    // has it asked again
	asked time.Time // when the present question came up
	told  bool      // of that question
}

func (a *alerter) alerts(old, row store.Row, now time.Time) bool {
	switch {
	case row.Interrupted || row.State == signals.Stopped:
		return false
	case !row.Alive:
		// A quick job can end before it is ever seen to work.
		return old.Turn || row.State == signals.Failed || row.Profile == ""
	case row.State != signals.NeedsInput:
		return old.Turn && !row.Turn && row.State.AtRest()
	}
	another := now.Sub(a.asked) > drawTime && row.Dialog != old.Dialog && (row.Question != old.Question || row.Subject != old.Subject)
	if old.State != signals.NeedsInput || another {
		a.asked, a.told = now, false
		time.AfterFunc(drawTime, a.wake)
	}
	if drawn := row.Dialog == "" || len(row.Choices) > 0 || now.Sub(a.asked) >= drawTime; a.told || !drawn {
		return false
	}
	a.told = true
	return true
}

// notifyTime bounds the user's onNotify command.
const notifyTime = 30 * time.Second

// notify runs the user's onNotify command with the row on its input.
func (b *base) notify(row store.Row) {
	if len(b.spec.OnNotify) == 0 {
		return
	}
	data, _ := json.Marshal(row)
	cmd, err := agent.Config{Argv: b.spec.OnNotify, Env: b.spec.Allowed(), Dir: row.Dir}.Command()
	if err == nil {
		cmd.Stdin = bytes.NewReader(append(data, '\n'))
		err = cmd.Start()
	}
	if err != nil {
		b.note("onNotify: "+store.Problem(err), false)
		return
	}
	b.errands.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), notifyTime)
		defer cancel()
		context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait()
	})
}
