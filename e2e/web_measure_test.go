package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"roost/session/store"
	"roost/signals"
)

func init() { agents["stamper"] = stamper }

// stamper asks a question at each SIGUSR1, and the question is the time.
func stamper([]string) {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	fmt.Println("up")
	for range asked {
		stamp := fmt.Appendf(nil, "at %d", time.Now().UnixMilli())
		fmt.Printf("\x1b]7501;state=blocked:msg=%s\a", base64.StdEncoding.EncodeToString(stamp))
	}
}

// TestPageLatency times a change from an agent's write to the frame that shows it, among 200 live sessions.
func TestPageLatency(t *testing.T) {
	if os.Getenv("ROOST_WEB_LATENCY") == "" {
		t.Skip("a measurement, for an idle machine: set ROOST_WEB_LATENCY=1")
	}
	const sessions, changes = 200, 100
	s := newSerialWorld(t, "").web("--no-open")
	b := newBrowser(t)
	for range sessions - changes {
		s.expect(201, "", "POST", "/api/sessions", `{"command": ["cat"]}`)
	}
	for range changes {
		s.expect(201, "", "POST", "/api/sessions", `{"command": ["stamper"]}`)
	}
	stampers := s.rows()[sessions-changes:]
	s.awaitScreen(stampers[changes-1].ID, "up")
	p := b.open(s.url)
	p.await("#counts", "200 working")
	p.click(".row")
	p.await(panel, "up")
	// A task queued from an animation frame runs once that frame is painted.
	p.eval(`window.delays = [], new MutationObserver(() => {
		const asking = document.querySelectorAll('.row .asking');
		const stamp = Math.max(...[...asking].map(e => Number(e.textContent.slice(3)) || 0));
		if (stamp > (window.last ?? 0)) {
			const arrived = Date.now() - stamp;
			requestAnimationFrame(() => setTimeout(() => delays.push(arrived + ' ' + (Date.now() - stamp))));
		}
		window.last = stamp;
	}).observe(document.getElementById('rows'), {childList: true, subtree: true})`)
	arrived, painted := make([]int, changes), make([]int, changes)
	for i, row := range stampers {
		check(t, syscall.Kill(row.PID, syscall.SIGUSR1))
		time.Sleep(150 * time.Millisecond) // asking the page would slow it
		p.awaitTrue(fmt.Sprint("delays.length > ", i))
		_, err := fmt.Sscan(p.eval(fmt.Sprintf("delays[%d]", i)), &arrived[i], &painted[i])
		check(t, err)
	}
	for what, delays := range map[string][]int{"in the document": arrived, "painted": painted} {
		slices.Sort(delays)
		t.Logf("%s: least %d ms, median %d, 95th percentile %d, most %d", what, delays[0], delays[changes/2], delays[changes*95/100], delays[changes-1])
	}
	if slices.Max(painted) > 100 {
		t.Error("a change took over 100 ms")
	}
}

// TestPageFitsEveryScreen visits each view at two sizes, light and dark. With ROOST_WEB_SHOTS it saves pictures there.
func TestPageFitsEveryScreen(t *testing.T) {
	s := newWorld(t, `{"defaultProfile": "demo"}`).web("--no-open")
	b := newBrowser(t)
	const before = "package auth\n\nfunc TestExpiry(t *testing.T) {\n\tsession := login(t)\n"
	s.write(".gitignore", ".*\n!.gitignore\n")
	s.write("shop/auth/session_test.go", before+"\ttime.Sleep(50 * time.Millisecond)\n}\n")
	s.commitAll()
	var last string
	for _, task := range []string{"bump the Go toolchain", "publish the docs", "document the orders API", "upgrade postgres", "fix flaky auth test"} {
		last = s.roost("run", "--dir", "shop", "--model", "swift", "--size", "100x30", task)
	}
	attempts := strings.Fields(s.roost("run", "--dir", "shop", "--size", "100x30", "--fanout", "demo:swift,demo:deep", "add rate limits"))
	for i, id := range attempts {
		s.sh(s.row(id).Dir, fmt.Sprintf("seq %d >limiter.go", 12+30*i))
	}
	s.roost("rm", s.roost("run", "--worktree", "try another cache"))
	s.write("shop/auth/session_test.go", before+"\tclock.Advance(session.Lifetime)\n\t<-session.Expired()\n}\n")
	s.awaitRow(last, func(r store.Row) bool { return r.State == signals.NeedsInput && len(r.Choices) > 0 })
	for _, change := range []string{
		`"verb": "add", "title": "Fake the clock in tests"`, `"verb": "claim", "task": 1, "as": "` + last + `"`,
		`"verb": "add", "title": "Remove the sleeps", "text": "There are nine under auth/", "after": [1]`,
	} {
		s.expect(200, "", "POST", "/api/sessions/"+last+"/board", "{"+change+"}")
	}
	p := b.open(s.url)
	for _, size := range []string{"desktop", "phone"} {
		if size == "phone" {
			p.phone()
		}
		look := func(view string) { p.look(size + "-" + view) }
		p.await("#rows", "fix flaky")
		look("list")
		p.click(`.row[href$="` + last + `"]`)
		p.await(panel, "Run this command")
		p.awaitTrue(`document.querySelector('#choices button:enabled')`)
		look("session")
		p.click("#control")
		p.await("#control", "Release")
		look("control")
		p.click("#tab-diff")
		p.await("#diff", "clock.Advance")
		look("diff")
		p.click("#tab-board")
		p.await("#board", "CLAIMED · 1")
		look("board")
		p.press("t\x1bn")
		p.await("#launch", "demo")
		look("launch")
		p.click("#launch [data-close]")
		p.click(`.row[href$="` + attempts[0] + `"]`)
		p.click("#tab-diff")
		p.await("#diff", "Merge…")
		look("attempt")
		p.click("#merge-open")
		look("merge")
		p.click("#merge [data-close]")
		p.click("#compare-open")
		p.await("#attempts", "limiter.go")
		look("compare")
		p.click("#compare [data-close]")
		p.awaitTrue(`!document.querySelector('dialog[open]')`)
		p.press("t\x1bu")
		p.await("#deleted", "try another cache")
		look("deleted")
		p.click("#deleted [data-close]")
	}
}

// look checks that no control sticks out of the window.
func (p *page) look(name string) {
	p.t.Helper()
	p.awaitTrue(`[...document.querySelectorAll('button, input, select, #reply-text, .row')].every(e => {
		const box = e.getBoundingClientRect();
		return box.left >= 0 && box.right <= innerWidth;
	})`)
	dir := os.Getenv("ROOST_WEB_SHOTS")
	if dir == "" {
		return
	}
	for _, scheme := range []string{"light", "dark"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		check(p.t, err)
		p.do(chromedp.Evaluate[chromedp.Void](`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`, chromedp.EvalAwaitPromise))
		picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		check(p.t, err)
		check(p.t, os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), picture, 0o644))
	}
}
