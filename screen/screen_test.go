package screen

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func fed(cols, rows int, data string) *Screen {
	s := New(cols, rows, 100)
	s.feed([]byte(data))
	return s
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func TestDrawing(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"wrap waits for the next character", "123456\r\nx", "123456\nx"},
		{"a wide character wraps whole", "12345日", "12345\n日"},
		{"half a wide character leaves a blank", "日本語\x1b[2Gxy", " xy 語"},
		{"marks join", "e\u0301\x1b[1m\u0302\x1b[2Gx", "e\u0301\u0302x"},
		{"emoji sequences take two columns", "👩🏽\u200d💻🇫🇷❤\ufe0fx", "👩🏽\u200d💻🇫🇷❤\ufe0f\nx"},
		{"a character widened at the edge wraps", "12345❤\ufe0f", "12345\n❤\ufe0f"},
		{"bad UTF-8 is replaced", "a\xe6\x97b\xff", "a\ufffdb\ufffd"},
		{"direction overrides are dropped", "a\u202eb\u009b", "ab"},
		{"line drawing", "\x1b(0lqk\x1b(Bq", "┌─┐q"},
		{"insert mode", "abcdef\r\x1b[4hXY", "XYabcd"},
		{"no autowrap", "\x1b[?7l12345678", "123458"},
		{"insert, delete and erase", "abcdef\r\x1b[2P\x1b[@\x1b[3G\x1b[X", " c ef"},
		{"repeat", "ab\x1b[3b", "abbbb"},
		{"region", "1\r\n2\r\n3\x1b[2;3r\x1b[3H\nx", "1\n3\nx"},
		{"origin mode", "\x1b[2;3r\x1b[?6h\x1b[9;2Hx", "\n\n x"},
		{"the main screen outlasts the alternate", "a\x1b[?1049hxyz\x1b[?1049lb", "ab"},
		{"CAN abandons a sequence", "\x1b[3\x18a\x1b]0;t\x18b", "ab"},
	} {
		equal(t, c.name, text(fed(6, 3, c.data)), c.want)
		for cut := range len(c.data) {
			s := fed(6, 3, c.data[:cut])
			loaded := painted(s)
			loaded.feed(append(s.Pending(), c.data[cut:]...))
			equal(t, fmt.Sprint(c.name, ", painted at ", cut), text(loaded), c.want)
		}
	}
}

func TestReading(t *testing.T) {
	s := fed(6, 2, "old\r\n\x1b[31m\x1b]8;;http://x\aredredred\x1b]8;;\a\x1b[m \r\n\x1b[2m日\x1b[m")
	equal(t, "history", s.HistoryLen(), 2)
	equal(t, "plain", s.Lines(-3, 9, false), []string{"old", "redred", "red", "日"})
	equal(t, "styled", s.Lines(-1, 2, true), []string{"\x1b[0;31mredred\x1b[0m", "\x1b[0;31mred\x1b[0m"})
	equal(t, "all", string(s.AppendAll(nil, false)), "old\nredredred\n日\n")
	equal(t, "cells", []Cell{s.Cell(0, 0), s.Cell(0, 1), s.Cell(1, 1), s.Cell(5, 1), s.Cell(6, 1)},
		[]Cell{{Text: "r", Coloured: true}, {Text: "日", Faint: true}, {Faint: true}, {Text: " "}, {}})
	row := fed(6, 1, "\x1b[41ma\x1b[1mb\x1b[42mc")
	a, b, c := row.Cell(0, 0).Background, row.Cell(1, 0).Background, row.Cell(2, 0).Background
	equal(t, "backgrounds", []bool{a == 0, a == b, b == c}, []bool{false, true, false})
	s.feed([]byte("\x1b[?1049;1;1002;1004;2004;2026h\x1b[>5u\x1b[>4;2m"))
	equal(t, "modes", s.Modes(), Modes{true, true, true, true, true, true, 5, 2})
}

func TestRestartMovesBothScreensToHistory(t *testing.T) {
	s := fed(10, 3, "main\x1b[?1049;2004h\x1b[Halt\x1b]0;unfinished")
	s.Restart()
	s.feed([]byte("new"))
	equal(t, "lines", s.Lines(-2, 3, false), []string{"main", "alt", "new"})
	equal(t, "modes", s.Modes(), Modes{})
}

func TestHistoryLimitCountsLinesBeforeWrapping(t *testing.T) {
	s := New(20, 2, 1000)
	s.KeepScrolled(true)
	for i := range 5001 {
		s.feed(fmt.Appendf(nil, "line number %04d\r\n", i))
	}
	equal(t, "oldest", s.Lines(-s.HistoryLen(), 1, false), []string{"line number 4000"})
	equal(t, "logged", bytes.Count(s.TakeScrolled(nil), []byte("\n")), 5000)
	s.Resize(8, 3)
	equal(t, "narrowed", s.Lines(-s.HistoryLen(), 2, false), []string{"line num", "ber 4000"})
}

