package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// oneBrowser keeps the tests from running several Chromiums at once.
var oneBrowser sync.Mutex

// A browser is a headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	oneBrowser.Lock()
	t.Cleanup(oneBrowser.Unlock)
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	ctx, quit := chromedp.NewContext(ctx)
	t.Cleanup(quit)
	check(t, chromedp.Do(ctx))
	return &browser{t, ctx}
}

// A page is one window. An exception or a breach of the content security policy in it fails the test.
type page browser

func (b *browser) open(url string) *page {
	b.t.Helper()
	ctx, closeWindow := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true))
	messages := chromedp.Console(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			} else if m.IsException() || m.Type == "error" && m.Source != "network" {
				b.t.Errorf("the page said: %s at %s:%d", m.Text, m.URL, m.Line+1)
			}
		}
	})
	b.t.Cleanup(func() { closeWindow(); watching.Wait() })
	p := &page{b.t, ctx}
	p.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(url))
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		p.t.Fatalf("%v; the page shows:\n%s", err, p.text("body"))
	}
}

// eval returns a script's value as a string.
func (p *page) eval(script string) string {
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+script+")"))
	if err != nil {
		return err.Error()
	}
	return value
}

// text returns the text of the visible elements that match.
func (p *page) text(selector string) string {
	return p.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility({opacityProperty: true}))
		.map(e => e.innerText.replaceAll('\xa0', ' ')).join('\n')`, selector))
}

func (p *page) await(selector, pattern string) {
	p.t.Helper()
	if !eventually(func() bool { return matches(pattern, p.text(selector)) }) {
		p.t.Fatalf("%s never matched %q; the page shows:\n%s", selector, pattern, p.text("body"))
	}
}

func (p *page) awaitTrue(script string) {
	p.t.Helper()
	if !eventually(func() bool { return p.eval("Boolean("+script+")") == "true" }) {
		p.t.Fatalf("%s stayed %s; the page shows:\n%s", script, p.eval(script), p.text("body"))
	}
}

// reach runs a script on an element, e, with its middle, at, once it shows, is enabled and has nothing over it.
func (p *page) reach(selector, then string) (x, y float64) {
	p.t.Helper()
	script := fmt.Sprintf(`[document.querySelector(%q)].map(e => {
		e.scrollIntoView({block: 'nearest'});
		const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2];
		if (e.disabled || !e.contains(document.elementFromPoint(...at))) return false;
		%s;
		return at.join(' ');
	})`, selector, then)
	if !eventually(func() bool { _, err := fmt.Sscan(p.eval(script), &x, &y); return err == nil }) {
		p.t.Fatalf("%s cannot be clicked; the page shows:\n%s", selector, p.text("body"))
	}
	return x, y
}

// click finds an element and clicks it in one step, since a live page may move it between two.
func (p *page) click(selector string) {
	p.t.Helper()
	p.reach(selector, "e.focus(); e.click()")
}

// mouse presses the real mouse on an element that stays where it is, and calls meanwhile before it lets go.
func (p *page) mouse(selector string, meanwhile ...func()) {
	p.t.Helper()
	x, y := p.reach(selector, "")
	p.do(chromedp.MouseEvent("mousePressed", x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	for _, f := range meanwhile {
		f()
	}
	p.do(chromedp.MouseEvent("mouseReleased", x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// press types as a keyboard does, where a key that the page takes makes no character. chromedp's own makes one regardless.
func (p *page) press(keys string) {
	p.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *event)
			check(p.t, err)
		}
	}
}

// choose picks a select's option, once it is offered.
func (p *page) choose(selector, value string) {
	p.t.Helper()
	p.awaitTrue(fmt.Sprintf(`[document.querySelector(%q)].every(e => (e.value = %q, e.value && e.dispatchEvent(new Event('change'))))`, selector, value))
}

func (p *page) phone() {
	p.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateScale(2), chromedp.EmulateMobile, chromedp.EmulateTouch))
}
