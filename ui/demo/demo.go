// Package demo is a tour of roost with scripted agents. They run no command and touch no file.
package demo

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"roost/config"
	"roost/profile"
	"roost/session"
	"roost/session/store"
	"roost/ui"
)

// Run opens the list on a temporary home, and removes it with all its sessions however the list ends.
func Run(ctx context.Context) (err error) {
	// This outlasts the list's own handler, so that no signal cuts the wait for the sweeper short.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	root, sweep, err := startSweeper()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sweep()) }()
	home, dir := homeIn(root), filepath.Join(root, "shop")
	if err := prepare(home, dir); err != nil {
		return err
	}

	launched := make(chan error, 1)
	go func() { launched <- launchTour(context.WithoutCancel(ctx), home, dir) }()
	err = ui.Run(ctx, home, dir)
	return errors.Join(err, <-launched)
}

// prepare gives the demo settings of its own. The user's rules for the environment carry over,
// since a real agent can be started from its list.
func prepare(home store.Home, dir string) error {
	if err := errors.Join(home.Prepare(), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	users, err := config.Load(dir)
	if err != nil {
		return err
	}
	settings := struct {
		profile.EnvRules
		Keys           map[string]profile.Keys `json:"keys"`
		DefaultProfile string                  `json:"defaultProfile"`
		WorkspaceEnv   string                  `json:"workspaceEnv"`
	}{users.Env, users.Keys, "demo", "off"}
	return errors.Join(store.WriteJSON(home.Path("roost.json"), settings), os.Setenv("ROOST_HOME", home.Dir))
}

func launchTour(ctx context.Context, home store.Home, dir string) error {
	// The selection starts on the first to be launched, which soon asks.
	for _, s := range slices.Backward(tour()) {
		launch := session.Launch{Profile: "demo", Model: s.model, Name: s.task, Task: s.task, Dir: dir}
		if _, err := session.Do(ctx, home, launch); err != nil {
			return err
		}
	}
	return nil
}
