package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"roost/session"
	"roost/session/store"
	"roost/ui/editor"
)

// replyPanel answers the selected session. It follows the selection, and each session keeps its own draft.
type replyPanel struct {
	id   string
	text editor.Box
	menu menu

	// The menu that showed when typing began. A number answers that one or none.
	dialog  string
	choices int

	waiting []store.Reply
	counted [2]int // the row's queued and unconfirmed, when waiting was asked for
	read    int    // one more than the row's alerts, when it was marked read
	editing int    // the number of the waiting reply that is in the box, or 0
}

func toggleReply(d *desk) {
	if d.replying() != nil {
		d.closePanel()
	} else if d.list.Current() != nil {
		p := &replyPanel{}
		d.panel = p
		p.sync(d)
	}
}

func (p *replyPanel) box() *editor.Box { return &p.text }

// putAway keeps the text for when the session's panel is next opened. A choice is not kept: its menu may be gone by then.
func (p *replyPanel) putAway(drafts map[string]string) {
	if _, isChoice := p.choice(); p.editing == 0 && !isChoice && !p.text.Empty() {
		drafts[p.id] = p.text.Text()
	}
}

// sync turns to the selected session. It closes the panel if its own has gone, so that no text reaches another.
func (p *replyPanel) sync(d *desk) {
	row := d.list.Current()
	if p.id != "" && d.list.Row(p.id) == nil {
		d.history.add(p.text.Take())
		row = nil
	}
	if row == nil {
		d.closePanel()
		return
	}
	if row.ID != p.id {
		p.putAway(d.drafts)
		*p = replyPanel{id: row.ID, dialog: row.Dialog, choices: len(row.Choices)}
		p.text.Set(d.drafts[p.id])
		delete(d.drafts, p.id)
	}
	if p.text.Empty() || p.dialog == row.Dialog { // the choices may be read a moment after the dialog is seen
		p.dialog, p.choices = row.Dialog, len(row.Choices)
	}
}

// follow keeps the waiting replies, and the unread mark, in step with the row.
func (p *replyPanel) follow(d *desk) {
	row := d.list.Current()
	if row.Unread && p.read != row.Alerts+1 {
		p.read = row.Alerts + 1
		markRead(d, row)
	}
	if counted := [2]int{row.Queued, row.Unconfirmed}; counted != p.counted {
		p.counted = counted
		p.fetch(d)
	}
}

func (p *replyPanel) fetch(d *desk) {
	id := p.id
	do(d.loop, "replies "+id, session.Replies{Session: id}, func(replies []store.Reply, _ error) {
		if p.id == id {
			p.waiting = replies
		}
	})
}

// choice returns the number in the box, if it is meant for a menu.
func (p *replyPanel) choice() (int, bool) {
	n, err := strconv.Atoi(strings.TrimSpace(p.text.Text()))
	return n, err == nil && p.dialog != "" && p.choices > 0 && p.editing == 0
}

func (p *replyPanel) press(m *model, key tea.KeyPressMsg) {
	action, found := m.keys.action(key, p.text.Empty()), commandCompletions(p.text.Text(), inReplies)
	if p.menu.press(action, &p.text, found) {
		return
	}
	switch {
	case p.editing != 0:
		p.pressEditing(m, action, key)
	case action == "submit" || action == "submitAttach" || action == "afterTurn":
		// A bare prefix may be one of the agent's commands, so only a choice in the menu completes it.
		if len(found) > 0 && p.menu.at > 0 {
			p.text.Set(found[p.menu.at].text)
		}
		p.submit(m, action == "afterTurn")
	case action == "clearDraft":
		p.clearDraft(m.desk)
	case action == "editWaiting":
		p.editNext(m.desk)
	case action == "complete" && p.text.Empty():
		nextAsking(m.desk)
	case action == "pageUp":
		m.scrollPage(1)
	case action == "pageDown":
		m.scrollPage(-1)
	case action == "back" || action == "quit":
		m.closePanel()
	case action != "fold":
		m.shared(key, p.text.Empty())
	}
}

