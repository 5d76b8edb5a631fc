package screen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// stream is recorded output from ../shared.
type stream struct {
	name       string
	cols, rows int
	data       []byte
	want       []byte // the final screen, if known
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func sharedFiles(t testing.TB, pattern string) []string {
	paths := must(filepath.Glob("../../shared/" + pattern))
	if len(paths) == 0 {
		t.Skipf("no ../shared/%s beside the repository", pattern)
	}
	return paths
}

func vtStreams(t testing.TB) (streams []stream) {
	for _, path := range sharedFiles(t, "vt-streams/*/alacritty.recording") {
		dir := filepath.Dir(path)
		var size map[string]int
		if err := json.Unmarshal(must(os.ReadFile(dir+"/size.json")), &size); err != nil {
			t.Fatal(err)
		}
		want, _ := os.ReadFile(dir + "/screen.txt")
		streams = append(streams, stream{filepath.Base(dir), size["columns"], size["screen_lines"], must(os.ReadFile(path)), want})
	}
	return streams
}

// recordings returns each agent's output up to its first resize.
func recordings(t testing.TB) (streams []stream) {
	for _, path := range sharedFiles(t, "recordings/*.cast") {
		st := stream{name: filepath.Base(path), cols: 120, rows: 36}
		for row := range bytes.Lines(must(os.ReadFile(path))) {
			var code, text string
			if json.Unmarshal(row, &[]any{new(float64), &code, &text}) != nil {
				continue // the header
			}
			if code == "r" {
				break
			}
			if code == "o" {
				st.data = append(st.data, text...)
			}
		}
		streams = append(streams, st)
	}
	return streams
}

func TestStreamsEndOnTheirExpectedScreen(t *testing.T) {
	for _, st := range vtStreams(t) {
		if st.want == nil {
			continue
		}
		for _, piece := range []int{len(st.data), 1} {
			s := New(st.cols, st.rows, 100)
			for i := 0; i < len(st.data); i += piece {
				s.feed(st.data[i : i+piece])
			}
			if d := diff(strings.TrimRight(string(st.want), "\n"), text(s)); d != "" {
				t.Errorf("%s in pieces of %d: %s", st.name, piece, d)
			}
		}
	}
}

func TestStreamsSurviveAPaintAtAnyCut(t *testing.T) {
	for _, st := range append(vtStreams(t), recordings(t)...) {
		random := rand.New(rand.NewSource(1))
		s := New(st.cols, st.rows, 200)
		loaded, viewer := New(st.cols, st.rows, 200), New(st.cols, st.rows, 200)
		for rest := st.data; len(rest) > 0; {
			n := min(len(rest), 1+random.Intn(1+len(st.data)/12))
			viewer.feed(s.Relay(nil, rest[:n]))
			loaded.feed(rest[:n])
			rest = rest[n:]
			if d := diff(dump(s), dump(loaded)); d != "" {
				t.Fatalf("%s, loaded, %d bytes from the end: %s", st.name, len(rest), d)
			}
			if d := diff(dumpScreen(s), dumpScreen(viewer)); d != "" || viewer.TakeAnswers() != nil {
				t.Fatalf("%s, relayed, %d bytes from the end: a query got through, or %s", st.name, len(rest), d)
			}
			loaded, viewer = painted(s), painted(s)
			loaded.feed(s.Pending())
		}
	}
}

func text(s *Screen) string { return strings.TrimRight(string(s.AppendText(nil)), "\n") }

func painted(s *Screen) *Screen {
	fresh := New(s.cols, s.rows, s.history.limit)
	fresh.feed(s.Paint(s.HistoryLen()))
	return fresh
}

// diff describes the first line in which two texts differ.
func diff(want, got string) string {
	if want == got {
		return ""
	}
	a, b := strings.Split(want+"\n(end)", "\n"), strings.Split(got+"\n(end)", "\n")
	i := 0
	for a[i] == b[i] {
		i++
	}
	return fmt.Sprintf("line %d\nwant %q\n got %q", i, a[i], b[i])
}

func dumpLine(b *strings.Builder, s *Screen, l line) {
	fmt.Fprintf(b, "%s|%t\n", l.content().appendStyled(nil, &s.links), l.wrapped)
}

// dumpScreen describes all of a screen's state but its history.
func dumpScreen(s *Screen) string {
	var b strings.Builder
	dumpCursor := func(c cursor) {
		fmt.Fprintln(&b, c.x, c.y, c.charsets, c.shift, c.origin, c.pen.withLink(0), s.links.targets[c.pen.link()])
	}
	for _, g := range []*grid{&s.main, &s.alt} {
		for l := range s.linesFrom(g, 0) {
			dumpLine(&b, s, l)
		}
		dumpCursor(g.saved)
		fmt.Fprintf(&b, "%d\n", g.kitty)
	}
	dumpCursor(s.cursor)
	for x := 1; x < s.cols; x++ {
		if s.isTab(x) {
			fmt.Fprint(&b, x, " ")
		}
	}
	fmt.Fprintf(&b, "\n%d %d %t\n%+v\n%+v\n", s.top, s.bottom, s.onAlt(), s.modes, s.window)
	return b.String()
}

func dump(s *Screen) string {
	var b strings.Builder
	s.history.trim()
	for l := range s.history.from(0) {
		dumpLine(&b, s, l)
	}
	return b.String() + dumpScreen(s)
}
