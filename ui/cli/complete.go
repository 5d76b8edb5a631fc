package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"roost/config"
	"roost/session"
	"roost/session/store"
)

// completeSession completes a first argument with sessions' names.
func completeSession(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return completeSessions(cmd, args, typed)
}

// completeSessions completes every argument with sessions' names.
func completeSessions(cmd *cobra.Command, args []string, typed string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	dir, _ := config.StateDir()
	home := store.Home{Dir: dir}
	rows, _ := session.Do(cmd.Context(), home, session.List{})
	for _, row := range append(rows, session.RowsAfter(cmd.Context(), home, typed)...) {
		if row.Host != "" {
			row.Name = row.Host + ":" + row.Name
		}
		if !slices.Contains(args, row.Name) {
			names = append(names, cobra.CompletionWithDesc(row.Name, string(row.State)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeSetting completes with names from the settings.
func completeSetting(names func(*cobra.Command, *config.Settings) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		settings, err := config.Load(".")
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return names(cmd, settings), cobra.ShellCompDirectiveNoFileComp
	}
}

func profileNames(_ *cobra.Command, s *config.Settings) (names []string) {
	for _, p := range s.Profiles() {
		names = append(names, cobra.CompletionWithDesc(p.Name, p.Description))
	}
	return names
}

func presetNames(_ *cobra.Command, s *config.Settings) []string {
	return slices.Sorted(maps.Keys(s.Presets))
}

func modelNames(cmd *cobra.Command, s *config.Settings) (ids []string) {
	name, _ := cmd.Flags().GetString("profile")
	p, _ := s.Profile(name)
	for _, model := range p.Models {
		ids = append(ids, model.ID)
	}
	return ids
}
