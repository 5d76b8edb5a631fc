package host

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"roost/session/environ"
	"roost/session/store"
	"roost/session/wire"
)

// FuzzRequest sends a running host any line, and then expects it to greet as before.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		`{"op":"screen","history":true,"styled":true}`, `{"op":"preview","window":{"rows":5,"back":-3}}`, `{"op":"record"}`,
		`{"op":"answer","choice":-1,"dialog":"x"}`, `{"op":"keys","keys":["a"]}`, `{"op":"attach","attach":{"cols":-1}}`,
		`{"op":"edit","edit":{"name":"b","reply":{"seq":1}}}`, `{"op":"send"}`, `{"op":"watch"}`, `{"op":"replies"}`, `{"op":7}`, "",
		`{"op":"preview","window":{"rows":9223372036854775807,"back":9223372036854775807}}`,
	} {
		f.Add(seed)
	}
	home := store.Home{Dir: f.TempDir()}
	if err := home.Prepare(); err != nil {
		f.Fatal(err)
	}
	s, err := home.Create()
	if err != nil {
		f.Fatal(err)
	}
	record := store.Record{ID: s.ID, Name: "a", Dir: home.Dir, Cols: 20, Rows: 5, Command: []string{"/bin/sh", "-c", "trap '' INT QUIT TSTP; seq 50; exec sleep 3600"}}
	h, err := start(Spec{Home: home, Record: record, Source: environ.Source{Env: os.Environ()}, HistoryLines: 100}, nil)
	if err != nil {
		f.Fatal(err)
	}
	go h.run()
	f.Cleanup(func() { _, _ = h.server.answer(wire.Request{Op: wire.OpStop}) })

	f.Fuzz(func(t *testing.T, line string) {
		var request wire.Request
		first, _, _ := strings.Cut(line, "\n")
		if json.Unmarshal([]byte(first), &request); request.Op == wire.OpStop { //nolint:errcheck // most lines are not requests
			t.Skip("it would rightly end")
		}
		c, err := wire.Dial(s.Socket())
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		if greeting, err := wire.Receive[wire.Response](c); err != nil || !greeting.Row.Alive {
			t.Fatalf("%+v, %v", greeting, err)
		}
		_, _ = io.WriteString(c, line+"\n")
		_ = c.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
		if answer, err := c.ReadLine(); err == nil && !json.Valid(answer) {
			t.Fatalf("the answer is %q", answer)
		}
		var log strings.Builder
		reader := s.Log().Reader()
		defer reader.Close()
		if _, _ = reader.WriteTo(&log); strings.Contains(log.String(), "a fault of its own") {
			t.Fatal(log.String())
		}
	})
}
