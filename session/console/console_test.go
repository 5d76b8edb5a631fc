package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"roost/screen"
	"roost/session/store"
	"roost/session/wire"
)

// A program reads the screen as it is printed, and may trip over it.
type program struct{ trips bool }

func (*program) Keys([]byte)                  {}
func (*program) Answers([]byte)               {}
func (*program) Resized(time.Time, wire.Size) {}
func (p *program) Printed(time.Time) {
	if p.trips {
		panic("an index out of range")
	}
}

func newConsole(t *testing.T, p *program) (c *Console, log func() string) {
	home := store.Home{Dir: t.TempDir()}
	if err := home.Prepare(); err != nil {
		t.Fatal(err)
	}
	s, err := home.Create()
	if err != nil {
		t.Fatal(err)
	}
	c = New(s, screen.New(20, 5, 10), "name", func() {})
	c.looking = true // the test looks for itself
	c.Begin(func(*screen.Screen) Program { return p })
	return c, func() string {
		var text strings.Builder
		reader := s.Log().Reader()
		defer reader.Close()
		defer c.journal.log.Close()
		if _, err := reader.WriteTo(&text); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
}

func TestAPanicCostsThePictureAndNotTheProgram(t *testing.T) {
	p := &program{trips: true}
	c, log := newConsole(t, p)
	fmt.Fprint(c, "before")
	p.trips = false
	fmt.Fprint(c, "after")
	var text string
	c.With(func(s *screen.Screen) { text = Text(s, true, false) })
	if text != "after" || !strings.Contains(log(), "an index out of range") {
		t.Errorf("screen %q, log %q", text, log())
	}
}

func TestEachLineIsLoggedOnceWheneverTheLooksFall(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		c, log := newConsole(outer, &program{})
		want := ""
		for n := range rapid.IntRange(0, 30).Draw(t, "lines") {
			line := rapid.SampledFrom([]string{"same", fmt.Sprint("line ", n), fmt.Sprint("a line that wraps, and wraps again at the end of row ", n)}).Draw(t, "line")
			cut := rapid.IntRange(0, len(line)).Draw(t, "cut")
			for _, part := range []string{line[:cut], line[cut:] + "\r\n"} {
				fmt.Fprint(c, part)
				for range rapid.IntRange(0, 2).Draw(t, "looks") {
					c.journal.look(c.screen, false)
				}
			}
			want += line + "\n"
		}
		if c.Note("", true); log() != want {
			t.Fatalf("got:\n%swant:\n%s", log(), want)
		}
	})
}
