package web

import (
	"os"
	"path/filepath"
	"strings"

	"roost/config"
	"roost/profile"
)

// launchChoices is what a session in one directory can be started with.
type launchChoices struct {
	Dir            string                   `json:"dir"`
	Home           string                   `json:"home"`
	DefaultProfile string                   `json:"defaultProfile"`
	Worktree       bool                     `json:"worktree"` // what a launch gets that does not say
	Profiles       []profileChoice          `json:"profiles"`
	Presets        map[string]config.Preset `json:"presets"`
	Notices        []string                 `json:"notices,omitempty"`
}

// A profileChoice leaves out the profile's argv and environment, which may hold keys.
type profileChoice struct {
	Name          string          `json:"name"`
	Description   string          `json:"description"`
	Installed     bool            `json:"installed"`
	TakesModel    bool            `json:"takesModel"`
	TakesThinking bool            `json:"takesThinking"`
	Models        []profile.Model `json:"models,omitempty"`
	DefaultModel  string          `json:"defaultModel,omitempty"`
}

func choices(r request) outcome {
	dir, err := filepath.Abs(expandHome(r.URL.Query().Get("dir")))
	if err != nil {
		return failure(err)
	}
	settings, err := config.Load(dir)
	if err != nil {
		return failure(err)
	}
	path := os.Getenv("PATH")
	c := launchChoices{
		Dir: dir, Home: expandHome("~"), DefaultProfile: settings.DefaultFor(r.home.LastProfile(), path),
		Worktree: settings.WorktreeIsolation == "all", Presets: settings.Presets, Notices: settings.Notices(),
	}
	for _, p := range settings.Profiles() {
		if len(p.Command) > 0 {
			c.Profiles = append(c.Profiles, profileChoice{
				p.Name, p.Description, p.Installed(path), p.TakesModel(), p.TakesThinking(), p.Models, p.DefaultModel,
			})
		}
	}
	return result(c, nil)
}

// expandHome does for a typed path what a shell would have.
func expandHome(dir string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(dir+"/", "~/") {
		return home + dir[1:]
	}
	return dir
}
