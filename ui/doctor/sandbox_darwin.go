package doctor

import "context"

// checkCodexSandbox has nothing to check: Codex uses Seatbelt, which is part of macOS.
func checkCodexSandbox(context.Context, []string) []Finding { return nil }
