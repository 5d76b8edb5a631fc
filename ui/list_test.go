package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"roost/session/store"
	"roost/signals"
	"roost/ui/look"
	"roost/ui/roster"
)

func (m *model) changeRow(id string, edit func(*store.Row)) {
	rows := slices.Clone(m.list.Rows())
	edit(&rows[slices.IndexFunc(rows, func(row store.Row) bool { return row.ID == id })])
	m.list.SetRows(rows)
	m.refresh()
}

func TestSelectionFollowsItsSession(t *testing.T) {
	m := testModel(t, "", 80, 24, busyRows())
	m.typeKeys(down + down)
	m.changeRow("s2", func(row *store.Row) { row.State = signals.Done })
	m.changeRow("s7", func(row *store.Row) { row.State = signals.NeedsInput })
	if got := m.list.Selected(); got != "s2" {
		t.Errorf("the selection went to %s", got)
	}
}

func TestFilters(t *testing.T) {
	for text, want := range map[string]string{
		"s:block":           "s0 s1",
		"S:Work s:ready":    "s2 s3 s4",
		"s:completed n:the": "s5 s6 s7",
		"s:running s:fail":  "s0 s1 s2 s3 s4 s5 s6",
		"p:codex o:token":   "s6",
		"d:infra":           "s1",
		"g:":                "",
		"s:done and more":   "s0 s1 s2 s3 s4 s5 s6 s7", // a task
	} {
		m := testModel(t, "", 80, 24, busyRows())
		m.typeKeys(text)
		if got := strings.Join(slices.Sorted(slices.Values(m.list.Order(""))), " "); got != want {
			t.Errorf("%q shows %q, want %q", text, got, want)
		}
	}
}

func TestFindTakesANameOfSeveralWords(t *testing.T) {
	m := testModel(t, "", 80, 24, busyRows())
	for _, keys := range []string{"\x06the ", "new p", "\t"} {
		m.typeKeys(keys)
		if shown := m.list.Order(""); len(shown) > 3 || !slices.Contains(shown, "s7") || keys != "\x06the " && len(shown) != 1 {
			t.Fatalf("after %q the list shows %q", keys, shown)
		}
	}
	if m.typeKeys("n:a b"); m.tasks.text.Text() != "n:a b" {
		t.Errorf("once the finding was over, the box held %q", m.tasks.text.Text())
	}
}

func TestOnlyTwoStopKeysInARowDelete(t *testing.T) {
	m := testModel(t, "", 80, 24, busyRows())
	if m.typeKeys("\x18\x1br\x18"); len(m.bin.deleted) != 0 {
		t.Error("stop, resume and stop deleted it")
	}
	if m.typeKeys("\x18" + down + "/rm\r/rm\r"); fmt.Sprint(m.bin.deleted) != "[[s0] [s1]]" {
		t.Errorf("deleted: %v", m.bin.deleted)
	}
}

func TestANearlyFullContextStandsOut(t *testing.T) {
	for used, style := range map[int64]look.Style{79: look.Dark().Muted, 80: look.Dark().Asking, 95: look.Dark().Bad} {
		row := store.Row{ID: "a", Meter: store.Meter{Driven: true, Context: store.Context{Used: used, Size: 100}}}
		row.State = signals.Done
		m := testModel(t, "", 120, 24, []store.Row{row})
		if want := fmt.Sprintf("\x1b[%sm   %d%%", style, used); !strings.Contains(m.frame.content, want) {
			t.Errorf("the screen lacks %q:\n%s", want, m.frame.content)
		}
	}
}

func TestReplyStaysWithItsSession(t *testing.T) {
	m := testModel(t, "", 80, 24, busyRows())
	m.typeKeys("s:needs\t hello")
	m.changeRow("s0", func(row *store.Row) { row.State = signals.Working })
	if p := m.replying(); p.id != "s0" || p.text.Text() != "hello" {
		t.Fatalf("once the filter no longer matched, the panel held %q for %s", p.text.Text(), p.id)
	}
	m.typeKeys(esc + esc + "\x1b[F" + " other" + esc + "\x1b[H" + down + " ")
	if p := m.replying(); p.id != "s0" || p.text.Text() != "hello" {
		t.Errorf("opened again, the panel holds %q for %s", p.text.Text(), p.id)
	}

	m.list.SetRows(busyRows()[1:])
	m.refresh()
	if m.replying() != nil || m.history.entries[0] != "hello" {
		t.Errorf("after its session was deleted: panel %v, history %q", m.replying(), m.history.entries)
	}
}

