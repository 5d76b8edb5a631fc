package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
)

func init() {
	agents["keylog"] = keylog
	agents["fussy"] = fussy
	agents["suspender"] = suspender
}

func appendTo(name string, data []byte) {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		panic(err)
	}
	defer f.Close()
	_, _ = f.Write(data)
}

// keylog NAME appends every byte that it reads to NAME.keys, and prints whatever
// is put in NAME.say, which it then removes.
func keylog(args []string) {
	_, _ = term.MakeRaw(0)
	fmt.Printf("%s is up\r\n", args[0])
	go func() {
		for range time.Tick(5 * time.Millisecond) {
			if text, err := os.ReadFile(args[0] + ".say"); err == nil {
				_, _ = os.Stdout.Write(text)
				_ = os.Remove(args[0] + ".say")
			}
		}
	}()
	buffer := make([]byte, 64<<10)
	for {
		n, err := os.Stdin.Read(buffer)
		if err != nil {
			return
		}
		appendTo(args[0]+".keys", buffer[:n])
	}
}

// keylog starts that agent as a job.
func (w *world) keylog(name string, flags ...string) string {
	w.t.Helper()
	id := w.roost(append(append([]string{"run", "--name", name}, flags...), "--", "keylog", name)...)
	w.awaitScreen(name, name+" is up")
	return id
}

// say has a keylog agent print text.
func (w *world) say(name, text string) {
	w.t.Helper()
	w.write(name+".tmp", text)
	check(w.t, os.Rename(w.path(name+".tmp"), w.path(name+".say")))
	if !eventually(func() bool { _, err := os.Stat(w.path(name + ".say")); return err != nil }) {
		w.t.Fatalf("%s never printed %.80q", name, text)
	}
}

// fussy DELAY [paste] starts late, discarding what was typed, and takes an Enter that follows
// text within 150 ms for a line break. It appends each message, quoted, to the file "messages".
func fussy(args []string) {
	delay, _ := time.ParseDuration(args[0])
	time.Sleep(delay)
	_, _ = term.MakeRaw(0)
	_ = syscall.SetNonblock(0, true)
	for n := 1; n > 0; {
		n, _ = syscall.Read(0, make([]byte, 4096))
	}
	_ = syscall.SetNonblock(0, false)
	if len(args) > 1 {
		fmt.Print("\x1b[?2004h")
	}
	fmt.Print("> ")
	var box []byte
	var typed time.Time
	buffer := make([]byte, 4096)
	for {
		n, err := syscall.Read(0, buffer)
		if err != nil || n == 0 {
			return
		}
		for _, c := range buffer[:n] {
			if c != '\r' || time.Since(typed) < 150*time.Millisecond {
				box, typed = append(box, c), time.Now()
				continue
			}
			message := strings.NewReplacer("\x1b[200~", "", "\x1b[201~", "", "\r", "\n").Replace(string(box))
			appendTo("messages", []byte(strconv.Quote(message)+"\n"))
			box = nil
			fmt.Print("\r\nok\r\n")
		}
		last := box[bytes.LastIndexAny(box, "\r\n")+1:]
		fmt.Printf("\r\x1b[K> %s", bytes.ReplaceAll(last[max(len(last)-60, 0):], []byte("\x1b"), nil))
	}
}

// suspender does as agents do on Ctrl+Z: it stops its group and waits for a shell's fg.
func suspender([]string) {
	_, _ = term.MakeRaw(0)
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	fmt.Print("running\r\n")
	for keys := bufio.NewReader(os.Stdin); ; {
		if _, err := keys.ReadBytes(0x1a); err == io.EOF {
			return
		}
		_ = syscall.Kill(0, syscall.SIGSTOP)
		<-continued
		fmt.Print("back again\r\n")
	}
}
