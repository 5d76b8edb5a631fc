package cast

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"roost/profile"
	"roost/session/observe"
)

const header = `{"version": 2, "width": 20, "height": 5}` + "\n"

func readAll(from io.Reader) ([]Event, error) {
	r, err := NewReader(from)
	var events []Event
	for err == nil {
		var e Event
		if e, err = r.Next(); err == nil {
			events = append(events, e)
		} else if errors.Is(err, io.EOF) {
			return events, nil
		}
	}
	return nil, err
}

func TestBadRecordingIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                             "the recording is empty",
		"hello":                          "line 1: not an asciicast header",
		`{"version": 3}`:                 "line 1: asciicast version 3",
		`{"version": 2}`:                 "line 1: the size 0x0",
		header + `[1, "o"]`:              "line 2: not an event",
		header + `[1, "o", "", 4]`:       "line 2: not an event",
		header + "\n" + `[1, "o", "cut`:  "line 3: not an event",
		header + `[-1, "o", ""]`:         "line 2: the time",
		header + `[1, "r", "wide"]`:      `line 2: the size "wide"`,
		header + `[1, "r", "5000x5000"]`: "line 2: the size 5000x5000",
		header + `[1, "x", "gone"]`:      "line 2: the exit code",
	} {
		if _, err := readAll(strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestByteOrderMarkAndCRLFAreRead(t *testing.T) {
	events, err := readAll(strings.NewReader("\ufeff" + strings.ReplaceAll(header+`[1.5, "o", "a"]`+"\n\n", "\n", "\r\n")))
	if err != nil || len(events) != 1 || events[0] != (Event{1500 * time.Millisecond, Output, "a"}) {
		t.Errorf("got %v, %v", events, err)
	}
}

func TestOutputCutAnywhereIsWrittenWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		cut := rapid.IntRange(0, len(text)).Draw(t, "cut")
		var file bytes.Buffer
		w, err := NewWriter(&file, Header{Width: 20, Height: 5})
		if err := errors.Join(err, w.Write(Event{0, Output, text[:cut]}), w.Write(Event{time.Second / 10, Output, text[cut:]})); err != nil {
			t.Fatal(err)
		}
		events, err := readAll(&file)
		if err != nil || events[0].Data+events[1].Data != text || events[1].Time != time.Second/10 {
			t.Fatalf("got %q, %v", events, err)
		}
	})
}

func TestReplayKeepsTheRecordingsClock(t *testing.T) {
	r, err := NewReader(strings.NewReader(header + `[1, "o", "hi"]` + "\n" + `[60, "i", "go\r"]` + "\n" + `[61, "x", "2"]`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	err = Replay(r, observe.Options{}, func(c Change) { got = append(got, c.Time.String()+" "+string(c.State)) })
	if want := "0s working, 1s working, 4s ready, 1m0s working, 1m1s failed"; err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReplayBelievesTheLastFrame(t *testing.T) {
	r, err := NewReader(strings.NewReader(header + `[1, "i", "go\r"]` + "\n" + `[2, "o", "busy"]` + "\n" + `[3, "o", "\r>\u001b[K"]`))
	if err != nil {
		t.Fatal(err)
	}
	var last Change
	err = Replay(r, observe.Options{Reading: profile.Reading{Working: "busy", Prompt: ">"}}, func(c Change) { last = c })
	if err != nil || last.State != "done" {
		t.Errorf("got %+v, %v", last, err)
	}
}

func FuzzReplay(f *testing.F) {
	f.Add(header + `[0.1, "o", "Go?\r\n❯ 1. a\r\n  2. b  c\r\n"]` + "\n" + `[1, "r", "4x2"]` + "\n" + `[2, "i", "\u001b[13;1:1u"]`)
	f.Add(header + `[0, "o", "\u001b]7501;state=blocked\u0007> 你 x"]` + "\n" + `[1e8, "x", "0"]`)
	reading := profile.Reading{Dialog: `\?|2`, Waiting: "^$", Prompt: ">", InputBox: ">(?<text>[^]*)", Buttons: "b[^]*", Error: "x", LastLines: 3}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := NewReader(strings.NewReader(text))
		if err != nil {
			return
		}
		var last time.Duration
		_ = Replay(r, observe.Options{Reading: reading}, func(c Change) {
			if c.Time < last || c.State == "" {
				t.Fatalf("after %v: %+v", last, c)
			}
			last = c.Time
		})
	})
}
