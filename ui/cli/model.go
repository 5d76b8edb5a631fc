package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"roost/config"
	"roost/profile"
	"roost/session"
	"roost/session/store"
)

func modelCommand() *cobra.Command {
	var thinking string
	cmd := &cobra.Command{
		Use: "model S|GROUP [MODEL]", Short: "Show or change a session's model",
		Long: "Show or change the model of a session, or of each in a group. The conversation goes on, and no turn is\n" +
			"cut short. An ended session keeps it for its next resume. `off` goes back to the agent's own.",
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: completeSession,
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			model := append(args, "")[1]
			return eachMember(ctx, home, args[0], func(row store.Row, label string) error {
				if model == "" && thinking == "" {
					fmt.Println(label + cmp.Or(row.Model, "the agent's own default"))
					return nil
				}
				set, err := session.Do(ctx, home, session.SetModel{Session: row.ID, Model: model, Thinking: thinking})
				if err != nil {
					return err
				}
				fmt.Println(label + cmp.Or(set.Held, "switched"))
				return nil
			})
		}),
	}
	cmd.Flags().StringVar(&thinking, "thinking", "", "change the thinking level")
	return cmd
}

func modelsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "models [PROFILE]", Short: "List a profile's models, or every installed agent's",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeSetting(profileNames),
		RunE: action(func(ctx context.Context, home store.Home, args []string) error {
			settings, err := config.Load(".")
			if err != nil {
				return err
			}
			warn(settings.Notices()...)
			if len(args) == 0 {
				return printInstalledModels(settings)
			}
			p, err := settings.Profile(args[0])
			if err != nil {
				return err
			}
			offered, err := session.Do(ctx, home, session.AskModels{Profile: p.Name})
			if err != nil {
				return err
			}
			return printModels(p.WithModels(offered), anyModel)
		}),
	}
}

const anyModel = "any other id that the agent knows"

// printInstalledModels starts no agent: each takes seconds, and may want a login.
func printInstalledModels(settings *config.Settings) error {
	profiles := slices.DeleteFunc(settings.Profiles(), func(p profile.Profile) bool { return !p.TakesModel() || !p.Installed(os.Getenv("PATH")) })
	if len(profiles) == 0 {
		warn("no installed agent takes a model\nhint: see what is installed with: roost profiles")
	}
	for _, p := range profiles {
		others := anyModel
		if p.Driven() {
			others = "ask the agent for its own with: roost models " + p.Name
		}
		if err := printModels(p, others); err != nil {
			return err
		}
	}
	return nil
}

func printModels(p profile.Profile, others string) error {
	switch {
	case !p.TakesModel():
		fmt.Printf("%s takes no model\n", p.Name)
		return nil
	case p.Driven():
		fmt.Printf("%s: a session switches between turns, on the same conversation\n", p.Name)
	case len(p.Resume) > 0:
		fmt.Printf("%s: a session switches between turns, by a restart on the same conversation\n", p.Name)
	default:
		fmt.Printf("%s: it has no resume, so a session switches only once stopped, at its next start\n", p.Name)
	}
	models := p.Models
	if !slices.ContainsFunc(models, func(m profile.Model) bool { return m.ID == p.DefaultModel }) {
		models = slices.Insert(slices.Clone(models), 0, profile.Model{ID: p.DefaultModel})
	}
	var table [][]string
	for _, m := range models {
		mark, note := " ", ""
		if m.ID == p.DefaultModel {
			mark, note = "*", " (default)"
		}
		table = append(table, []string{mark + " " + cmp.Or(m.ID, "the agent's own") + note, m.Description})
	}
	return printTable(append(table, []string{"  …", others}))
}
