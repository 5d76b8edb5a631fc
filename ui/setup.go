package ui

import (
	"context"
	"fmt"
	"image/color"
	"os"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"roost/config"
	"roost/screen"
	"roost/session/store"
	"roost/ui/look"
)

// setup is what the list reads from files and the environment.
type setup struct {
	settings       *config.Settings
	keys           keymap
	defaultProfile string
	installed      map[string]bool // by profile
	userHome       string
	notices        []string
}

// loadSetup never fails: with unusable settings the list still shows the sessions, and says why none starts.
func loadSetup(home store.Home, dir string) setup {
	var s setup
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
	s.installed = map[string]bool{}
	for _, p := range s.settings.Profiles() {
		s.installed[p.Name] = p.Installed(os.Getenv("PATH"))
	}
	s.userHome, _ = os.UserHomeDir() // without one, paths are shown in full
	return s
}

func (m *model) adopt(s setup) {
	m.setup = s
	m.alerts.setStyle(s.settings.Notify)
}

// unseen returns the notices that are not already under the header.
func (m *model) unseen(notices []string) []string {
	return slices.DeleteFunc(notices, func(notice string) bool { return slices.Contains(m.notices, notice) })
}

// reload reads the settings again, then runs next if there is one.
func (m *model) reload(next step) {
	m.background(func() step {
		s := loadSetup(m.home, m.dir)
		return func() {
			if m.adopt(s); next != nil {
				next()
			}
		}
	})
}

// colours is what is known of the terminal. The first frame goes by the last one seen, so it waits for no answer.
type colours struct {
	known   screen.Terminal
	profile colorprofile.Profile
	fresh   bool // this terminal has said something
}

func (c *colours) theme() look.Theme {
	var r, g, b int
	if _, err := fmt.Sscanf(c.known.Background, xColour, &r, &g, &b); err != nil || c.profile < colorprofile.ANSI256 {
		return look.Basic()
	}
	if luma := (299*r + 587*g + 114*b) / 1000; luma > 0x8000 {
		return look.Light()
	}
	return look.Dark()
}

const xColour = "rgb:%04x/%04x/%04x"

func formatColour(c color.Color) string {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf(xColour, r, g, b)
}

// learn takes an answer from the terminal and saves it, for hosts to answer their agents with.
func (c *colours) learn(m *model, msg tea.Msg) {
	if !c.fresh {
		c.fresh, c.known.Kitty = true, false // a terminal without it says nothing
	}
	switch msg := msg.(type) {
	case tea.ForegroundColorMsg:
		c.known.Foreground = formatColour(msg.Color)
	case tea.BackgroundColorMsg:
		c.known.Background = formatColour(msg.Color)
	case tea.KeyboardEnhancementsMsg:
		c.known.Kitty = true
	}
	m.theme = c.theme()
	known := c.known
	m.change("terminal", func(context.Context) error { return m.home.SaveTerminal(known) }, nil)
}
