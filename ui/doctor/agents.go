package doctor

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"roost/config"
	"roost/profile"
)

// probeLimit allows for a dozen Node programs starting at once.
const probeLimit = 15 * time.Second

// agent is what roost knows of a program. Each answers --version.
type agent struct {
	program string
	logins  []place // files that a login leaves
	keys    string  // variables that stand in for a login, separated by spaces
	login   string  // how to log in; empty where there is no evidence to look for
}

// place is a file under the directory in a variable, else under a default in the home directory.
type place struct{ variable, dir, file string }

func knownAgents() []agent {
	return []agent{
		{"claude", []place{{"CLAUDE_CONFIG_DIR", ".claude", ".credentials.json"}},
			"ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY",
			"claude auth login"},
		{"codex", []place{{"CODEX_HOME", ".codex", "auth.json"}}, "", "codex login"},
		{"opencode", []place{{"XDG_DATA_HOME", ".local/share", "opencode/auth.json"}}, "", "opencode auth login"},
		{"gemini", []place{{"GEMINI_CLI_HOME", "", ".gemini/oauth_creds.json"}}, "GEMINI_API_KEY GOOGLE_API_KEY", "gemini"},
		{"pi", []place{{"PI_CODING_AGENT_DIR", ".pi/agent", "auth.json"}}, "ANTHROPIC_API_KEY OPENAI_API_KEY GEMINI_API_KEY", "pi, then /login"},
		{"qwen", []place{{"QWEN_HOME", ".qwen", "oauth_creds.json"}}, "OPENAI_API_KEY", "qwen"},
		{"copilot", nil, "COPILOT_GITHUB_TOKEN GH_TOKEN GITHUB_TOKEN", "copilot login"},
		{"goose", []place{{"XDG_CONFIG_HOME", ".config", "goose/secrets.yaml"}}, "", "goose configure"},
		{"kimi", []place{{"KIMI_CODE_HOME", ".kimi-code", "credentials"}, {"KIMI_SHARE_DIR", ".kimi", "credentials"}}, "", "kimi, then /login"},
		{program: "aider"},
		{program: "amp"},
		{program: "crush"},
		{program: "cursor-agent"},
	}
}

func checkAgents(ctx context.Context, s *config.Settings) []Finding {
	path, env := os.Getenv("PATH"), s.Env.Apply(os.Environ(), nil)
	agents := knownAgents()
	results := make([][]Finding, len(agents))
	var absent []string
	var probes sync.WaitGroup
	for i, a := range agents {
		if file := profile.LookPath(a.program, path); file == "" {
			absent = append(absent, a.program)
		} else {
			probes.Go(func() { results[i] = a.check(ctx, file, env) })
		}
	}
	probes.Wait()

	found := slices.Concat(results...)
	if len(absent) == len(agents) {
		found = append(found, Finding{Warn, "none of these is on PATH: " + strings.Join(absent, ", "), "install one, or see roost without one: roost demo"})
	} else if len(absent) > 0 {
		found = append(found, Finding{Note, "not on PATH: " + strings.Join(absent, ", "), ""})
	}
	// The user's own commands are looked for, and never run.
	for _, p := range s.Profiles() {
		if len(p.Command) == 0 || p.Source == profile.BuiltinSource && p.Name != s.DefaultProfile {
			continue
		}
		if p.Installed(path) {
			found = append(found, Finding{OK, fmt.Sprintf("profile %s runs %s", p.Name, p.Command[0]), ""})
			continue
		}
		f := Finding{Warn, fmt.Sprintf("profile %s runs %s, which is not installed", p.Name, p.Command[0]), "install it, or put its directory on PATH"}
		if p.Name == s.DefaultProfile {
			f.Level, f.Fix = Fail, f.Fix+", or change defaultProfile"
		}
		found = append(found, f)
	}
	if profile.LookPath("git", path) == "" {
		found = append(found, Finding{Warn, "git is not on PATH, so worktrees and diffs will not work", "install git"})
	}
	return found
}

func (a agent) check(ctx context.Context, file string, env []string) []Finding {
	version, err := probe(ctx, env, file, "--version")
	if err != nil {
		return []Finding{{Warn, fmt.Sprintf("%s --version failed: %v", file, err), "run it yourself to see why, or install it again"}}
	}
	f := Finding{OK, fmt.Sprintf("%s: %s at %s", a.program, version, file), ""}
	if p, err := config.Builtin(a.program); err == nil && p.Untested {
		f.Text += " (its profile is untested)"
	}
	if evidence := a.evidence(env); evidence != "" {
		f.Text += "; login: " + evidence
	} else if a.login != "" {
		f.Level = Note
		f.Text += "; no sign of a login, though a keychain or its own settings may hold one"
		f.Fix = "if it asks for one, run: " + a.login
	}
	if a.program == "codex" {
		return append([]Finding{f}, checkCodexSandbox(ctx, env)...)
	}
	return []Finding{f}
}

// evidence names a sign of a login that a session would have. It opens no file and tells no value.
func (a agent) evidence(env []string) string {
	var signs []string
	for _, p := range a.logins {
		dir := valueOf(env, p.variable)
		if dir == "" {
			dir = filepath.Join(valueOf(env, "HOME"), p.dir)
		}
		if _, err := os.Stat(filepath.Join(dir, p.file)); err == nil {
			signs = append(signs, filepath.Join(dir, p.file)+" exists")
		}
	}
	for name := range strings.FieldsSeq(a.keys) {
		if valueOf(env, name) != "" {
			signs = append(signs, name+" is set")
		}
	}
	return strings.Join(signs, ", ")
}

func valueOf(env []string, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// probe runs a short command, away from the terminal, and returns the first line that it prints.
func probe(ctx context.Context, env []string, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	var stdout, stderr head
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// Most agents are a launcher with a child, and both must go.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	switch {
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		return firstLine(append(stdout, stderr...)), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("no answer within %v", probeLimit)
	case len(stderr) > 0:
		return "", fmt.Errorf("%w: %s", err, firstLine(stderr))
	}
	return "", err
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 200-len(*h))]...)
	return len(p), nil
}

func firstLine(text []byte) string {
	line, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	return string(bytes.TrimSpace(line))
}