func TestChoiceKeepsTheDialogThatWasShown(t *testing.T) {
	m := testModel(t, "", 80, 24, busyRows())
	m.typeKeys(" 1")
	m.changeRow("s0", func(row *store.Row) { row.Dialog, row.Subject = "d2", "rm -rf /" })
	if got := m.replying().dialog; got != "d1" {
		t.Errorf("the number would answer %s", got)
	}
	m.typeKeys(esc + " ")
	if p := m.replying(); !p.text.Empty() || p.dialog != "d2" {
		t.Errorf("opened again, the panel holds %q for %s", p.text.Text(), p.dialog)
	}
}

func TestEscapeUndoesOneThingAtATime(t *testing.T) {
	m := testModel(t, "", 80, 24, busyRows())
	m.typeKeys("\x0f " + esc + "a task")
	for i, undone := range []func() bool{m.tasks.text.Empty, func() bool { return len(m.list.Marked()) == 0 }, func() bool { return m.work.quitting }} {
		if undone() {
			t.Fatalf("step %d came early", i)
		}
		if m.typeKeys(esc); !undone() {
			t.Fatalf("step %d did not come", i)
		}
	}
	if m.typeKeys("\x1bp"); m.tasks.text.Text() != "a task" {
		t.Errorf("the history gave back %q", m.tasks.text.Text())
	}
}

func TestKeysCanBeRebound(t *testing.T) {
	m := testModel(t, `"keys": {"mark": ["Alt+Ctrl+M", "ctrl+t"], "find": "ctrl-f"}`, 100, 70, busyRows())
	if m.typeKeys("\x0f"); len(m.list.Marked()) != 0 {
		t.Error("the old key still marks")
	}
	if m.typeKeys("\x14"); len(m.list.Marked()) != 1 || m.work.pending != 0 {
		t.Error("the new key did not mark, or pinned too")
	}
	m.typeKeys("?")
	for _, want := range []string{"ctrl+alt+m, ctrl+t", `keys.find: "ctrl-f" is not a key`, "ctrl+f"} {
		if !strings.Contains(m.plainText(), want) {
			t.Errorf("help lacks %q:\n%s", want, m.plainText())
		}
	}
}

func TestChoicesForNewSessions(t *testing.T) {
	m := testModel(t, `"presets": {"deep": {"profile": "codex", "thinking": "high"}}`, 80, 24, nil)
	for _, step := range [][2]string{
		{"/model\rhai\r", "runs claude · haiku ─"},
		{"/model\rmy-own\r", "runs claude · my-own ─"},
		{"/model off\r\x10\x1b[Z", "runs claude · opus · thinking low ─"},
		{"/pres\r\r", "runs codex · thinking high · preset deep ─"},
		{"/profile shell\r", "runs shell ─"},
		{"/model x\r", "shell takes no choice of model"},
		{esc + "/profile off\r/model -x\r", "› /model -x"},
		{esc + "/nope\r", "no command named /nope"},
	} {
		if m.typeKeys(step[0]); !strings.Contains(m.plainText(), step[1]) {
			t.Fatalf("after %q the screen lacks %q:\n%s", step[0], step[1], m.plainText())
		}
	}
}

func TestTheClockWakesOnlyForAnAgeOnScreen(t *testing.T) {
	row := store.Row{ID: "a", State: signals.Done, ChangedAt: noon.Add(-10 * time.Second)}
	m := testModel(t, "", 80, 24, []store.Row{row})
	for _, step := range []struct {
		edit func(*store.Row)
		wait time.Duration
	}{
		{func(*store.Row) {}, 50 * time.Second},
		{func(row *store.Row) { row.State = signals.Working }, time.Second},
		{func(row *store.Row) { row.ChangedAt = noon.Add(-90 * time.Minute) }, 30 * time.Minute},
	} {
		if m.changeRow("a", step.edit); m.frame.staleAt.Sub(noon) != step.wait {
			t.Errorf("the next frame is in %v, want %v", m.frame.staleAt.Sub(noon), step.wait)
		}
	}
	if m.typeKeys("?"); !m.frame.staleAt.IsZero() {
		t.Error("the help page has a clock")
	}
}

