package driver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tailscale/hujson"

	"roost/profile"
	"roost/session/agent"
	"roost/session/proc"
)

// Bill returns the environment in which the agent bills as chosen, or refuses. It never touches a stored login.
// With no choice, a driven agent gets auto and any other is left alone.
func Bill(c agent.Config, choice string) ([]string, error) {
	if choice == "" && !c.Profile.Driven() {
		return c.Env, nil
	}
	choice = cmp.Or(choice, profile.BillAuto)
	program := filepath.Base(c.Argv[0])
	switch {
	case c.Profile.Mode == profile.ModeClaudeStream || program == "claude":
		return billClaude(c.Env, choice)
	case choice == profile.BillAuto: // the others go by their stored login
	case c.Profile.Mode == profile.ModeCodexServer: // it is asked as it starts
		if choice == profile.BillSubscription {
			return without(c.Env, "CODEX_API_KEY", "OPENAI_API_KEY"), nil
		}
	case program == "codex":
		return nil, errors.New("codex's terminal has no way to choose billing that leaves your login alone\nhint: use the profile codex-server")
	case program == "gemini":
		return c.Env, checkGemini(c.Env, choice)
	default:
		return nil, fmt.Errorf("roost has no way to choose how %s bills\nhint: leave billing out, and set it in the agent", program)
	}
	return c.Env, nil
}

func billClaude(env []string, choice string) ([]string, error) {
	keys := []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}
	clouds := []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return agent.Getenv(env, name) != "" })
	}
	switch {
	case choice == profile.BillAPI && !has(keys...) && !has(clouds...):
		return nil, errors.New("claude cannot bill the API without a key\nhint: set ANTHROPIC_API_KEY")
	case choice == profile.BillSubscription:
		return without(env, append(keys, clouds...)...), nil
	// Without its key, a gateway would be sent the subscription's token.
	case choice == profile.BillAuto && has(keys...) && !has(append(clouds, "ANTHROPIC_BASE_URL")...) && claudeLoggedIn(env):
		return without(env, keys...), nil
	}
	return env, nil
}

// claudeLoggedIn asks only whether a login exists, and reads none.
func claudeLoggedIn(env []string) bool {
	dir := cmp.Or(agent.Getenv(env, "CLAUDE_CONFIG_DIR"), filepath.Join(agent.Getenv(env, "HOME"), ".claude"))
	_, err := os.Stat(filepath.Join(dir, ".credentials.json"))
	return err == nil || agent.Getenv(env, "CLAUDE_CODE_OAUTH_TOKEN") != "" ||
		runtime.GOOS == "darwin" && exec.Command("/usr/bin/security", "find-generic-password", "-s", "Claude Code-credentials").Run() == nil
}

// checkGemini refuses billing that is not what Gemini's settings select. They beat the environment,
// only a file of root's overrides them, and choosing over ACP clears the stored login.
func checkGemini(env []string, choice string) error {
	home := cmp.Or(agent.Getenv(env, "GEMINI_CLI_HOME"), agent.Getenv(env, "HOME"))
	data, _ := os.ReadFile(filepath.Join(home, ".gemini", "settings.json")) // with none, it takes an API key
	data, _ = hujson.Standardize(data)
	selected := decode[struct {
		Security struct{ Auth struct{ SelectedType string } }
	}](data).Security.Auth.SelectedType
	if (selected == "oauth-personal") == (choice == profile.BillSubscription) {
		return nil
	}
	return fmt.Errorf("gemini cannot be given %s billing without changing its stored login\nhint: choose it inside gemini, with /auth", choice)
}

func without(env []string, names ...string) []string {
	return proc.Unset(env, func(name string) bool { return slices.Contains(names, name) })
}
