package e2e

import (
	"encoding/base64"
	"fmt"
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"roost/session/store"
	"roost/signals"
)

const panel = "#screen .xterm-rows"

// commitAll makes the world's directory a repository.
func (s *site) commitAll() {
	s.t.Helper()
	s.sh(s.dir, "git init -qb main && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first")
}

func TestPageStartsAnswersAndReplies(t *testing.T) {
	s := newWorld(t, `{"presets": {"careful": {"profile": "demo", "model": "deep", "worktree": true}}}`).web("--no-open")
	b := newBrowser(t)
	s.write("notes.txt", "one\ntwo\n")
	s.commitAll()
	p := b.open(s.url)
	p.await("#no-rows", "No sessions yet")
	p.awaitTrue(`!location.href.includes('token')`)

	p.press("n")
	p.choose("#launch [name=preset]", "careful")
	p.press("run the tests")
	p.click("#launch [name=dir]")
	p.press("missing\r")
	p.await("#launch output", "there is no directory")
	p.press(strings.Repeat(kb.Backspace, len("missing")) + "\r")
	p.await("#question", `Run this command\?`)
	row := s.row("run the tests")
	if row.Profile != "demo" || row.Model != "deep" || row.Worktree == "" {
		t.Fatalf("it started %+v", row)
	}
	p.await(panel, "go test ./...")
	p.awaitTrue(`document.title === '(1) roost'`)

	p.press("r1 more thing\r")
	p.await("#queue", `1 queued(.|\n)*1 more thing`)
	p.click("#choices button")
	p.await(panel, `Done: run the tests(.|\n)*Done: 1 more thing`)
	p.await("#state", "done")

	s.sh(row.Worktree, `printf 'one\n2\n' >notes.txt`)
	p.press("d")
	p.await("#diff", `notes.txt(.|\n)*2\n-two\n2\n\+2`)
	p.press("tx")
	p.click("#confirm-yes")
	p.await("#state", "stopped")
	p.await(panel, "Done: 1 more thing")
	p.awaitTrue(`!document.querySelector('dialog[open]')`)
	p.press("m")
	p.await("#model", "Change model")
	p.press("swift\r")
	p.await("#facts", "demo swift")
	p.awaitTrue(`!document.querySelector('dialog[open]')`)
	p.click("#resume")
	s.awaitRow(row.ID, func(r store.Row) bool { return r.Alive && r.Model == "swift" })
	p.await("#control", "Take control")
	p.click("#more")
	p.click("#remove")
	p.click("#confirm-yes")
	p.await("#no-rows", "No sessions yet")
}