// attachWhilePrinting prints wide, wrapped lines through a top-anchored region of
// a 41x10 screen. It returns what a terminal attached halfway gets, and should then hold.
func attachWhilePrinting() (pieces [][]byte, want string) {
	var lines strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&lines, "%d %s\n", i, strings.Repeat("日本語x", 5+i%9))
	}
	data := []byte("\x1b[10Hfooter\x1b[1;9r" + strings.ReplaceAll(lines.String(), "\n", "\r\n"))
	s := New(41, 10, 10000)
	s.feed(data[:len(data)/2])
	return [][]byte{[]byte("$ roost\r\n"), s.Paint(10000), s.Relay(nil, data[len(data)/2:])}, "$ roost\n" + lines.String() + "\nfooter\n"
}

func TestAttachPutsEachWrappedLineInScrollbackOnce(t *testing.T) {
	pieces, want := attachWhilePrinting()
	terminal := New(41, 10, 10000)
	terminal.feed(slices.Concat(pieces...))
	equal(t, "difference", diff(want, string(terminal.AppendAll(nil, false))), "")
}

func TestAnswers(t *testing.T) {
	light := Terminal{Foreground: "rgb:11/11/11", Background: "rgb:ffff/ffff/eeee", Kitty: true, CellWidth: 9, CellHeight: 20}
	for _, c := range []struct {
		data, want string
		terminal   Terminal
	}{
		{"\x1b[c\x1b]11;?\aab\x1b[6n", "\x1b[?62;22c\x1b]11;rgb:ffff/ffff/eeee\a\x1b[1;3R", light},
		{"\x1b]10;?;?\x1b\\", "\x1b]10;rgb:ffff/ffff/ffff\x1b\\\x1b]11;rgb:0000/0000/0000\x1b\\", Terminal{}},
		{"\x1b]11;?\a", "\x1b]11;rgb:0000/0000/0000\a", Terminal{Background: "\rrm\r"}},
		{"\x1b]4;1;?;2;?;196;?\a", "\x1b]4;1;rgb:aa/11/22\a\x1b]4;2;rgb:0000/8080/0000\a\x1b]4;196;rgb:ffff/0000/0000\a", Terminal{Palette: [16]string{1: "rgb:aa/11/22", 2: "\r"}}},
		{"\x1b[?996n\x1b[14t\x1b[16t\x1b[18t", "\x1b[?997;2n\x1b[4;60;90t\x1b[6;20;9t\x1b[8;3;10t", light},
		{"\x1b[?u\x1b[?996n", "\x1b[?997;1n", Terminal{}},
		{"\x1b[?u\x1b[>5u\x1b[?u", "\x1b[?0u\x1b[?5u", light},
		{"\x1b]7501;?\x1b\\\x1b[c", "\x1b]7501;?\x1b\\\x1b[?62;22c", light},
		{"\x1b[?2026$p\x1b[?25$p\x1b[?999$p\x1b[4$p", "\x1b[?2026;2$y\x1b[?25;1$y\x1b[?999;0$y\x1b[4;2$y", light},
		{"\x1b[4:3m\x1bP$qm\x1b\\\x1b[>q", "\x1bP1$r0;4:3m\x1b\\\x1bP>|roost\x1b\\", light},
		{"\x1b[?62;22c\x1b[>1;10;0c\x1b]52;c;?\a\x1b[21t", "", light},
	} {
		s := fed(10, 3, c.data)
		s.SetTerminal(c.terminal) // after the query: the terminal is slow
		equal(t, fmt.Sprintf("%q", c.data), string(s.TakeAnswers()), c.want)
		equal(t, "afterwards", s.TakeAnswers(), nil)
	}
	equal(t, "need", []bool{fed(9, 9, "\x1b[c").AnswersNeedTerminal(), fed(9, 9, "\x1b]11;?\a").AnswersNeedTerminal()}, []bool{false, true})
}

func TestEvents(t *testing.T) {
	s := fed(10, 3, "\a\a\x1b]9;3 tests\u202e pass\a\x1b]9;9;/tmp\a\x1b]9;4;3\a\x1b]777;notify;a;b;c\x1b\\\x1b]133;D;1\a\x1b]7501;state=idle\a\x1b]7501;?\a\x1bc")
	equal(t, "events", s.TakeEvents(), []Event{
		{Bell, ""}, {Notification, "3 tests pass"}, {Progress, "3"}, {Notification, "a: b;c"}, {Mark, "D;1"}, {Status, "state=idle"}, {Reset, ""},
	})
	s.feed([]byte(strings.Repeat("\x1b]133;A\a", 5000) + "\x1b]9;last\a"))
	events := s.TakeEvents()
	equal(t, "after a flood", []any{len(events) <= maxEvents, events[len(events)-1].Text}, []any{true, "last"})
}

