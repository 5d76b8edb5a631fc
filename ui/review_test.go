package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"roost/session"
	"roost/session/store"
	"roost/session/worktree"
	"roost/signals"
)

func changedFile(path string, status worktree.Status, hunks string) worktree.File {
	patch := "diff --git\n" + hunks
	return worktree.File{Path: path, Status: status, Patch: patch, Count: worktree.Count{Added: strings.Count(patch, "\n+"), Removed: strings.Count(patch, "\n-")}}
}

func diffOf(files ...worktree.File) session.Diffed {
	d := session.Diffed{Branch: "roost/add-rate-limits-3f9a", Into: "main", Diff: worktree.Diff{Files: files}}
	for _, f := range files {
		d.Added, d.Removed = d.Added+f.Added, d.Removed+f.Removed
	}
	return d
}

func sampleFiles() []worktree.File {
	return []worktree.File{
		changedFile("internal/limit/limiter.go", worktree.Modified, `@@ -41,7 +41,10 @@ func (l *Limiter) Allow(tenant string) bool {
 	l.mu.Lock()
 	defer l.mu.Unlock()
-	bucket := l.buckets[defaultTenant]
+	bucket := l.buckets[tenant]
 	if bucket == nil {
-		return true
+		// A tenant's first request starts with a full bucket, so that a burst at login is not refused.
+		bucket = newBucket(l.rate, l.burst)
+		l.buckets[tenant] = bucket
 	}
 	return bucket.take(l.clock.Now())
@@ -102,3 +105,3 @@ func newBucket(rate, burst int) *bucket {
 	return &bucket{
-		tokens: 0,
+		tokens: burst,
 	}
`),
		changedFile("docs/límites de uso.md", worktree.Added, "@@ -0,0 +1,3 @@\n+# 制限 🌏\n+\n+Hidden: \x1b[2J and \u202eoverride\n\\ No newline at end of file\n"),
		{Path: "assets/logo.png", From: "logo.png", Status: worktree.Renamed, Binary: true},
		changedFile("internal/limit/global.go", worktree.Deleted, "@@ -1,3 +0,0 @@\n-package limit\n-\n-const defaultTenant = \"\"\n"),
	}
}

func fanoutRows() (rows []store.Row) {
	for i, agent := range []string{"claude:opus", "codex", "gemini"} {
		profile, model, _ := strings.Cut(agent, ":")
		rows = append(rows, store.Row{
			ID: fmt.Sprint("f", i), Name: agent + " · add rate limits", Profile: profile, Model: model, Fanout: "f", Alive: true,
			Dir: "/home/me/src/api", Worktree: "/w", State: []signals.State{signals.Done, signals.NeedsInput, signals.Working}[i],
			Count:     diffOf(sampleFiles()[:4-2*i]...).Count,
			CreatedAt: noon.Add(-5 * time.Minute), ChangedAt: noon.Add(-107 * time.Second),
		})
	}
	return rows
}

func openDiff(m *model) {
	showDiff(m.desk, fanoutRows()[0])
	m.pages.top().(*diffPage).changes.Set(diffOf(sampleFiles()...))
	m.refresh()
}

func openCompare(m *model) {
	compare(m.desk)
	p := m.pages.top().(*comparePage)
	for i, screen := range []string{
		"\x1b[1m> add rate limits\x1b[m\n\n\x1b[32m●\x1b[m Each tenant now has a bucket of its own, and the tests pass.\n\n" + strings.Repeat("─", 120) + "\n❯\n",
		"• Edited limiter.go\n\nWould you like to run the following command?\n\n  $ go test ./...\n\n\x1b[36m› 1. Yes, proceed\x1b[m\n  2. No\n",
		"> add rate limits\n\n\x1b[35m⠼\x1b[m Reading limiter.go (esc to cancel)\n",
	} {
		a := &p.attempts[i]
		a.changes.Set(diffOf(sampleFiles()[:4-2*i]...))
		a.problem, a.screen = "", strings.Split(screen, "\n")
	}
	p.at = 0
	m.refresh()
}

func reviewViews() []goldenView {
	return []goldenView{
		{name: "fanout", rows: fanoutRows(), keys: "/fanout claude:opus codex gemini\radd retries"},
		{name: "diff", rows: fanoutRows(), then: func(m *model) { openDiff(m); m.typeKeys(strings.Repeat(down, 5)) }},
		{name: "comment", rows: fanoutRows(), then: func(m *model) {
			openDiff(m)
			p := m.pages.top().(*diffPage)
			m.typeKeys(strings.Repeat(down, 5))
			p.changes.Note(p.changes.Cursor(), "normalise the tenant first")
			m.typeKeys(strings.Repeat(down, 5) + "\rthis map only grows")
		}},
		{name: "conflict", rows: fanoutRows(), then: func(m *model) {
			merged := session.Merged{Merge: worktree.Merge{Into: "main", Conflicts: []string{"go.mod", "internal/limit/limiter.go"}}}
			m.status.report(merged.Blocked())
			offerHandOver(m.desk, fanoutRows()[0], merged)
		}},
		{name: "compare", rows: fanoutRows(), then: openCompare},
		{name: "keep", rows: fanoutRows(), then: func(m *model) { openCompare(m); m.typeKeys("\r") }},
	}
}