const hostile = "x\x1b]0;pwned\a\x1b[2J\u202e\u009b;\r\ny"

func TestTextFromAgentsIsInert(t *testing.T) {
	row := store.Row{ID: "a", Name: hostile, Group: hostile, Profile: hostile, Model: hostile, Dir: hostile, Branch: hostile, Text: hostile,
		State: signals.NeedsInput, Question: hostile, Subject: hostile, Choices: []string{hostile}, Held: hostile, Queued: 1, Problem: hostile}
	m := testModel(t, "", 200, 50, []store.Row{row})
	shown := strings.Trim(notification("osc9", &row), "\x1b\\]") + strings.Trim(notification("osc777", &row), "\x1b\\]")
	for _, keys := range []string{"", "\x13", "\x13", " ", "\x18", "\x12"} {
		m.typeKeys(keys)
		checkFits(t, m)
		shown += m.frame.content
	}
	for _, bad := range []string{"pwned", "\x1b[2J", "\u202e", "\u009b", "\r", "\a"} {
		if strings.Contains(shown, bad) {
			t.Errorf("%q reached the terminal", bad)
		}
	}
}

func TestAnyInputAtAnySizeFits(t *testing.T) {
	keys := []string{up, down, left, esc, " ", "\t", "\n", "\r", "/", "?", "@", "1", "s:w", "世界", "/profile\r", "/mark\r", "\x0f", "\x13", "\x12",
		"\x11", "\x06", "\x0c", "\x0e", "\x7f", "\x1b[5~", "\x1b[6~", "\x1b[1;2A", "\x1b[1;2B", "\x1b[1;3A", "\x1b[1;3B", "\x1b[5;3~", "\x1bp"}
	m := testModel(t, `"oops": 1`, 80, 24, nil)
	rapid.Check(t, func(t *rapid.T) {
		m.work.running.Wait()
		m.work.lanes, m.list = nil, roster.New(roster.Arrangement{GroupBy: "state"})
		m.pages, m.panel, m.tasks = nil, &m.tasks, taskBox{}
		for range 25 {
			switch rapid.IntRange(0, 7).Draw(t, "kind") {
			case 0:
				m.Update(tea.WindowSizeMsg{Width: rapid.IntRange(8, 220).Draw(t, "width"), Height: rapid.IntRange(1, 60).Draw(t, "height")})
			case 1:
				m.list.SetRows(busyRows()[rapid.IntRange(0, 8).Draw(t, "first row"):])
			case 2:
				m.input(tea.MouseClickMsg{X: 3, Y: rapid.IntRange(0, 20).Draw(t, "y"), Button: tea.MouseLeft})
			default:
				if key := rapid.SampledFrom(keys).Draw(t, "key"); !strings.HasSuffix(key, "\r") || m.panel.box().Empty() {
					m.typeKeys(key) // Enter after other text would launch
				}
			}
			m.showScreen()
			checkFits(t, m)
		}
	})
}

func manyRows(n int) []store.Row {
	rows := make([]store.Row, n)
	for i := range rows {
		rows[i] = busyRows()[i%8]
		rows[i].ID, rows[i].CreatedAt = fmt.Sprint("s", i), noon.Add(-time.Duration(i*7919%n)*time.Minute)
	}
	return rows
}

func BenchmarkKey(b *testing.B) {
	m := testModel(b, "", 200, 50, manyRows(2200))
	m.showScreen()
	for b.Loop() {
		m.typeKeys("\x05")
	}
}

func BenchmarkNewRows(b *testing.B) {
	rows := manyRows(2200)
	m := testModel(b, "", 200, 50, rows)
	for b.Loop() {
		m.list.SetRows(rows)
	}
}
