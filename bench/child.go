//go:build linux

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/term"
)

// runChild is the program inside a session. Its arguments are a role, a path prefix for
// its marker files (.up, .go, .done) and the file it prints.
func runChild(args []string) {
	role, marker := args[0], args[1]
	_ = must(term.MakeRaw(0))
	var payload []byte
	if len(args) > 2 {
		payload = must(os.ReadFile(args[2]))
	}
	if role == "paste" {
		fmt.Print("\x1b[?2004h")
	}
	fmt.Print("CHILDUP\r\n")
	check(os.WriteFile(marker+".up", nil, 0o600))
	keys := bufio.NewReader(os.Stdin)
	switch role {
	case "print":
		awaitFile(marker + ".go")
		start := time.Now()
		_ = must(os.Stdout.Write(payload))
		fmt.Print("\x1b[0m\r\nCHILDDONE\r\n\x1b[6n") // the answer proves that all of it was consumed
		_ = must(keys.ReadBytes('R'))
		check(os.WriteFile(marker+".tmp", strconv.AppendInt(nil, int64(time.Since(start)), 10), 0o600))
		check(os.Rename(marker+".tmp", marker+".done"))
	case "flood":
		for {
			_ = must(os.Stdout.Write(payload))
		}
	case "spin":
		for frame := 0; ; frame++ {
			_ = must(os.Stdout.Write(spinnerFrame(frame)))
			time.Sleep(100 * time.Millisecond)
		}
	case "ask":
		ask(marker)
	case "paste":
		for {
			if bytes.HasSuffix(must(keys.ReadBytes('~')), []byte("\x1b[201~")) {
				fmt.Print("PASTED\r\n")
			}
		}
	case "resize":
		resized := make(chan os.Signal, 1)
		signal.Notify(resized, syscall.SIGWINCH)
		fmt.Printf("%sCHILDDONE\r\n", payload)
		for range resized {
			width, _, _ := term.GetSize(0)
			fmt.Printf("\r\nWIDTH%d", width)
		}
	case "soak":
		printed := 0
		for _, stage := range []struct {
			name  string
			bytes int
		}{{".50MB", 50e6}, {".5GB", 5e9}} {
			for printed < stage.bytes {
				printed += must(os.Stdout.Write(payload))
			}
			check(os.WriteFile(marker+stage.name, nil, 0o600))
			awaitFile(marker + stage.name + ".go")
		}
	case "echo":
		for {
			fmt.Printf("\r%c", '①'+rune(must(keys.ReadByte())-'0'))
		}
	}
	_, _ = io.Copy(io.Discard, keys)
}

// ask shows a new question each time that it is told to, and works in between.
func ask(marker string) {
	for n := 0; ; n++ {
		fmt.Print("\x1b[H\x1b[2Jesc to interrupt")
		awaitFile(fmt.Sprint(marker, ".ask", n))
		fmt.Printf("\x1b[H\x1b[2JDo you want to run Q%dQ?\r\n ❯ 1. Yes\r\n   2. No\r\n\r\nEnter to confirm", n)
		awaitFile(fmt.Sprint(marker, ".seen", n))
	}
}

// spinnerFrame repaints a status area the way an agent at work does.
func spinnerFrame(frame int) []byte {
	var b bytes.Buffer
	rule := bytes.Repeat([]byte("─"), cols-2)
	fmt.Fprintf(&b, "\x1b[?2026h\x1b[20;1H\x1b[J\x1b[38;5;174m%c Thinking…\x1b[0m (%ds · esc to interrupt)\r\n", []rune("✶✻✽✢")[frame%4], frame/10)
	fmt.Fprintf(&b, "\x1b[2m%s\x1b[0m\r\n> \r\n\x1b[2m%s\x1b[0m\x1b[?2026l", rule, rule)
	return b.Bytes()
}

func awaitFile(path string) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if exists(path) {
			return
		}
	}
	panic("timed out waiting for " + path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
