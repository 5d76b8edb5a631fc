package e2e

import (
	"encoding/json"
	"testing"

	"roost/session/store"
	"roost/signals"
)

// reviewSite serves a repository whose notes.txt has two lines.
func reviewSite(w *world) *site {
	s := w.web("--no-open")
	s.write(".gitconfig", "[user]\nname = t\nemail = t@example.com\n")
	s.write(".gitignore", ".*\n!.gitignore\n")
	s.write("notes.txt", "one\ntwo\n")
	s.commitAll()
	return s
}

func TestWebAPIFansOutMergesAndRestores(t *testing.T) {
	s := reviewSite(newWorld(t, `{"defaultProfile": "demo"}`))
	s.expect(400, "not this request's JSON", "POST", "/api/sessions", `{"task": "hello", "fanout": "demo,demo"}`)
	s.expect(422, "from 2 to 16", "POST", "/api/sessions", `{"task": "hello", "fanout": ["demo"]}`)
	var fanned struct{ Rows []store.Row }
	check(t, json.Unmarshal([]byte(s.expect(201, `^{"rows":`, "POST", "/api/sessions", `{"task": "hello", "fanout": ["demo:swift", ":deep"]}`)), &fanned))
	a, b := fanned.Rows[0], fanned.Rows[1]
	s.sh(a.Worktree, `printf 'one\na\n' >notes.txt`)
	s.sh(b.Worktree, `printf 'one\nb\n' >notes.txt`)
	s.awaitState(b.ID, signals.Done)
	s.expect(200, `"model":"swift".*"path":"notes.txt".*"model":"deep".*Done: hello`, "GET", "/api/sessions/"+a.ID+"/compare", "")

	s.expect(200, `^{"into":"main","commit":"\w+"}$`, "POST", "/api/sessions/"+a.ID+"/merge", `{"message": "Take a"}`)
	s.expect(409, `"error":"nothing was merged.*"conflicts":\["notes.txt"\]`, "POST", "/api/sessions/"+b.ID+"/merge", "")
	s.awaitFile("notes.txt", "one\na\n")

	s.expect(200, `^{"removed":\["`+b.ID+`"\]}$`, "POST", "/api/sessions/"+a.ID+"/keep", "")
	s.expect(200, `^\[{"id":"`+b.ID, "GET", "/api/deleted", "")
	s.expect(200, `^{"id":"`+b.ID, "POST", "/api/deleted/"+b.ID+"/restore", "")
	s.expect(200, `\+b`, "GET", "/api/sessions/"+b.ID+"/diff", "")
	s.expect(200, `^{"id":"`+b.ID+`".*"alive":true`, "POST", "/api/sessions/"+b.ID+"/resume", "")
	s.expect(422, "no deleted session", "DELETE", "/api/deleted/"+b.ID, "")
	s.roost("rm", b.ID)
	s.expect(200, "", "DELETE", "/api/deleted/"+b.ID, "")
	s.expect(200, `^\[\]$`, "GET", "/api/deleted", "")
}

func TestPageFansOutReviewsAndRestores(t *testing.T) {
	s := reviewSite(newWorld(t, `{"defaultProfile": "demo"}`))
	p := newBrowser(t).open(s.url)
	p.await("#no-rows", "No sessions yet")
	p.press("n")
	p.await("#launch", "demo")
	p.press("hello")
	p.click("#launch [name=fanout]")
	p.press("demo:swift, demo:deep\r")
	p.await("#fanout", "One of 2 attempts")
	p.await("#counts", "2 done")
	rows := s.rows()
	s.sh(rows[0].Worktree, `printf 'one\nswift\n' >notes.txt`)
	s.sh(rows[1].Worktree, `printf 'one\ndeep\n' >notes.txt; echo new >other.txt`)

	p.click("#compare-open")
	p.await("#attempts", `demo swift[\s\S]*1 file[\s\S]*demo deep[\s\S]*2 files[\s\S]*other\.txt[\s\S]*Done: hello`)
	s.roost("stop", rows[0].ID)
	p.await("#attempts", `demo swift\s+stopped`)
	p.click("#keep-1")
	p.click("#confirm-yes")
	p.await("#name", "demo:deep")
	p.await("#toasts", "Deleted the other attempt")
	awaitRows(s.world, 1)

	p.click("#tab-diff")
	p.click(".hunks .added span")
	p.press("why deep?\r")
	p.await("#toasts", "Sent")
	s.awaitScreen(rows[1].ID, "Done: Review comment on notes.txt:2 \\(`deep`\\): why deep\\?")
	p.click("#merge-open")
	p.press("Take deep\r")
	p.await("#toasts", "Merged into main as")
	s.awaitFile("notes.txt", "one\ndeep\n")
	p.await("#diff", "Nothing has changed")

	p.click("#deleted-open")
	p.click("#deleted-rows .restore")
	p.await("#name", "demo:swift")
	p.click("#merge-open")
	p.click("#merge .primary")
	p.await("#merge output", "conflicts with main in notes.txt")
	p.click("#hand-over")
	s.awaitScreen(rows[0].ID, "Your work conflicts with the branch main")

	p.click("#more")
	p.click("#remove")
	p.click("#confirm-yes")
	p.await("#toasts", "Deleted “demo:swift")
	p.eval(`[...document.querySelectorAll('#toasts button')].at(-1).click()`)
	p.await("#diff", `\+swift`)
	s.roost("rm", rows[0].ID)
	p.click("#deleted-open")
	p.click("#deleted-rows .quiet")
	p.click("#confirm-yes")
	p.await("#deleted-rows", "Nothing has been deleted")
}

func TestWebPushesABoardOnEveryMachine(t *testing.T) {
	n := scriptedNetwork(t, "")
	s := n.near.web("--no-open")
	// The far one is first: a request that comes just after a cut may share an attempt to connect that fails.
	for i, w := range []*world{n.far, n.near} {
		w.keylog("a") // with no group, on its project's board
		board := s.dial("sessions/" + []string{"box:a", "a"}[i] + "/board/events")
		board.await(`"tasks":[]`)
		w.roost("board", "add", "--as", "a", "a chore")
		board.await(`"title":"a chore"`)
		n.setDown(true)
		w.roost("board", "claim", "--as", "a")
		n.setDown(false)
		board.await(`"state":"claimed"`)
		w.kill(w.row("a").HostPID) // which writes nothing to the board
		board.await(`"state":"open"`)
	}
}

func TestASessionDeletedOnAnotherMachineIsListedAndRestored(t *testing.T) {
	n := scriptedNetwork(t, "")
	s := n.near.web("--no-open")
	here, there := n.near.roost("run", "--", "true"), n.near.roost("run", "--host", "box", "--", "true")
	n.near.roost("rm", here)
	n.near.roost("rm", there)
	if out := n.near.roost("restore"); !matches("^"+there+" .*\n"+here+" ", out) {
		t.Error(out)
	}
	s.expect(200, `^\[{"id":"`+there+`".*"id":"`+here, "GET", "/api/deleted", "")
	s.expect(200, `^{"id":"`+there, "POST", "/api/deleted/"+there+"/restore", "")
	s.expect(200, `^\[{"name":"box","up":true}\]$`, "GET", "/api/machines", "")
	n.setDown(true)
	if out, errs, status := n.near.try("", "restore"); status != 0 || !matches("^"+here, out) || !matches("box is unreachable", errs) {
		t.Errorf("restore exited %d:\n%s\n%s", status, out, errs)
	}
}
