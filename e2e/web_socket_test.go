package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"roost/session/store"
)

// A socket is a script's WebSocket. It answers pings only while it is read.
type socket struct {
	*websocket.Conn
	t *testing.T
}

func (s *site) dial(path string) socket {
	s.t.Helper()
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + s.token}}}
	c, _, err := websocket.Dial(s.t.Context(), "ws://"+s.host+"/api/"+path, options) //nolint:bodyclose // the library's to close
	check(s.t, err)
	c.SetReadLimit(-1)
	s.t.Cleanup(func() { _ = c.CloseNow() })
	return socket{c, s.t}
}

// until reads and acknowledges messages until together they hold want, or the socket closes.
func (c socket) until(want string) (string, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	var all strings.Builder
	for {
		kind, data, err := c.Read(ctx)
		switch {
		case err != nil:
			return all.String(), err
		case kind == websocket.MessageBinary:
			_ = c.Write(ctx, websocket.MessageText, []byte(`{"ack": 1}`))
		case string(data) == "{}":
			continue
		}
		from := max(all.Len()-len(want), 0)
		if all.Write(data); strings.Contains(all.String()[from:], want) {
			return all.String(), nil
		}
	}
}

func (c socket) await(want string) string {
	c.t.Helper()
	text, err := c.until(want)
	if err != nil {
		c.t.Fatalf("%v before %q, after %.500q", err, want, text)
	}
	return text
}

func (c socket) awaitClose(want websocket.StatusCode) {
	c.t.Helper()
	if _, err := c.until("\x00never"); websocket.CloseStatus(err) != want {
		c.t.Fatalf("it ended with %v, want status %d", err, want)
	}
}

func (c socket) send(kind websocket.MessageType, text string) {
	c.t.Helper()
	check(c.t, c.Write(c.t.Context(), kind, []byte(text)))
}

func TestWebSendsOnlyChangedRows(t *testing.T) {
	w := newWorld(t, "")
	a, b := w.roost("run", "--", "true"), w.roost("run", "--", "true")
	w.roost("stop", a, b)
	events := w.web("--no-open").dial("events")
	var first struct{ Rows []store.Row }
	if check(t, json.Unmarshal([]byte(events.await(`"all":true`)), &first)); len(first.Rows) != 2 {
		t.Fatalf("it began with %+v", first)
	}
	w.roost("rename", a, "other")
	text := events.await(`"name":"other"`)
	w.roost("rm", a)
	if text += events.await(`"removed":["` + a + `"]`); strings.Contains(text, b) {
		t.Errorf("a row that did not change was sent again: %s", text)
	}
}

func TestWebTerminalLooksWithoutTouching(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	s.keylog("a", "--size", "90x20")
	looker := s.dial("sessions/a/terminal")
	if paint := looker.await("a is up"); !strings.HasPrefix(paint, "\x1b[8;20;90t") {
		t.Errorf("the paint does not start with the size: %q", paint)
	}
	looker.send(websocket.MessageBinary, "typed")
	looker.send(websocket.MessageText, `{"size": {"cols": 30, "rows": 10}}`)
	s.roost("send", "a", "reply")
	s.awaitFile("a.keys", "reply\r")
	s.say("a", "\x1b[8;5;5tlater")
	if text := looker.await("later"); strings.Contains(text, "\x1b[8;") {
		t.Errorf("the size changed: %q", text)
	}

	typist := s.dial("sessions/a/terminal?control=70x15")
	looker.await("\x1b[8;15;70t")
	typist.send(websocket.MessageText, `{"size": {"cols": 60, "rows": 12}}`)
	looker.await("\x1b[8;12;60t")
	typist.await("\x1b[8;12;60t")

	s.roost("stop", "a")
	looker.awaitClose(websocket.StatusNormalClosure)
	s.dial("sessions/a/terminal").await("a is up")
}

func TestWebControlIsForOneViewerOfAnyServer(t *testing.T) {
	w := newWorld(t, "")
	w.keylog("a")
	first := w.web("--no-open").dial("sessions/a/terminal?control=80x24")
	first.send(websocket.MessageBinary, "one\x1d\r")
	w.awaitFile("a.keys", "one\x1d\r")
	if out := w.roost("send", "a", "held"); !strings.HasPrefix(out, "queued") {
		t.Fatalf("a reply under control was %s", out)
	}
	second := w.web("--no-open").dial("sessions/a/terminal?control=80x24")
	first.awaitClose(4001)
	second.send(websocket.MessageBinary, "two\r")
	w.awaitFile("a.keys", "one\x1d\rtwo\r")
	check(t, second.CloseNow())
	w.awaitFile("a.keys", "one\x1d\rtwo\rheld\r")
}

func TestWebSilentViewerLosesControl(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	s.keylog("a")
	s.dial("sessions/a/terminal?control=80x24").await("a is up")
	if out := s.roost("send", "a", "held"); !strings.HasPrefix(out, "queued") {
		t.Fatalf("a reply under control was %s", out)
	}
	s.awaitFile("a.keys", "held\r")
}

func TestWebSlowViewerSkipsAhead(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	s.keylog("a")
	viewer := s.dial("sessions/a/terminal")
	viewer.await("a is up")
	s.say("a", strings.Repeat(strings.Repeat("x", 98)+"\r\n", 80_000)+"the end")
	if text := viewer.await("the end"); len(text) > 4<<20 {
		t.Errorf("it was sent %d bytes of 8 MB", len(text))
	}
}
