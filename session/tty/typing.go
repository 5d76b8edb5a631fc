package tty

import (
	"context"
	"errors"
	"strings"
	"time"

	"roost/screen"
)

const (
	// lineChunk is under the shortest line that a kernel keeps whole: 1,024 bytes, on macOS.
	lineChunk = 1000
	// trialLines is how many lines of a reply are typed one by one, to learn whether the rest must be.
	trialLines = 3
)

// A typist is what typing has shown of an agent. Some throw away what was typed ahead
// before each prompt, and must be given a line only when they wait for one.
type typist struct {
	begun     bool
	ofStart   int64 // how many flushes do not count, being of its start
	asOfLine  int64 // how many there had been when it was last given a line
	attentive bool  // it has been seen to wait for its terminal, so that there is something to go by
}

func (a *Agent) discards() bool { return a.pty.flushes.Load() > a.typist.ofStart }

// awaitReady waits until what is typed next will not be thrown away.
func (a *Agent) awaitReady(ctx context.Context) {
	if !a.typist.begun {
		a.awaitListening(ctx)
		// Setting a terminal to raw mode often flushes it, once.
		if a.typist.begun = true; !a.pty.readsLines() {
			a.typist.ofStart = a.pty.flushes.Load()
		}
		a.typist.attentive = a.holds(func() bool { return !a.status.Boxed }) && a.reading()
	}
	// With pastes on, a line editor is waiting, whatever an earlier command did.
	if a.discards() && !a.holds(func() bool { return a.screen.Modes().Paste }) {
		a.awaitAttention(ctx)
	}
}

// awaitAttention waits until the agent wants input, which is best seen from its reading.
// Failing that a while must do, which for one that discards is a while with no output.
func (a *Agent) awaitAttention(ctx context.Context) {
	start := time.Now()
	a.awaitAgent(ctx, func() bool {
		if a.reading() {
			a.typist.attentive = true
			return true
		}
		var quiet time.Duration
		a.Console.With(func(*screen.Screen) { quiet = min(time.Since(a.printed), time.Since(start)) })
		switch discards := a.discards(); {
		case discards && a.typist.attentive:
			a.typist.attentive = quiet < busyTime
			return !a.typist.attentive
		case discards:
			return quiet > boxTime || quiet > submitGap && a.pty.flushes.Load() > a.typist.asOfLine
		case a.typist.attentive: // a shell may have started a program with an event loop
			return time.Since(start) > stopTime
		}
		return time.Since(start) > landTime
	})
}

// typeLines enters the first lines of text, each once the agent has dealt with the one before,
// and returns the rest. For an agent that discards, the rest is the last line.
func (a *Agent) typeLines(ctx context.Context, text string) (string, error) {
	for n := 0; n < trialLines || a.discards(); n++ {
		_, rest, more := strings.Cut(text, "\n")
		if !more {
			break
		}
		if !a.pty.readsLines() && !a.discards() {
			// It may take an Enter that comes by itself for the end of the message.
			rest = strings.TrimLeft(rest, "\n")
		}
		if err := a.typeAndAwait(ctx, a.encode(text[:len(text)-len(rest)], false)); err != nil {
			return "", err
		}
		a.awaitAttention(ctx)
		if a.outwaitMenu(ctx) {
			a.awaitAttention(ctx)
		}
		text = rest
	}
	return text, nil
}

// typeAndAwait types keys and waits until they have been read.
func (a *Agent) typeAndAwait(ctx context.Context, keys []byte) error {
	start, flushes, awaited := time.Now(), a.pty.flushes.Load(), a.typist.attentive && a.reading()
	a.typist.asOfLine = flushes
	a.input.Write(keys, nil)
	if !a.awaitRead(ctx) {
		return errors.New("the agent ended before it had read it")
	}
	// Keys that lay there until a flush may have gone with it.
	if !awaited && time.Since(start) > landTime {
		if pause(ctx, keyGap) && a.pty.flushes.Load() > flushes {
			return errors.New("the agent threw away its pending input while it was typed")
		}
	}
	return nil
}

// encode returns the bytes that type text.
func (a *Agent) encode(text string, paste bool) []byte {
	if paste {
		text = "\x1b[200~" + text + "\x1b[201~"
	} else {
		text = strings.ReplaceAll(text, "\n", "\r")
	}
	if !a.pty.readsLines() {
		return []byte(text)
	}
	// The kernel silently cuts a long line, unless it is handed over in parts.
	typed, run := make([]byte, 0, len(text)+len(text)/lineChunk), 0
	for i := range len(text) {
		if run++; text[i] == '\r' || text[i] == '\n' {
			run = 0
		} else if run > lineChunk {
			typed, run = append(typed, a.pty.handOver()), 1
		}
		typed = append(typed, text[i])
	}
	return typed
}
