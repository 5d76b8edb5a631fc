package driver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"roost/profile"
	"roost/session/agent"
)

func TestOnlyTheLineOverTheLimitIsSkipped(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	var got []string
	readLines(strings.NewReader("a\n"+long+"\n"+long+long+"\nb"), 150_000, func(line []byte, _ bool) { got = append(got, string(line)) })
	if !slices.Equal(got, []string{"a\n", long + "\n", "", "b"}) {
		t.Errorf("got %.10q", got)
	}
}

func TestGeminiBillingFollowsItsSettings(t *testing.T) {
	home := t.TempDir()
	c := agent.Config{Argv: []string{"gemini"}, Env: []string{"HOME=" + home}}
	allowed := func() (choices []string) {
		for _, choice := range []string{profile.BillAuto, profile.BillSubscription, profile.BillAPI} {
			if _, err := Bill(c, choice); err == nil {
				choices = append(choices, choice)
			}
		}
		return choices
	}
	if got := allowed(); !slices.Equal(got, []string{"auto", "api"}) {
		t.Errorf("with no settings: %q", got)
	}
	_ = os.Mkdir(filepath.Join(home, ".gemini"), 0o700)
	if err := os.WriteFile(filepath.Join(home, ".gemini", "settings.json"), []byte(`{"security": {"auth": {"selectedType": "oauth-personal"}}} // mine`+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := allowed(); !slices.Equal(got, []string{"auto", "subscription"}) {
		t.Errorf("with a Google login: %q", got)
	}
}