func (p *replyPanel) submit(m *model, afterTurn bool) {
	n, isChoice := p.choice()
	switch {
	case strings.TrimSpace(p.text.Text()) == "":
		m.keyboard.attachSelected()
	case isChoice && (n < 1 || n > p.choices):
		m.status.report(fmt.Errorf("there is no choice %d\nhint: the choices are 1 to %d", n, p.choices))
	case isChoice:
		p.text.Take()
		do(m.loop, p.id, session.Answer{Session: p.id, Choice: n, Dialog: p.dialog}, nil)
	case m.runCommand(&p.text, inReplies):
	default:
		text := p.text.Take()
		sendReply(m.desk, session.Send{Session: p.id, Text: unescaped(text), AfterTurn: afterTurn}, text)
	}
}

func (p *replyPanel) clearDraft(d *desk) {
	if text := p.text.Take(); strings.TrimSpace(text) != "" {
		sendReply(d, session.Send{Session: p.id, Text: unescaped(text), Clear: true}, text)
	} else {
		do(d.loop, p.id, session.ClearDraft{Session: p.id}, nil)
	}
}

// sendReply sends in the order typed. On an error the text, as typed, returns to that session's box.
func sendReply(d *desk, send session.Send, typed string) {
	var sent session.Sent
	d.change("replies "+send.Session, func(ctx context.Context) (err error) {
		if sent, err = session.Do(ctx, d.home, send); err != nil {
			err = errors.Join(err, appendHistory(d.home, typed)) // here, since the list may have closed
		}
		return err
	}, func(err error) {
		switch p := d.replying(); {
		case err != nil && p != nil && p.id == send.Session:
			d.giveBack(&p.text, typed)
		case err != nil:
			var box editor.Box
			box.Set(d.drafts[send.Session])
			d.giveBack(&box, typed)
			d.drafts[send.Session] = box.Text()
		case sent.Held == "":
			d.status.confirm(append([]string{"sent"}, d.unseen(sent.Notices)...)...)
		default:
			d.status.confirm(d.unseen(sent.Notices)...)
		}
	})
}

// editNext puts the next waiting reply in the box, from the newest back. What the box held goes to the history.
func (p *replyPanel) editNext(d *desk) {
	if len(p.waiting) == 0 {
		d.status.say("no reply is waiting")
		return
	}
	at := slices.IndexFunc(p.waiting, func(r store.Reply) bool { return r.Seq == p.editing })
	if !p.text.Empty() && (at < 0 || p.waiting[at].Text != p.text.Text()) {
		d.history.add(p.text.Text())
	}
	if at <= 0 {
		at = len(p.waiting)
	}
	p.editing = p.waiting[at-1].Seq
	p.text.Set(p.waiting[at-1].Text)
}

func (p *replyPanel) pressEditing(m *model, action string, key tea.KeyPressMsg) {
	seq, text := p.editing, p.text.Text()
	switch {
	case action == "editWaiting":
		p.editNext(m.desk)
		return
	case action == "stop" || action == "submit" && strings.TrimSpace(text) == "":
		m.history.add(text)
		do(m.loop, "replies "+p.id, session.CancelReply{Session: p.id, Seq: seq}, nil)
	case action == "submit":
		m.history.add(text) // the reply may have been typed meanwhile
		do(m.loop, "replies "+p.id, session.EditReply{Session: p.id, Seq: seq, Text: text}, nil)
	case action == "newline" || action == "editor":
		m.shared(key, false)
		return
	case action == "up":
		p.text.Move(-1, m.boxWidth())
		return
	case action == "down":
		p.text.Move(1, m.boxWidth())
		return
	case action != "back" && action != "quit":
		p.text.Press(key)
		return
	}
	p.editing = 0
	p.text.Take()
	p.fetch(m.desk)
}

func confirmSent(d *desk, what string) func(session.Sent, error) {
	return func(sent session.Sent, err error) {
		if err == nil && sent.Held != "" {
			d.status.confirm(what + " is queued: " + sent.Held)
		} else if err == nil {
			d.status.confirm(what + " went to the agent")
		}
	}
}
