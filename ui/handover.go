package ui

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"roost/session"
	"roost/session/store"
	"roost/ui/attach"
	"roost/ui/tty"
)

// keyboard feeds the terminal's events to the model, and stops at the very key that hands the terminal over.
type keyboard struct {
	*desk
	terminal *tty.Terminal
	alerts   *alerts
	input    func(tea.Msg)

	reading sync.WaitGroup
	busy    bool      // a Read is in progress
	next    *handover // waits for that Read to return
	lent    bool
	gone    bool
}

// A handover runs while the list is off the screen. It gets the bytes typed since the key that asked for it.
type handover struct {
	run  func(typed []byte, alerts <-chan []byte) error
	then func()
}

func (k *keyboard) listen() {
	k.busy = true
	k.reading.Add(1)
	k.background(func() step {
		defer k.reading.Done()
		events, err := k.terminal.Read()
		return func() {
			k.busy = false
			if k.gone = err != nil; k.gone {
				k.cmds = append(k.cmds, tea.Quit)
				return
			}
			k.deliver(events)
		}
	})
}

func (k *keyboard) deliver(events []tty.Event) {
	for len(events) > 0 && k.next == nil {
		k.input(events[0].Msg)
		events = events[1:]
	}
	if k.next == nil {
		k.listen()
		return
	}
	h := k.next
	k.next, k.lent = nil, true
	k.cmds = append(k.cmds, tea.Exec(execFunc(func() error {
		var typed []byte
		for _, event := range append(events, k.terminal.Settle()...) {
			if typed = append(typed, event.Typed...); event.Typed == nil {
				go k.send(event.Msg)
			}
		}
		defer k.alerts.reclaim()
		return h.run(typed, k.alerts.lend())
	}), func(err error) tea.Msg {
		return step(func() {
			k.lent = false
			k.status.report(err)
			h.then()
			k.reload(nil)
			k.listen()
		})
	}))
}

func (k *keyboard) handOver(h handover) {
	if k.lent {
		return
	}
	if k.next = &h; k.busy {
		k.terminal.Interrupt()
	}
}

func (k *keyboard) stop() {
	k.terminal.Interrupt()
	k.reading.Wait()
}

// execFunc is a tea.ExecCommand that uses the process's own terminal.
type execFunc func() error

func (f execFunc) Run() error        { return f() }
func (execFunc) SetStdin(io.Reader)  {}
func (execFunc) SetStdout(io.Writer) {}
func (execFunc) SetStderr(io.Writer) {}

func (k *keyboard) attachSelected() {
	if row := k.list.Current(); row != nil {
		k.attach(row)
	}
}

func (k *keyboard) attach(row *store.Row) {
	if row.Unreachable {
		k.status.say(row.Host + " is unreachable; its sessions come back with it")
		return
	}
	if !row.Alive && !k.reopens(row) {
		k.list.Reveal(row.ID)
		if k.replying() == nil {
			toggleReply(k.desk)
		}
		k.status.say("it has ended: a reply or " + k.keys.label("resume") + " starts it again")
		return
	}
	options := attach.Options{Order: k.list.Reachable(k.list.Order(row.ID)), Start: row.ID, Keys: k.keys.byAction, Banner: true}
	ended := !row.Alive
	var resumed session.Launched
	var result attach.Result
	k.handOver(handover{
		run: func(typed []byte, alerts <-chan []byte) (err error) {
			if ended { // here, so that keys typed meanwhile reach the agent and not the task box
				if resumed, err = session.Do(k.ctx, k.home, session.Resume{Session: options.Start}); err != nil {
					return err
				}
			}
			options.Typed, options.Alerts, options.Modes = typed, alerts, k.terminal.Modes()
			// What was typed for an agent that has ended must not start a task.
			if result, err = attach.Run(k.ctx, k.home, options); !result.Ended {
				k.terminal.Unread(result.Typed)
			}
			return err
		},
		then: func() {
			if k.status.confirm(k.unseen(resumed.Notices)...); result.Last != "" {
				k.list.Reveal(result.Last)
			}
		},
	})
	k.closePanel()
}

// reopens reports whether a resume only opens a conversation again. One key must not run a job a second time.
func (k *keyboard) reopens(row *store.Row) bool {
	if row.Conversation != "" || row.Driven {
		return true
	}
	p, err := k.settings.Profile(row.Profile)
	return err == nil && row.Host == "" && len(p.Resume) > 0 && !p.ResumesByID()
}

// editOutside edits the box's text in the user's editor.
func (k *keyboard) editOutside() {
	box := k.panel.box()
	text := box.Text()
	k.handOver(handover{
		run: func([]byte, <-chan []byte) error {
			return k.terminal.Cooked(func() error { return runEditor(&text) })
		},
		then: func() { box.Set(text) },
	})
}

// runEditor leaves the text as it was if the editor fails, which is how vim's :cq cancels.
func runEditor(text *string) error {
	file, err := os.CreateTemp("", "roost-*.md")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(*text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	// As for git, the variable is a shell command: "code --wait".
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	cmd := exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", file.Name())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor %q failed: %w\nhint: name yours in VISUAL or EDITOR", editor, err)
	}
	edited, err := os.ReadFile(file.Name())
	if err == nil {
		*text = strings.TrimRight(strings.TrimPrefix(string(edited), "\ufeff"), "\r\n")
	}
	return err
}
