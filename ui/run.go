// Package ui is the list: every session on one screen, with a box that starts the next.
//
// The root model only routes. Keys and slash commands are rows in the tables of keys.go and commands.go,
// which lead to a feature: a type that holds its own state, or a function of the desk that they all share.
// A panel takes the place of the task box, and a page takes the whole screen.
// Update waits for no host, git or disk: such work goes through the loop and comes back as a step.
package ui

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"roost/session"
	"roost/session/store"
	"roost/ui/tty"
)

// framesPerSecond bounds a key's wait for its frame at 8 ms. Bubble Tea stops its ticker while idle.
const framesPerSecond = 120

// Run shows the list until the user quits or a signal ends it. New sessions start in dir.
func Run(ctx context.Context, home store.Home, dir string) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	terminal, err := tty.Open(os.Stdin, os.Stdout)
	if err != nil {
		return err
	}
	opened := time.Now()
	watcher, err := session.WatchAll(ctx, home)
	if err != nil {
		terminal.Close()
		return err
	}

	// Detect would run `tmux info` before the first frame.
	profile := colorprofile.Env(os.Environ())
	m := newModel(ctx, home, loadSetup(home, dir))
	m.keyboard.terminal = terminal
	m.alerts.print, m.alerts.opened, m.alerts.counts = terminal.Print, opened, map[string]int{}
	m.colours = colours{known: home.Terminal(), profile: profile}
	m.theme = m.colours.theme()
	m.width, m.height = terminal.Size()
	rows := watcher.Rows()
	m.list.SetRows(rows)
	m.machines = watcher.Machines()
	// With the rows read, what is left is small wake-ups, and each would set a second thread spinning.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))

	program := tea.NewProgram(m, append(terminal.Options(),
		tea.WithoutSignalHandler(), tea.WithColorProfile(profile), tea.WithFPS(framesPerSecond))...)
	m.send = program.Send
	go m.follow(watcher, rows, m.machines)
	// Quit, unlike a cancelled context, lets attach finish and restore the terminal first.
	defer context.AfterFunc(ctx, func() { program.Send(tea.QuitMsg{}) })()
	_, err = program.Run()

	m.keyboard.stop()
	terminal.Close()
	signalled := ctx.Err() != nil
	stop() // from here Ctrl+C ends the process
	saveErr := m.finish()
	if signalled || m.keyboard.gone {
		err = nil // the terminal may have gone, and with it every write
	}
	return errors.Join(err, saveErr)
}
