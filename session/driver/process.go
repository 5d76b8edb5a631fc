package driver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"

	"roost/session/agent"
	"roost/session/outlet"
	"roost/session/proc"
)

const (
	// maxMessage bounds what one line from an agent can cost.
	maxMessage = 128 << 20
	// lastWordsTime bounds the wait for output after the exit, since a child may keep the pipes open.
	lastWordsTime = time.Second
	// leaveTime is how long an agent gets to save its conversation and exit, once its input has ended.
	leaveTime = time.Second
)

// A process is an agent that reads and writes lines of JSON.
type process struct {
	id            proc.ID
	cmd           *exec.Cmd
	stdin, stdout *os.File
	theirIn       *os.File      // kept, to see what it has yet to read
	over          chan struct{} // closed at its end, once leftUnread is set
	leftUnread    bool
	input         *outlet.Outlet
	noise         proc.Tail // its standard error
}

func startProcess(c agent.Config) (*process, error) {
	cmd, err := c.Command()
	if err != nil {
		return nil, err
	}
	theirIn, stdin, inErr := os.Pipe()
	stdout, theirOut, outErr := os.Pipe()
	defer theirOut.Close()
	p := &process{cmd: cmd, stdin: stdin, stdout: stdout, theirIn: theirIn, over: make(chan struct{})}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = theirIn, theirOut, &p.noise, lastWordsTime
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err = errors.Join(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		theirIn.Close()
		stdin.Close()
		stdout.Close()
		return nil, fmt.Errorf("cannot start %s: %w", c.Argv[0], err)
	}
	p.id, _ = proc.Identify(cmd.Process.Pid)
	p.input, _ = outlet.New(stdin) // fails only for a nil file
	return p, nil
}

// An object is a message, or part of one, that roost only writes.
type object = map[string]any

// send never blocks, whether or not the agent reads.
func (p *process) send(message object) {
	data, _ := json.Marshal(message) // ours, so it cannot fail
	p.input.Write(append(data, '\n'), nil)
}

// unread reports whether some of what was sent has not been read.
func (p *process) unread() bool {
	size, _ := p.input.Backlog()
	return size > 0 || outlet.Waiting(p.theirIn)
}

// awaitRead reports whether the agent came to read all that was sent.
func (p *process) awaitRead(ctx context.Context) bool {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		unread := p.unread()
		select {
		case <-p.over:
			return !p.leftUnread
		default:
		}
		if !unread || ctx.Err() != nil {
			return !unread
		}
		time.Sleep(pause)
	}
}

// serve gives take each line, and whether the next is here already. It returns the exit code.
// A line over the limit is given as nil.
func (p *process) serve(take func(line []byte, more bool)) int {
	exited, drained := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(drained)
		readLines(p.stdout, maxMessage, take)
		select {
		case <-exited:
		case <-time.After(2 * lastWordsTime): // it lives, but can say no more
			proc.End([]proc.ID{p.id})
		}
	}()
	_ = p.cmd.Wait()
	close(exited)
	_ = p.stdout.SetReadDeadline(time.Now().Add(lastWordsTime))
	<-drained
	p.leftUnread = p.unread()
	close(p.over)
	p.theirIn.Close()
	p.stdin.Close()
	p.stdout.Close()
	return proc.ExitCode(p.cmd.ProcessState)
}

// readLines is not a bufio.Scanner, which stops at a line that is too long and keeps its largest buffer.
func readLines(from io.Reader, limit int, take func(line []byte, more bool)) {
	in := bufio.NewReaderSize(from, 32<<10)
	for err := error(nil); err == nil; {
		var line, part []byte
		size := 0
		for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
			part, err = in.ReadSlice('\n')
			if size += len(part); size > limit {
				line = nil
			} else {
				line = append(line, part...)
			}
		}
		if ahead, _ := in.Peek(in.Buffered()); size > 0 {
			take(line, bytes.IndexByte(ahead, '\n') >= 0)
		}
	}
}

// complaint returns the end of what the process wrote to its standard error, once it has exited.
func (p *process) complaint() string { return strings.TrimSpace(ansi.Strip(string(p.noise))) }

// decode reads what it can of a message: a field of another type than expected costs that field alone.
func decode[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}
