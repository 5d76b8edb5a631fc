package ui

import (
	"context"
	"fmt"
	"image/color"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"roost/screen"
	"roost/ui/look"
)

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
func (c *colours) learn(l *loop, msg tea.Msg) {
	if !c.fresh {
		c.fresh, c.known.Kitty = true, false // a terminal without it says nothing
	}
	switch msg := msg.(type) {
	case tea.ForegroundColorMsg:
		c.known.Foreground = formatColour(msg.Color)
	case tea.BackgroundColorMsg:
		c.known.Background = formatColour(msg.Color)
	case uv.UnknownOscEvent:
		c.known.LearnColour(string(msg))
	case tea.KeyboardEnhancementsMsg:
		c.known.Kitty = true
	}
	known := c.known
	l.change("terminal", func(context.Context) error { return l.home.SaveTerminal(known) }, nil)
}
