package ui

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"roost/session"
	"roost/session/board"
	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// testModel returns a list whose rows come from the test. What it runs in the background
// finds an empty home, and is not heard from.
func testModel(t testing.TB, settings string, width, height int, rows []store.Row) *model {
	t.Helper()
	home := store.Home{Dir: t.TempDir()}
	t.Setenv("ROOST_HOME", home.Dir)
	t.Setenv("PATH", home.Dir)
	if err := os.WriteFile(home.Path("roost.json"), []byte(`{"defaultProfile": "claude", `+settings+`}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, agent := range []string{"claude", "codex"} {
		if err := os.WriteFile(home.Path(agent), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	s := loadSetup(home, home.Dir)
	s.userHome = "/home/me"
	for i := range s.notices {
		s.notices[i] = strings.ReplaceAll(s.notices[i], home.Dir, "~/.config/roost")
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	s.dir = "/home/me/src/api"
	m := newModel(ctx, home, s)
	m.send, m.now = func(tea.Msg) {}, func() time.Time { return noon }
	var jobs sync.WaitGroup // they may write in the home, which is removed afterwards
	m.start = jobs.Go
	t.Cleanup(jobs.Wait)
	m.theme, m.width, m.height = look.Dark(), width, height
	m.list.SetRows(rows)
	m.refresh()
	return m
}

// typeKeys presses the keys that a terminal would send these bytes for.
func (m *model) typeKeys(keys string) {
	var decoder uv.EventDecoder
	for keys != "" {
		n, event := decoder.Decode([]byte(keys))
		m.input(tea.KeyPressMsg(event.(uv.KeyPressEvent)))
		m.refresh()
		keys = keys[n:]
	}
}

const (
	up, down, left = "\x1b[A", "\x1b[B", "\x1b[D"
	esc            = "\x1b[27u"
)

func (m *model) plainText() string { return ansi.Strip(m.frame.content) }

func busyRows() []store.Row {
	rows := []store.Row{
		{Name: "fix flaky auth test", State: signals.NeedsInput, Model: "haiku", Unread: true, Branch: "roost/fix-flaky-auth-test",
			Question: "Do you want to proceed?", Subject: "go test -count=100 ./auth", Dialog: "d1", Queued: 2, Held: "a menu shows",
			Choices: []string{"Yes", "Yes, and don't ask again for go test", "No, and tell Claude what to do"}},
		{Name: "upgrade postgres", State: signals.NeedsInput, Profile: "codex", Question: "Trust this folder?", Dir: "/home/me/src/infra"},
		{Name: "add rate limits", State: signals.Working, Model: "opus", Text: "Editing limiter.go", ChangedAt: noon.Add(-41 * time.Second)},
		{Name: "翻訳を更新する 🌏", State: signals.Working, Profile: "gemini", Text: "日本語のファイルを編集中", StillSince: noon.Add(-3 * time.Minute)},
		{Name: "scratch", State: signals.Ready, Profile: "shell", Text: "~/src/api $"},
		{Name: "bump the Go toolchain", State: signals.Done, Model: "sonnet", Text: "All tests pass", Unread: true},
		{Name: "publish the docs", State: signals.Failed, Profile: "codex", Text: "token expired", ExitCode: new(1)},
		{Name: "try the new parser", State: signals.Stopped, Text: "Reading parse.go", ChangedAt: noon.Add(-50 * time.Hour)},
	}
	for i := range rows {
		row := &rows[i]
		row.ID, row.CreatedAt = fmt.Sprint("s", i), noon.Add(-time.Duration(i*i+2)*time.Minute)
		row.Alive = row.ExitCode == nil && row.State != signals.Stopped
		if row.Profile == "" {
			row.Profile = "claude"
		}
		if row.Dir == "" {
			row.Dir = "/home/me/src/api"
		}
		if row.ChangedAt.IsZero() {
			row.ChangedAt = row.CreatedAt
		}
	}
	return rows
}

// meteredRows are driven, and have changed lines in worktrees.
func meteredRows() []store.Row {
	rows := busyRows()[:3]
	for i := range rows {
		row, n := &rows[i], int64(i+1)
		row.Driven, row.Worktree, row.Added, row.Removed = true, "/w", 12*i*i+3, i
		row.Context = store.Context{Used: 48_000 * (n + 1), Size: 200_000}
		row.Spend("haiku", store.Usage{Tokens: store.Tokens{Input: 31_400 * n, Output: 900 * n}, Cost: 0.17 * store.Cost(i)})
	}
	return rows
}

func sampleBoard() board.Board {
	user := board.Author{Who: "user"}
	return board.Board{Group: "api", Notes: []board.Note{{By: "review", Text: "keep the public API as it is"}}, Tasks: []board.Task{
		{ID: 1, Title: "agree on the limits", State: board.Done, By: user},
		{ID: 2, Title: "write the limiter", State: board.Claimed, By: user, Owner: &board.Member{Name: "add rate limits"}, Detail: new("One bucket for each tenant.")},
		{ID: 3, Title: "document the 429 response", State: board.Open, By: user, After: []int{2}},
	}}
}

func (m *model) showScreen() {
	m.preview.show("s0", session.Frame{Cols: 120, Lines: []string{
		"\x1b[1m> fix the flaky auth test\x1b[m", "", "",
		"\x1b[32m●\x1b[m \x1b[1mUpdate\x1b[m(auth/session_test.go)",
		"\x1b[31m   - time.Sleep(50 * time.Millisecond)\x1b[m",
		"\x1b[32m   + clock.Advance(session.Lifetime)\x1b[m", "",
		"\x1b[34m" + strings.Repeat("─", 120) + "\x1b[m",
		" go test -count=100 ./auth", "", " Do you want to proceed?",
		"\x1b[34m ❯ 1. Yes\x1b[m", "   2. Yes, and don't ask again for go test", "   3. No, and tell Claude what to do", "", "",
	}})
	m.refresh()
}