func TestPageControlPassesBetweenViewers(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	b := newBrowser(t)
	s.keylog("a")
	s.say("a", "\x1b[?2004h")
	desk, phone := b.open(s.url), b.open(s.url)
	phone.phone()
	for _, p := range []*page{desk, phone} {
		p.click(".row")
		p.await(panel, "a is up")
	}
	desk.mouse("#screen")
	desk.press("zzz")

	desk.click("#control")
	desk.await("#control", "Release")
	desk.press("one\r")
	typed := "one\r"
	s.awaitFile("a.keys", typed)
	if out := s.roost("send", "a", "held"); !strings.HasPrefix(out, "queued") {
		t.Fatalf("a reply under control was %s", out)
	}

	phone.click("#control")
	desk.await("#toasts", "Another viewer took control")
	desk.await("#control", "Take control")
	desk.press("xjn1") // neither typed nor taken for shortcuts
	phone.eval(`[new DataTransfer()].map(data => (data.setData('text/plain', 'pasted é'),
		document.activeElement.dispatchEvent(new ClipboardEvent('paste', {clipboardData: data}))))`)
	phone.mouse("#keybar button:last-child")
	typed += "\x1b[200~pasted é\x1b[201~\r"
	s.awaitFile("a.keys", typed)
	desk.awaitTrue(`!document.querySelector('dialog[open]')`)

	// Both wrap where the phone does.
	s.say("a", "\r\n"+strings.Repeat("w", 70)+"|")
	phone.await(panel, `^w{30,60}\nw+\|`)
	desk.await(panel, regexp.QuoteMeta(regexp.MustCompile(`w+\nw+\|`).FindString(phone.text(panel))))
	phone.awaitTrue(`document.documentElement.scrollWidth <= 390 && [document.getElementById('screen')].every(e => e.scrollWidth <= e.clientWidth)`)

	phone.click("#back")
	typed += "\x1b[200~held\x1b[201~\r"
	s.awaitFile("a.keys", typed)

	desk.click("#control")
	desk.await("#control", "Release")
	desk.await(panel, `^w{70}\|`)
	desk.do(chromedp.KeyEvent("]", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	desk.await("#control", "Take control")
	s.roost("send", "a", "free")
	s.awaitFile("a.keys", typed+"\x1b[200~free\x1b[201~\r")
}

func TestPageTakesAClickOnARowThatChangesUnderIt(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	b := newBrowser(t)
	s.keylog("a")
	p := b.open(s.url)
	p.await(".row", "a is up")
	p.mouse(".row", func() {
		s.say("a", "\r\nbusy")
		p.await(".row", "busy")
	})
	p.await("#name", "^a$")
}

func TestPageNeverRetakesControl(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	b := newBrowser(t)
	s.keylog("a")
	p := b.open("http://" + s.host)
	p.await("#offline", "needs its token")
	p.eval(`window.sockets = [], window.WebSocket = class extends WebSocket { constructor(...a) { super(...a); sockets.push(this) } }`)
	p.eval(fmt.Sprintf(`localStorage.setItem('token', %q)`, s.token))
	p.click(".row")
	p.click("#control")
	p.await("#control", "Release")
	p.press("one\r")
	s.awaitFile("a.keys", "one\r")
	s.roost("send", "a", "held")

	p.eval(`sockets.splice(0).forEach(socket => socket.close())`)
	p.await("#toasts", "connection was lost")
	s.awaitFile("a.keys", "one\rheld\r")
	s.say("a", "back again")
	p.await(panel, "back again")
	p.press("zzz")
	p.awaitTrue(`sockets.length >= 2 && sockets.every(socket => !socket.url.includes('control'))`)
	s.roost("send", "a", "free")
	s.awaitFile("a.keys", "one\rheld\rfree\r")

	// A new server has a new token, which the open page takes from its address.
	s.stop()
	p.await("#offline", "connection to roost web is lost")
	_, port, _ := net.SplitHostPort(s.host)
	s = s.web("--no-open", "--port", port)
	p.await("#offline", "needs its token")
	p.eval(fmt.Sprintf(`location.href = %q`, s.url))
	p.awaitTrue(`!window.sockets && document.querySelector('.row') && document.getElementById('offline').hidden`)
}

func TestPageKeepsAgentsTextInert(t *testing.T) {
	const markup = `<img src=x onerror=window.ran=1><b>&amp;</b>`
	s := newWorld(t, "").web("--no-open")
	b := newBrowser(t)
	s.write("a\u202e<i>/kept", "")
	s.commitAll()
	id := s.roost("run", "--name", markup, "--dir", "a\u202e<i>", "--", "keylog", s.path("a"))
	s.awaitScreen(id, "is up")
	p := b.open(s.url)
	p.eval(`window.open = window.confirm = navigator.clipboard.writeText = navigator.clipboard.write = document.execCommand = () => window.ran = 1`)
	p.click(".row")
	p.await(panel, "is up")

	s.say("a", "\x1b]2;title\u202e"+markup+"\a\x1b]52;c;Y29waWVk\a\r\n\x1b]8;;http://127.0.0.1:1/\alink\x1b]8;;\a \x1b[48;2;1;2;3m"+markup+"\x1b[m")
	quoted := regexp.QuoteMeta(markup)
	p.await(".row .text", "title ?"+quoted)
	p.await(panel, "link "+quoted)
	p.awaitTrue(`[...document.querySelectorAll('.xterm-rows span')].some(e => getComputedStyle(e).backgroundColor === 'rgb(1, 2, 3)')`)
	s.say("a", "\x1b]7501;state=blocked:msg="+base64.StdEncoding.EncodeToString([]byte(markup+"?"))+"\a")
	s.awaitState(id, signals.NeedsInput)
	p.await("#question", quoted+`\?`)
	p.await("#name", "^"+quoted+"$")
	s.write("<b>.txt", markup+"\u202e\x1b[31m\n")
	p.press("d")
	p.await("#diff", `<b>\.txt(.|\n)*`+quoted)
	p.awaitTrue(`!window.ran && !document.querySelector('img[src=x], b, i') && !/[\u202e\x1b]/.test(document.body.textContent + document.title)`)
}

func TestPageSendsAReplyOnceThoughItsResponseIsLost(t *testing.T) {
	s, file := newWorld(t, "").webWithBrowser()
	b := newBrowser(t)
	s.keylog("a")
	p := b.open(file.String())
	p.await("#rows", "a is up")
	p.press("j")
	p.await(panel, "a is up")
	const loseOne = `[fetch].map(real => window.fetch = async (...a) => { window.fetch = real; await real(...a); throw new TypeError() })`
	p.eval(loseOne)
	p.press("ryes\r")
	p.await("#toasts", "did not answer")
	p.press("\r")
	p.awaitTrue(`document.getElementById('reply-text').value === ''`)
	p.press("next\r")
	s.awaitFile("a.keys", "yes\rnext\r")

	p.awaitTrue(`document.getElementById('reply-text').value === ''`)
	p.press("a draft")
	p.do(chromedp.Reload())
	p.awaitTrue(`document.getElementById('reply-text').value === 'a draft'`)
}

func TestPageShowsWhatTheHostSees(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	b := newBrowser(t)
	s.keylog("a", "--size", "100x30")
	var flood strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&flood, "\x1b[3%dmline %d %s\r\n", i%8, i, strings.Repeat("日本x", i%30))
	}
	s.say("a", flood.String()[:flood.Len()/10])
	p := b.open(s.url)
	p.click(".row")
	same := func() {
		t.Helper()
		var shown, seen string
		if !eventually(func() bool {
			shown, seen = p.eval(`[...document.querySelector('.xterm-rows').children].map(e => e.textContent.trimEnd()).join('\n')`), s.roost("screen", "a")
			return strings.TrimSpace(strings.ReplaceAll(shown, "\u00a0", " ")) == seen
		}) {
			t.Fatalf("the page shows\n%s\nand the host\n%s", shown, seen)
		}
	}
	same()
	s.say("a", flood.String())
	same()
	for _, size := range []string{"50x40", "130x12"} {
		s.dial("sessions/a/terminal?control=" + size).await("\x1b[8;")
		same()
	}
	s.say("a", "\x1b[?1049h\x1b[3;5Hfull screen\x1b[12;120Hcorner")
	same()
	p.click("#control")
	p.await("#control", "Release")
	same()
	s.say("a", "\x1b[?1049l")
	same()
}
