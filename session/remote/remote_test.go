package remote

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"roost/session/store"
)

func hostile() *rapid.Generator[string] {
	parts := rapid.SampledFrom([]string{"\x1b", "[", "]", "31", ";", "m", "J", "\a", "\r", "\n", "\u009b", "\x9b", "\u202e", "\u2066", "é", "a", "\x00"})
	return rapid.Map(rapid.SliceOf(parts), func(parts []string) string { return strings.Join(parts, "") })
}

func TestPlainKeepsOnlyTextAndColours(t *testing.T) {
	colours := regexp.MustCompile("\x1b\\[[0-9;:]*m|[\n\t]")
	rapid.Check(t, func(t *rapid.T) {
		plain := Plain(hostile().Draw(t, "text"))
		acts := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
		if strings.ContainsFunc(colours.ReplaceAllString(plain, ""), acts) || Plain(plain) != plain {
			t.Fatalf("%q", plain)
		}
	})
	if text := "\x1b[1;38:2::1:2:3m👩‍💻\tb\x1b[m\n"; Plain(text) != text {
		t.Errorf("%q", Plain(text))
	}
}

func TestEveryStringInAValueIsDealtWith(t *testing.T) {
	type value struct {
		Rows   []*store.Row
		Nested map[string][]string
		ID     string   `far:"session"`
		Exact  []string `far:"exact"`
	}
	rapid.Check(t, func(t *rapid.T) {
		exact := hostile().Draw(t, "exact")
		text := strings.ToValidUTF8(exact, "")
		data, err := Encode(value{[]*store.Row{{ID: "id", Host: "other", Question: text}, nil}, map[string][]string{text: {text}}, "id", []string{exact}})
		got, decodeErr := Decode[value]("box", data)
		if err := errors.Join(err, decodeErr); err != nil {
			t.Fatal(err)
		}
		row := got.Rows[0]
		if row.ID != "box:id" || row.Host != "box" || row.Question != inert(text) || got.ID != "box:id" ||
			len(got.Nested) != 1 || got.Nested[Plain(text)][0] != Plain(text) || got.Exact[0] != exact {
			t.Fatalf("%+v, %+v", got, row)
		}
	})
}

func TestAKeyIsCarriedOutOnce(t *testing.T) {
	home, key := store.Home{Dir: t.TempDir()}, NewKey()
	var done, repeats atomic.Int32
	var asking sync.WaitGroup
	for range 16 {
		asking.Go(func() {
			answer, err := Once(home, key, func() Answer { done.Add(1); return Answer{Value: json.RawMessage("7")} })
			if err != nil || string(answer.Value) != "7" {
				t.Error(answer, err)
			} else if answer.Repeat {
				repeats.Add(1)
			}
		})
	}
	if asking.Wait(); done.Load() != 1 || repeats.Load() != 15 {
		t.Errorf("it was done %d times, and repeated %d", done.Load(), repeats.Load())
	}
}

func TestWhatWasBegunOrHasABadKeyIsNotCarriedOut(t *testing.T) {
	home, begun := store.Home{Dir: t.TempDir()}, NewKey()
	func() {
		defer func() { _ = recover() }()
		_, _ = Once(home, begun, func() Answer { panic("the process dies") })
	}()
	for key, want := range map[string]string{begun: "may have been done", "": "no key", "../x": "no key"} {
		_, err := Once(home, key, func() Answer { t.Errorf("%q was carried out", key); return Answer{} })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", key, err)
		}
	}
}

func TestOnlyAnUnansweredRequestLeavesItsKeyToTheNext(t *testing.T) {
	home := store.Home{Dir: t.TempDir()}
	note := func(text string) *Doubt {
		d, err := NewDoubt(home, "box", Request{Verb: "Send", Args: []byte(text)})
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	first, twin := note("a"), note("a")
	if first.Key == twin.Key {
		t.Fatal("two requests in flight share a key")
	}
	twin.Close(Silent("box"))
	first.Close(ErrDropped)
	if note("b").Inherited {
		t.Fatal("another request took the key")
	}
	for _, outcome := range []error{Silent("box"), context.Canceled, nil} {
		d := note("a")
		if d.Close(outcome); d.Key != first.Key {
			t.Fatalf("the key was lost before %v", outcome)
		}
	}
	last := note("a")
	last.Close(ErrDropped)
	old := time.Now().Add(-doubtTime - time.Minute)
	if err := os.Chtimes(last.path, old, old); err != nil || last.Inherited || note("a").Inherited {
		t.Errorf("a key outlived its answer or its day (%v)", err)
	}
}

func TestPersistWaitsOnlyForALinkThatDropped(t *testing.T) {
	refused, down := errors.New("refused"), Silent("box")
	for _, c := range []struct {
		patience time.Duration
		tries    []error
		want     error
	}{
		{0, []error{down}, down},
		{0, []error{ErrDropped, down, nil}, nil},
		{0, []error{ErrDropped, refused}, refused},
		{99 * time.Millisecond, []error{ErrDropped, down}, ErrDropped},
	} {
		tries := c.tries
		err := Persist(t.Context(), c.patience, func() (err error) {
			err, tries = tries[0], tries[1:]
			return err
		})
		if !errors.Is(err, c.want) {
			t.Errorf("%v: %v", c.tries, err)
		}
	}
}
