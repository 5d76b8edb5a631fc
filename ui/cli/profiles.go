package cli

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"roost/config"
	"roost/profile"
	"roost/session/store"
	"roost/signals"
)

// listedProfile is a profile with what is true of it on this machine.
type listedProfile struct {
	profile.Profile
	Env       []string `json:"env,omitempty"` // names only: the values may be keys, and this output gets pasted
	Installed bool     `json:"installed"`
	Default   bool     `json:"default"`
}

func profilesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "profiles", Aliases: []string{"agents"}, Args: cobra.NoArgs,
		Short: "List every profile, its source and whether it is installed",
		RunE: action(func(_ context.Context, home store.Home, _ []string) error {
			settings, err := config.Load(".")
			if err != nil {
				return err
			}
			warn(settings.Notices()...)
			path := os.Getenv("PATH")
			next := settings.DefaultFor(home.LastProfile(), path)
			var list []listedProfile
			for _, p := range settings.Profiles() {
				list = append(list, listedProfile{p, slices.Sorted(maps.Keys(p.Env)), p.Installed(path), p.Name == next})
			}
			if asJSON {
				return printJSON(list)
			}
			table := [][]string{{"NAME", "INSTALLED", "SOURCE", "DESCRIPTION"}}
			for _, p := range list {
				table = append(table, p.cells())
			}
			return printTable(table)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of profiles, with their keys")
	return cmd
}

func (p listedProfile) cells() []string {
	installed := "no"
	if p.Installed {
		installed = "yes"
	} else if len(p.Command) == 0 {
		installed = "-"
	}
	about := signals.Inert(p.Description, 80)
	if p.Untested {
		about += " (untested)"
	}
	if p.Default {
		about += " (default)"
	}
	return []string{p.Name, installed, signals.Inert(p.Source, 4096), strings.TrimSpace(about)}
}
