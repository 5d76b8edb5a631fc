package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"

	"roost/profile"
)

// checkCodexSandbox checks bubblewrap and the user namespaces that it needs, in which Codex runs its commands.
func checkCodexSandbox(ctx context.Context, env []string) []Finding {
	bwrap := profile.LookPath("bwrap", valueOf(env, "PATH"))
	fix := namespaceFix()
	switch {
	case bwrap == "" && fix != "":
		return []Finding{{Warn, "codex's sandbox: bwrap is not on PATH, and user namespaces are restricted", "install the bubblewrap package; " + fix}}
	case bwrap == "":
		return []Finding{{Note, "codex's sandbox: bwrap is not on PATH, so codex falls back on its own copy", "install the bubblewrap package"}}
	}
	if _, err := probe(ctx, env, bwrap, "--unshare-user", "--unshare-net", "--ro-bind", "/", "/", "/bin/sh", "-c", ":"); err != nil {
		if fix == "" {
			fix = "allow unprivileged user namespaces (WSL 1 and most containers have none)"
		}
		return []Finding{{Warn, fmt.Sprintf("codex's sandbox: %s failed: %v", bwrap, err), fix}}
	}
	return []Finding{{OK, "codex's sandbox: " + bwrap + " works", ""}}
}

// namespaceFix returns the way past a kernel setting that restricts user namespaces, or "" if none does.
func namespaceFix() string {
	for _, s := range []struct{ file, bad, fix string }{
		{"user/max_user_namespaces", "0", "sudo sysctl -w user.max_user_namespaces=10000"},
		{"kernel/unprivileged_userns_clone", "0", "sudo sysctl -w kernel.unprivileged_userns_clone=1"},
		{"kernel/apparmor_restrict_unprivileged_userns", "1", "load AppArmor's bwrap-userns-restrict profile (Ubuntu 24.04 has it in apparmor-profiles)"},
	} {
		if value, err := os.ReadFile("/proc/sys/" + s.file); err == nil && strings.TrimSpace(string(value)) == s.bad {
			return s.fix
		}
	}
	return ""
}