func TestRelay(t *testing.T) {
	const same = "a日\x1b[1;31m\r\n\x1b[?2004h\x1b]52;c;aGk=\a\x1b]8;;http://x/?\x1b\\\x1b_Ga=T;AAAA\x1b\\\x1bP0;1q#0~\x1b\\\a"
	for data, want := range map[string]string{
		same: same,
		"\x1b[c\x1b[6n\x1b[?u\x1b[>q\x1b[?1$p\x1b]11;?\a\x1b]4;1;?\a\x1b]52;c;?\a\x1b_Gi=1,a=q;AA\x1b\\\x1bP+q544e\x1b\\\x05\x1bZ": "",
		"\x1b]99;i=1:p=?;\a\x1b]1337;Capabilities\a\x1b[?1;1S\x1b[3J\x1b[8;1;1t\x1b]7501;state=idle\a\u009b\x1b[<u\x1b[23t":        "",
		"\x1b[?3;25l":                    "\x1b[?25l",
		"\x1b[>1u\x1b[<5u":               "\x1b[>1u\x1b[<u",
		"\x1b[=1u":                       "\x1b[>1u",
		"\x1b]0;hi\x1b\\\x1b]2;\a":       "\x1b]0;api · hi\a\x1b]2;api\a",
		"\x1b]4;1;?;2;red\a":             "\x1b]4;2;red\a",
		"a\x1b]0;unfinished":             "a",
		"\x1b[?1049h\x1b[>1u\x1b[?1049l": "\x1b[?1049h\x1b[>1u\x1b[<u\x1b[?1049l",
	} {
		for _, size := range []int{len(data), 1} {
			s := New(10, 3, 0)
			s.SetLabel("api")
			var got []byte
			for piece := range slices.Chunk([]byte(data), size) {
				got = s.Relay(got, piece)
			}
			equal(t, fmt.Sprintf("%q", data), string(got), want)
		}
	}
	if got := New(10, 3, 0).Relay(nil, []byte("\x1bc")); bytes.Contains(got, []byte("\x1bc")) {
		t.Errorf("RIS was relayed: %q", got)
	}
}

func TestLongStringsGetThroughWhole(t *testing.T) {
	data := []byte("\x1b]52;c;" + strings.Repeat("QUJD", 100_000) + "\x1b\\ok")
	s, late := New(10, 3, 0), New(10, 3, 0)
	got := s.Relay(nil, data[:200_000])
	late.feed(s.Paint(0))
	equal(t, "overlay", s.Overlay(0, "name"), nil)
	rest := s.Relay(nil, data[200_000:])
	late.feed(rest)
	equal(t, "whole", bytes.Equal(append(got, rest...), data), true)
	equal(t, "a terminal attached amid it", text(late), "ok")

	s.Relay(nil, data[:100_000])
	_, _ = s.Write(data[100_000:200_000])
	equal(t, "with a part missing", string(s.Relay(nil, data[200_000:])), "ok")
}

func TestLabelIsNotLoadedAsTitle(t *testing.T) {
	s, loaded := fed(10, 3, "\x1b]2;topic\a"), New(10, 3, 0)
	s.SetLabel("api")
	equal(t, "the terminal's", painted(s).Title(), "api · topic")
	loaded.SetLabel("api")
	loaded.feed(s.Paint(0))
	equal(t, "loaded", loaded.Title(), "topic")
}

func TestOverlayAndPark(t *testing.T) {
	s := fed(10, 3, "one\r\ntwo\x1b[H")
	terminal := painted(s)
	terminal.feed(s.Overlay(0, "\x1b[7m名前"))
	equal(t, "overlay", text(terminal), "one   名前\ntwo")
	terminal.feed(slices.Concat(s.Relay(nil, []byte("\x1b[?1049hvim")), s.Undo(), s.Park(), []byte("$")))
	equal(t, "parked", text(terminal), "one   名前\ntwo\n$")
}

func TestNoAllocationPerLine(t *testing.T) {
	for _, kind := range []string{"plain", "colour", "wide", "redraw", "overwrite"} {
		s, data := full(kind), sample(kind)
		var buf []byte
		if n := testing.AllocsPerRun(1, func() { buf = s.AppendText(s.Relay(buf[:0], data)) }); n > 20 {
			t.Errorf("%s: %v allocations in 1 MiB", kind, n)
		}
	}
}

func heapInUse() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestMemoryLevelsOff(t *testing.T) {
	for _, c := range []struct{ start, format string }{
		{"\x1b]0;", "%d"},
		{"\x1b]52;c;", "%d"},
		{"\x1b[", "%d;"},
		{"", "an endless line %d"},
		{"e", "\u0301\u0302\x1b[0;%dm"},
		{"", "\x1b[2Ge\u0301\x1b[%dm"},
		{"", "\x1b]8;;http://example.com/%d\ax"},
		{"", "\x1b[6n\x1b]11;?\a\x1b]9;%d\a"},
		{"", "\x1b[22t\x1b[>1u\x1b[?%dh"},
	} {
		before := heapInUse()
		s := fed(120, 36, c.start)
		var piece, out []byte
		for i, n := 0, 0; n < 4<<20; i, n = i+1, n+len(piece) {
			piece = fmt.Appendf(piece[:0], c.format, i)
			out = s.Relay(out[:0], piece)
		}
		if grown := heapInUse() - before; grown > 1<<20 {
			t.Errorf("%q then %q: holds %d bytes", c.start, c.format, grown)
		}
		runtime.KeepAlive(s)
	}
}
