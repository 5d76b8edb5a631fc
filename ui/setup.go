package ui

import (
	"os"
	"slices"

	"roost/config"
	"roost/session/store"
)

// setup is what the list reads from files and the environment.
type setup struct {
	dir            string // where new sessions start
	settings       *config.Settings
	keys           keymap
	defaultProfile string
	userHome       string
	notices        []string
}

// loadSetup never fails: with unusable settings the list still shows the sessions, and says why none starts.
func loadSetup(home store.Home, dir string) setup {
	s := setup{dir: dir}
	var err error
	if s.settings, err = config.Load(dir); err != nil {
		s.settings, s.notices = config.Defaults(), []string{err.Error()}
	}
	var problems []config.Problem
	s.keys, problems = newKeymap(s.settings)
	s.notices = append(s.notices, s.settings.Notices()...)
	for _, problem := range problems {
		s.notices = append(s.notices, problem.String())
	}
	s.defaultProfile = s.settings.DefaultFor(home.LastProfile(), os.Getenv("PATH"))
	s.userHome, _ = os.UserHomeDir() // without one, paths are shown in full
	return s
}

// unseen returns the notices that are not already under the header.
func (s *setup) unseen(notices []string) []string {
	return slices.DeleteFunc(notices, func(notice string) bool { return slices.Contains(s.notices, notice) })
}

// reload reads the settings again, then runs next if there is one.
func (d *desk) reload(next step) {
	d.background(func() step {
		s := loadSetup(d.home, d.dir)
		return func() {
			if d.setup = s; next != nil {
				next()
			}
		}
	})
}
