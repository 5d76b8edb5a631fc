package e2e

// Only Linux says what a process waits for.

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"roost/session/store"
)

func init() { agents["flusher"] = flusher }

// flusher lines|raw works for a while on each line, which it appends to the file
// "messages", and throws away what was typed meanwhile.
func flusher(args []string) {
	if args[0] == "raw" {
		_, _ = term.MakeRaw(0)
	}
	for key := []byte{0}; ; time.Sleep(500 * time.Millisecond) {
		_ = unix.IoctlSetInt(0, unix.TCFLSH, unix.TCIFLUSH)
		fmt.Print("\r\n> ")
		var line []byte
		for {
			if n, _ := syscall.Read(0, key); n == 0 {
				return
			} else if n > 0 && (key[0] == '\r' || key[0] == '\n') {
				break
			} else if n > 0 {
				line = append(line, key[0])
				fmt.Printf("%s", key)
			}
		}
		appendTo("messages", append(line, '\n'))
	}
}

func TestNothingIsLostToAProgramThatDiscardsWhatIsTypedAhead(t *testing.T) {
	for _, mode := range []string{"lines", "raw"} {
		t.Run(mode, func(t *testing.T) {
			w := newWorld(t, scripted)
			w.roost("run", "--name", "a", "--profile", "generic", "--", "flusher", mode)
			w.roost("send", "a", "one\ntwo\nthree\n\nfive\nsix")
			w.roost("send", "a", "seven")
			w.awaitFile("messages", "one\ntwo\nthree\n\nfive\nsix\nseven\n")
		})
	}
}

func TestAnInterruptIsNoSignOfDiscarding(t *testing.T) {
	w := newWorld(t, scripted)
	w.write("agent", `trap '' INT; read a; echo "$a"; until [ -e go ]; do sleep 0.05; done; cat >got`)
	w.roost("run", "--name", "a", "--profile", "any", "--", "sh", "agent")
	w.roost("send", "a", "busy")
	w.awaitScreen("a", `busy\nbusy`)
	w.roost("interrupt", "a")
	w.awaitScreen("a", `\^C`)
	if out := w.roost("send", "a", "ahead"); out != "submitted" {
		t.Fatal(out)
	}
	w.write("go", "")
	w.awaitFile("got", "ahead\n")
}

func TestAReplyThatIsFlushedUnreadIsUnconfirmed(t *testing.T) {
	w := newWorld(t, scripted)
	w.write("agent", `stty raw -echo; echo up; until [ -e go ]; do sleep 0.05; done; flusher raw`)
	w.roost("run", "--name", "a", "--profile", "any", "--", "sh", "agent")
	w.roost("wait", "a")
	if out := w.roost("send", "a", "early"); out != "queued: the agent is not reading its input" {
		t.Fatal(out)
	}
	w.write("go", "")
	w.awaitRow("a", func(r store.Row) bool { return r.Unconfirmed == 1 })
}

func TestAProgramThatDrawsNothingIsUpOnceItReads(t *testing.T) {
	// Without that sign, it would be waited for ten times as long, which is past the test's patience.
	w := newWorld(t, `{"agentProfiles": {"mute": {"extends": "generic", "command": ["sh", "-c", "cat >got"], "settleMs": 5000}}}`)
	w.roost("run", "--profile", "mute", "hello")
	w.awaitFile("got", "hello\n")
}
