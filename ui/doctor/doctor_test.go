package doctor

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestProbeGivesUpOnAProgramThatHangs(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := probe(ctx, os.Environ(), "/bin/sh", "-c", "sleep 600 & wait"); err == nil || !strings.Contains(err.Error(), "no answer") {
		t.Errorf("got %v", err)
	}
}

func TestEvidenceOfALoginTellsNoValue(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, ".credentials.json")
	if err := os.WriteFile(file, nil, 0); err != nil {
		t.Fatal(err)
	}
	claude := knownAgents()[0]
	for want, env := range map[string][]string{
		"":                         {"HOME=" + dir},
		file + " exists":           {"HOME=" + dir, "CLAUDE_CONFIG_DIR=" + dir},
		"ANTHROPIC_API_KEY is set": {"HOME=" + dir, "ANTHROPIC_API_KEY=secret"},
	} {
		if got := claude.evidence(env); got != want {
			t.Errorf("%q: got %q, want %q", env, got, want)
		}
	}
}
