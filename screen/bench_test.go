package screen

import (
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"
)

// sample returns about 1 MiB of lines of random words.
func sample(kind string) []byte {
	vocabulary := strings.Fields("if err != nil { return } the screen/parser.go:120 PASS of a package import")
	if kind == "wide" {
		vocabulary = strings.Fields("端末 エミュレータ naïve ├ ─── 🎉 ✓ история 터미널 o\u0308")
	}
	random := rand.New(rand.NewSource(1))
	var data []byte
	for len(data) < 1<<20 {
		switch kind {
		case "redraw":
			data = fmt.Appendf(data, "\x1b[%d;1H\x1b[2K", 1+random.Intn(36))
		case "overwrite":
			data = fmt.Appendf(data, "\x1b[%d;%dH", 1+random.Intn(36), 1+random.Intn(20))
		default:
			data = append(data, "\r\n"...)
		}
		for range 6 + random.Intn(12) {
			word := vocabulary[random.Intn(len(vocabulary))]
			if kind != "plain" && kind != "wide" && random.Intn(3) == 0 {
				word = fmt.Sprintf("\x1b[38;2;%d;%d;%dm%s\x1b[0m", random.Intn(256), random.Intn(256), random.Intn(256), word)
			}
			data = append(append(data, word...), ' ')
		}
	}
	return data
}

func full(kind string) *Screen {
	s, data := New(120, 36, 10000), sample(kind)
	s.feed(data)
	s.feed(data)
	return s
}

// benchmarkFeed feeds data as a host does: in 4 KiB reads, with the log on.
func benchmarkFeed(b *testing.B, data []byte, relay bool) {
	s := New(120, 36, 10000)
	s.KeepScrolled(true)
	var buf []byte
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		for piece := range slices.Chunk(data, 4096) {
			if relay {
				buf = s.Relay(buf[:0], piece)
			} else {
				s.feed(piece)
			}
			buf = s.TakeScrolled(buf[:0])
		}
	}
}

func benchmarkKinds(b *testing.B, relay bool) {
	for _, kind := range []string{"plain", "colour", "wide", "redraw", "overwrite"} {
		b.Run(kind, func(b *testing.B) { benchmarkFeed(b, sample(kind), relay) })
	}
	b.Run("recordings", func(b *testing.B) {
		var data []byte
		for _, st := range recordings(b) {
			data = append(data, st.data...)
		}
		benchmarkFeed(b, data, relay)
	})
}

func BenchmarkWrite(b *testing.B) { benchmarkKinds(b, false) }
func BenchmarkRelay(b *testing.B) { benchmarkKinds(b, true) }

func BenchmarkResize(b *testing.B) {
	for _, kind := range []string{"colour", "wide"} {
		b.Run(kind, func(b *testing.B) {
			s := full(kind)
			for b.Loop() {
				s.Resize(160-s.cols, 36)
			}
		})
	}
}

func BenchmarkPaint(b *testing.B) {
	s := full("colour")
	for b.Loop() {
		s.Paint(2000)
	}
	b.ReportMetric(float64(s.history.size), "history-bytes")
}

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		New(120, 36, 10000)
	}
}

func BenchmarkSpinnerFrame(b *testing.B) {
	s := full("overwrite")
	frame := []byte("\x1b[20;3H\x1b[38;5;174m✻ Thinking…\x1b[0m")
	var buf []byte
	b.ReportAllocs()
	for b.Loop() {
		s.feed(frame)
		buf = s.AppendText(buf[:0])
		s.ModeSerial()
	}
}
