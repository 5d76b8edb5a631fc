package protocol

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode"

	"roost/session/host"
	"roost/session/store"
	"roost/session/tty"
)

// Any line gets one answer that clients take for one, and puts only inert text in the row.
func FuzzLine(f *testing.F) {
	f.Add(`{"id": 1, "op": "hello", "args": {"protocol": 1, "capabilities": 5}}`)
	f.Add(`{"id": 2, "op": "ack", "args": {"id": "job", "token": "t", "seq": 1}}`)
	f.Add(`{"id": 3, "op": "report", "args": {"id": "job", "token": "t", "report": {"state": "blocked", "status": "waiting",` +
		` "summary": "\u001b]0;x\u0007", "question": "\u202e\n", "choices": [null, "\r"], "usage": [], "context": {"tokens": null}}}}`)
	f.Add(`{"id": "x", "op": "report", "args": null}`)
	f.Add(`{"id": 4, "op": "list"}`)
	f.Add(`[`)
	f.Fuzz(func(t *testing.T, line string) {
		a := &Agent{Agent: &tty.Agent{}, ctx: t.Context(), token: "t", stillness: time.NewTimer(time.Hour), host: host.Line{
			Session: store.Home{Dir: t.TempDir()}.Session("job"), Settle: func() {}, Ack: func(int, bool) error { return nil },
		}}
		var got response
		if data := a.answer(&connection{}, []byte(line)); json.Unmarshal(data, &got) != nil || got.OK == (got.Code != "") || got.OK != (got.Result != nil) {
			t.Fatalf("the answer is %s", data)
		}
		if a.report != nil {
			s := a.report.status()
			shown := s.Text + s.Question + s.Told.Name + s.Told.Model + strings.Join(s.Choices, "")
			if strings.ContainsFunc(shown, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
				t.Fatalf("the row shows %q", shown)
			}
		}
	})
}
