package screen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type xtermRun struct {
	Cols, Rows int
	Pieces     [][]byte
}

type xtermResult struct {
	Screens []string // after each piece
	Lines   string   // history and the main screen at the end
}

func runXterm(t *testing.T, runs []xtermRun) (results []xtermResult) {
	if os.Getenv("ROOST_XTERM") == "" {
		t.Skip("set ROOST_XTERM to a directory with @xterm/headless and @xterm/addon-unicode11 in its node_modules")
	}
	cmd := exec.Command("node", "testdata/xterm.js")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(json.Marshal(runs))), os.Stderr
	if err := json.Unmarshal(must(cmd.Output()), &results); err != nil {
		t.Fatal(err)
	}
	return results
}

// describe gives the text, colours, attributes and cursor, as testdata/xterm.js does.
func describe(s *Screen) string {
	var b strings.Builder
	for l := range s.linesFrom(s.grid, 0) {
		pen := "0,0,0"
		write := func(text []byte, st style) {
			flags := st.flags & 255
			if st.flags&underlineMask != 0 || st.link() != 0 { // xterm.js underlines links
				flags |= 256
			}
			if next := fmt.Sprintf("%d,%d,%d", st.fg, st.bg, flags); next != pen {
				pen = next
				b.WriteString("{" + pen + "}")
			}
			b.Write(text)
		}
		for text, st := range l.spans() {
			write(text, st)
		}
		if l.width < s.cols {
			write(spaces[:s.cols-l.width], style{})
		}
		b.WriteByte('\n')
	}
	x, y, _ := s.Cursor()
	return fmt.Sprintf("%scursor %d,%d\n", &b, x, y)
}

// These say why a stream's grid is not the one in xterm.js.
var (
	textDiffers  = map[string]string{"selective_erasure": "no cell is protected from erasing"}
	styleDiffers = map[string]string{
		"decaln_reset": "the alignment test ignores the pen",
		"hyperlinks":   "an empty URI ends a link even if it has an id",
		"sgr":          "38:2:r:g:b may leave out the colour space",
	}
	styleMarks = regexp.MustCompile(`\{\d+,\d+,\d+\}`)
)

func diffGrids(name, want, got string) string {
	if styleDiffers[name] != "" {
		want, got = styleMarks.ReplaceAllString(want, ""), styleMarks.ReplaceAllString(got, "")
	}
	return diff(want, got)
}

func TestGridAgreesWithXterm(t *testing.T) {
	streams := append(vtStreams(t), recordings(t)...)
	var runs []xtermRun
	for _, st := range streams {
		runs = append(runs, xtermRun{st.cols, st.rows, slices.Collect(slices.Chunk(st.data, 1+len(st.data)/25))})
	}
	for i, result := range runXterm(t, runs) {
		st, d := streams[i], ""
		s := New(st.cols, st.rows, 0)
		for n, piece := range runs[i].Pieces {
			if s.feed(piece); d == "" {
				d = diffGrids(st.name, result.Screens[n], describe(s))
			}
		}
		if why := textDiffers[st.name]; (d == "") != (why == "") {
			t.Errorf("%s: expected difference %q, found: %s", st.name, why, d)
		}
	}
}

func TestXtermShowsWhatWasPaintedAndRelayed(t *testing.T) {
	streams := append(vtStreams(t), recordings(t)...)
	var runs []xtermRun
	var want [][]string
	for _, st := range streams {
		s, half := New(st.cols, st.rows, 100), len(st.data)/2
		s.feed(st.data[:half])
		paint, before := s.Paint(100), describe(s)
		runs = append(runs, xtermRun{st.cols, st.rows, [][]byte{paint, s.Relay(nil, st.data[half:])}})
		want = append(want, []string{before, describe(s)})
	}
	for i, result := range runXterm(t, runs) {
		if d := diff(want[i][0], result.Screens[0]); d != "" {
			t.Errorf("%s, painted: %s", streams[i].name, d)
		}
		if d := diffGrids(streams[i].name, want[i][1], result.Screens[1]); d != "" {
			t.Errorf("%s, relayed: %s", streams[i].name, d)
		}
	}
}

func TestXtermScrollbackHoldsEachWrappedLineOnce(t *testing.T) {
	pieces, want := attachWhilePrinting()
	if d := diff(want, runXterm(t, []xtermRun{{41, 10, pieces}})[0].Lines); d != "" {
		t.Error(d)
	}
}
