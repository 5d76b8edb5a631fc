package profile

import (
	"maps"
	"slices"
	"strings"
)

// Each list holds names separated by spaces; a final * makes a prefix.
const (
	// These describe the launcher's terminal and shell, which are not the agent's.
	terminalVars = "TERM TERM_PROGRAM TERM_PROGRAM_VERSION TERM_SESSION_ID LC_TERMINAL LC_TERMINAL_VERSION " +
		"TERMINAL_EMULATOR VTE_VERSION TMUX TMUX_PANE STY WINDOW WINDOWID ZELLIJ HERDR_PANE_ID " +
		"ALACRITTY_WINDOW_ID ALACRITTY_SOCKET GHOSTTY_RESOURCES_DIR WT_SESSION WT_PROFILE_ID GPG_TTY SSH_TTY " +
		"COLUMNS LINES PWD OLDPWD SHLVL _ VSCODE_* KONSOLE_* ITERM_* KITTY_* WEZTERM_* ZELLIJ_*"

	// With these, a session launched from inside another would speak as that one.
	identityVars = "ROOST_JOB_ID ROOST_JOB_TOKEN ROOST_SOCKET ROOST_JOB_DIR PI_JOB_ID PI_JOB_TOKEN PI_DAEMON_SOCK PI_JOB_DIR"

	// With these, Claude Code acts as a child session and saves no transcript.
	nestingVars = "CLAUDECODE CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_SESSION_ID CLAUDE_CODE_MESSAGING_SOCKET " +
		"CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH CLAUDE_CODE_SESSION_ATTENDED " +
		"CLAUDE_CODE_HOST_SESSION_ID CLAUDE_AGENT_SDK_VERSION CLAUDE_PID AI_AGENT"

	// These pass even without inheritEnv, the proxies in any case.
	basicVars = "PATH HOME USER LOGNAME SHELL LANG COLORTERM TMPDIR LC_*"
	proxyVars = "HTTP_PROXY HTTPS_PROXY NO_PROXY ALL_PROXY"

	// These say where an agent and its conversations are, so a resume needs their values. None is a secret.
	locationVars = "PATH CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME QWEN_HOME COPILOT_HOME PI_CODING_AGENT_DIR " +
		"OPENCODE_CONFIG OPENCODE_CONFIG_DIR KIMI_CODE_HOME KIMI_SHARE_DIR XDG_CONFIG_HOME XDG_DATA_HOME"
)

// EnvRules say which variables reach an agent. The zero value passes everything on.
type EnvRules struct {
	Inherit *bool    `json:"inheritEnv,omitempty"` // nil is true
	Deny    []string `json:"envDenyList,omitempty"`
	Allow   []string `json:"envAllowList,omitempty"`
}

// Inherits reports whether an agent starts from the whole of its launcher's environment.
func (r EnvRules) Inherits() bool { return r.Inherit == nil || *r.Inherit }

// Apply returns an agent's environment, sorted and with each name once.
// Both arguments hold K=V entries, and the profile's win.
func (r EnvRules) Apply(inherited, profileEnv []string) []string {
	removed := strings.Fields(terminalVars + " " + identityVars + " " + nestingVars)
	basic, proxies := strings.Fields(basicVars), strings.Fields(proxyVars)

	vars := byName(inherited)
	if !r.Inherits() {
		maps.DeleteFunc(vars, func(name, _ string) bool {
			return !listed(basic, name) && !listed(proxies, strings.ToUpper(name)) && !slices.Contains(r.Allow, name)
		})
	}
	maps.Copy(vars, byName(profileEnv))
	maps.DeleteFunc(vars, func(name, _ string) bool {
		return listed(removed, name) || listed(r.Deny, name) && !slices.Contains(r.Allow, name)
	})
	return entries(vars)
}

// Environ returns the profile's env as sorted K=V entries. One with an unset placeholder goes.
func (p Profile) Environ(v Values) []string {
	vars := make(map[string]string, len(p.Env))
	for name, template := range p.Env {
		if value, ok := v.Fill(template); ok {
			vars[name] = value
		}
	}
	return entries(vars)
}

// Keep splits an environment into what a record may store:
// PATH and the agents' config directories by value, and the rest by name alone.
func Keep(env []string) (kept map[string]string, names []string) {
	locations := strings.Fields(locationVars)
	kept = map[string]string{}
	for name, value := range byName(env) {
		if listed(locations, name) {
			kept[name] = value
		} else {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return kept, names
}

// MissingCredentials returns those of names that look like credentials and that env lacks.
func MissingCredentials(names, env []string) []string {
	have := byName(env)
	var missing []string
	for _, name := range names {
		if _, ok := have[name]; !ok && credential(name) {
			missing = append(missing, name)
		}
	}
	return missing
}

// credential goes by whole words, so that MAX_THINKING_TOKENS and KEYTIMEOUT are none.
// A shell's or desktop's per-login key, such as STARSHIP_SESSION_KEY, is none either.
func credential(name string) bool {
	name = strings.ToUpper(name)
	if strings.HasSuffix(name, "_SESSION_KEY") || strings.HasPrefix(name, "GIT_CONFIG_KEY_") || name == "XDG_ACTIVATION_TOKEN" {
		return false
	}
	for word := range strings.SplitSeq(name, "_") {
		switch word {
		case "KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIALS", "PAT":
			return true
		}
	}
	return false
}

func listed(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return name == pattern || wild && strings.HasPrefix(name, prefix)
	})
}

func byName(env []string) map[string]string {
	vars := make(map[string]string, len(env))
	for _, entry := range env {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			vars[name] = value
		}
	}
	return vars
}

// entries is never nil, which os/exec would take to mean "inherit everything".
func entries(vars map[string]string) []string {
	env := make([]string, 0, len(vars))
	for name, value := range vars {
		env = append(env, name+"="+value)
	}
	slices.Sort(env)
	return env
}
