//go:build linux

package main

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"time"

	"github.com/creack/pty"
)

var (
	answers = map[string]string{
		"\x1b[c": "\x1b[?62;22c", "\x1b[0c": "\x1b[?62;22c", "\x1b[>c": "\x1b[>1;10;0c", "\x1b[6n": "\x1b[1;1R",
		"\x1b]10;?": "\x1b]10;rgb:ffff/ffff/ffff\x1b\\", "\x1b]11;?": "\x1b]11;rgb:0000/0000/0000\x1b\\",
	}
	queries = regexp.MustCompile(`\x1b(\[[0>]?c|\[\??6n|\]\d+;[\d;]*\?|\[\?u|\[>0?q|\[\??\d+\$p|\[\?996n|\[1[468]t|P\+q|_G)`)
)

// A terminal stands for the user's: it reads at once, answers the usual queries and draws nothing.
type terminal struct {
	*os.File
	mu     sync.Mutex
	recent []byte
	wanted []byte
	seen   chan time.Time
}

func openTerminal(cmd *exec.Cmd) *terminal {
	t := &terminal{File: must(pty.StartWithSize(cmd, &pty.Winsize{Cols: cols, Rows: rows})), seen: make(chan time.Time, 1)}
	go t.read()
	return t
}

func (t *terminal) read() {
	defer t.Close()
	const carried = 16 // longer than any query or marker, which may straddle two reads
	buffer := make([]byte, 1<<16)
	for {
		n, err := t.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		old := min(len(t.recent), carried)
		if len(t.recent) > 1<<17 {
			t.recent = append(t.recent[:0], t.recent[1<<16:]...)
		}
		t.recent = append(t.recent, buffer[:n]...)
		fresh := t.recent[len(t.recent)-n-old:]
		t.notice(fresh)
		t.answer(fresh, old)
		t.mu.Unlock()
	}
}

// answer replies to each query in text that ends after its first old bytes.
func (t *terminal) answer(text []byte, old int) {
	// Queries come at a client's start or last in a burst, so full buffers need no whole scan.
	from := 0
	if len(t.recent) > 1<<14 {
		from = max(0, len(text)-64)
	}
	for _, at := range queries.FindAllIndex(text[from:], -1) {
		if reply := answers[string(text[from+at[0]:from+at[1]])]; from+at[1] > old && reply != "" {
			_, _ = t.WriteString(reply)
		}
	}
}

func (t *terminal) notice(text []byte) {
	if t.wanted != nil && bytes.Contains(text, t.wanted) {
		t.wanted = nil
		t.seen <- time.Now()
	}
}

// await returns when text shows, counting what showed since the last call to forget.
func (t *terminal) await(text string) time.Time {
	t.mu.Lock()
	t.wanted = []byte(text)
	t.notice(t.recent)
	t.mu.Unlock()
	select {
	case at := <-t.seen:
		return at
	case <-time.After(patience):
		panic("never shown: " + text)
	}
}

func (t *terminal) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recent = t.recent[:0]
}