func TestReviewPagesFitAndShowTheCursor(t *testing.T) {
	m := testModel(t, "", 80, 24, fanoutRows())
	rapid.Check(t, func(t *rapid.T) {
		m.pages.closeAll()
		m.width, m.height = rapid.IntRange(1, 220).Draw(t, "width"), rapid.IntRange(1, 60).Draw(t, "height")
		openCompare(m)
		checkFits(t, m)
		openDiff(m)
		text := strings.ReplaceAll(rapid.String().Draw(t, "text"), "\n", "")
		hunk := "@@ -1 +1 @@\n-same " + text + "\n+same " + strings.Repeat(text, rapid.IntRange(0, 300).Draw(t, "repeats")) + "\n"
		m.pages.top().(*diffPage).changes.Set(diffOf(append(sampleFiles(), changedFile(text, worktree.Modified, hunk))...))
		for _, key := range rapid.SliceOf(rapid.SampledFrom([]string{up, down, " ", "\t", "\x1b[Z", "\x1b[5~", "\x1b[F", "\x1b[H"})).Draw(t, "keys") {
			m.typeKeys(key)
			checkFits(t, m)
			if strings.ContainsAny(m.plainText(), "\u202e\x07\r") || strings.Contains(m.frame.content, "\x1b[2J") {
				t.Fatalf("a file's text acts on the terminal: %q", m.frame.content)
			}
			if m.width > 20 && m.width < besideWidth && m.height > 8 && !strings.Contains(m.plainText(), "▌") {
				t.Fatalf("the cursor is off the screen:\n%s", m.plainText())
			}
		}
	})
}

func TestDiffKeepsItsPlaceWhenReadAgain(t *testing.T) {
	m := testModel(t, "", 80, 24, fanoutRows())
	openDiff(m)
	m.typeKeys("\t" + down)
	p := m.pages.top().(*diffPage)
	want := p.changes.Cursor()
	if p.changes.Set(diffOf(sampleFiles()[1:]...)); p.changes.Cursor() != want || want.Line.New != 1 {
		t.Errorf("the cursor went from %+v to %+v", want, p.changes.Cursor())
	}
}

func TestACommentThatIsNotSentIsKept(t *testing.T) {
	m := testModel(t, "", 80, 24, fanoutRows())
	openDiff(m)
	if m.typeKeys("\rsecond thoughts"); !slices.Contains(m.unsent(), "second thoughts") {
		t.Errorf("quitting would keep %q", m.unsent())
	}
	if m.typeKeys(esc); !slices.Contains(m.history.entries, "second thoughts") {
		t.Errorf("the history holds %q", m.history.entries)
	}
}

func TestConflictsWaitTheirTurnUnderAComment(t *testing.T) {
	rows := fanoutRows()
	m := testModel(t, "", 80, 24, rows)
	openDiff(m)
	m.typeKeys("\rhalf a")
	for i, name := range []string{"first", "second"} {
		rows[i].Name = name
		offerHandOver(m.desk, rows[i], session.Merged{})
	}
	if m.typeKeys(" thought"); !slices.Contains(m.unsent(), "half a thought") {
		t.Errorf("the comment lost the keys: %q", m.unsent())
	}
	for _, name := range []string{"first", "second"} {
		if m.typeKeys(esc); m.picking() == nil || !strings.Contains(m.picking().title, name) {
			t.Fatalf("the conflict in %s is not offered: %+v", name, m.picking())
		}
	}
	if m.typeKeys(esc); m.picking() != nil {
		t.Errorf("%q is left open", m.picking().title)
	}
}

func TestCompareMovesWithNumLockOn(t *testing.T) {
	m := testModel(t, "", 80, 24, fanoutRows())
	openCompare(m)
	if m.typeKeys("\x1b[1;129C"); m.pages.top().(*comparePage).at != 1 {
		t.Error("the right arrow did not go to the next attempt")
	}
}

func BenchmarkOpenDiffOf20000Lines(b *testing.B) {
	m := testModel(b, "", 200, 50, fanoutRows())
	d := diffOf(changedFile("big.go", worktree.Added, "@@ -0,0 +1,20000 @@\n"+strings.Repeat("+\tresult = append(result, compute(item))\n", 20000)))
	for b.Loop() {
		m.pages.closeAll()
		showDiff(m.desk, fanoutRows()[0])
		m.pages.top().(*diffPage).changes.Set(d)
		m.frame = m.draw()
	}
}
