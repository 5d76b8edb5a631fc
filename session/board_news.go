package session

import (
	"context"
	"errors"
	"fmt"

	"roost/session/board"
	"roost/session/store"
)

// announce tells sessions of a change that is yet to be stored, and returns what the actor should hear of that.
// In this order a kill cannot lose the news. It can only make it early, and a claim is then
// refused as blocked and waits again. Whoever acts on the news waits for the board's lock.
func (a UseBoard) announce(ctx context.Context, home store.Home, b *board.Board, actor store.Row) (notices []string) {
	files := board.Of(home, a.Group)
	if a.Verb == BoardDone || a.Verb == BoardAssign && actor.ID == "" {
		files.Renew()
	}
	tell := func(id, name string, item store.Reply) error {
		outcome, err := post(ctx, home.Session(id), item)
		if outcome == outcomeStopped || outcome == outcomeNotRunning {
			notices = append(notices, name+" has ended, and is told when it is resumed")
		}
		return err
	}
	check := func(name string, err error) {
		if err != nil && !errors.Is(err, board.ErrDuplicate) {
			notices = append(notices, fmt.Sprintf("%s was not told: %v", name, err))
		}
	}
	switch t, _ := b.Task(a.Task); a.Verb {
	case BoardDone, BoardDrop:
		b.TellUnblocked(func(t board.Task, m board.Member) bool {
			err := tell(m.ID, m.Name, news(t, "is no longer blocked"))
			check(m.Name, err)
			refusal, _ := errors.AsType[board.Refusal](err)
			return err == nil || refusal.Code == board.Unsupported || errors.Is(err, ErrUnknown)
		})
	case BoardAssign:
		to := t.Assigned
		if actor.ID == "" {
			check(to.Name, tell(to.ID, to.Name, news(*t, "is assigned to you by the user")))
			break
		}
		// A teammate's assignment is a message like any other of theirs.
		item := agentMessage(actor, news(*t, "is assigned to you by me").Text)
		check(to.Name, files.Pass(actor.ID, to.ID, item.Text, func() error { return tell(to.ID, to.Name, item) }))
	}
	return notices
}

// news returns the turn that tells a session about a task.
func news(t board.Task, what string) store.Reply {
	task := t.Title
	if t.Detail != nil {
		task += "\n\n" + *t.Detail
	}
	if t.By.WhoID != nil { // its words are an agent's
		task = agentMessage(store.Row{ID: *t.By.WhoID, Name: t.By.Who}, task).Text
	}
	return store.Reply{
		Text: fmt.Sprintf("Task #%d on the board %s. Claim it before you start, and mark it done at the end "+
			"(with no board tools: roost board claim %[1]d, roost board done %[1]d).\n\n%[3]s", t.ID, what, task),
		Peer: &store.Peer{Kind: "message", From: "board", Relation: store.FromBoard},
	}
}
