// Package remote carries requests to the roost on another machine, over the user's own ssh.
//
// A process keeps one connection, a link, to each machine. The far roost greets with a line of
// text, and from then on the link is a yamux session. Each request has a stream to itself, on
// which both ends write lines of JSON. Here, as in ssh, a host is a machine.
package remote

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"roost/config"
	"roost/session/proc"
	"roost/signals"
)

// Verb is the first argument of the roost at a link's far end.
const Verb = "session-link"

// version is the link's. Verbs and fields are added without raising it.
const version = 1

const greeting = "roost link %d\n"

// farCommand goes through sh, since the user's shell there may be fish or csh. sshd's PATH
// lacks the directories that a user installs programs in.
const farCommand = `sh -c 'PATH="$PATH:$HOME/.local/bin:$HOME/go/bin:$HOME/bin"; exec roost ` + Verb + `'`

// dialTime is how long a machine may take to greet, with its jump hosts and a key that must be touched.
const dialTime = 20 * time.Second

// Unreachable is the error for a request that was not sent.
type Unreachable struct {
	Host, Why, Hint string
	lasting         bool // it takes the user to mend it
}

func (u *Unreachable) Error() string {
	return fmt.Sprintf("%s is unreachable: %s\nhint: %s", u.Host, u.Why, u.Hint)
}

// An ssh is a running ssh, as the bytes to and from its far command. Once it is closed, it ends
// by itself as soon as no other login shares its connection.
type ssh struct {
	pipes
	lines  *bufio.Reader // of in
	host   string
	cmd    *exec.Cmd
	said   proc.Tail // on standard error; to be read once it has exited
	exited chan struct{}
}

func startSSH(host string) (*ssh, error) {
	if err := config.CheckHost(host); err != nil {
		return nil, err
	}
	s := &ssh{host: host, exited: make(chan struct{})}
	// What a config sets up for logins would clash with a login's own, or garble the link.
	// The keep-alives end an ssh that has outlived its roost on a dead network.
	s.cmd = exec.Command("ssh", "-T", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none",
		"-o", "PermitLocalCommand=no", "-o", "ServerAliveInterval=15", "--", host, farCommand)
	// BatchMode does not reach a jump host's ssh. With no terminal and no askpass, that cannot prompt either.
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s.cmd.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never")
	stdin, out, outErr := os.Pipe()
	in, stdout, inErr := os.Pipe()
	defer stdin.Close()
	defer stdout.Close()
	s.pipes, s.lines = pipes{in, out}, bufio.NewReader(in)
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr, s.cmd.WaitDelay = stdin, stdout, &s.said, 100*time.Millisecond
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		s.Close()
		return nil, &Unreachable{host, "cannot run ssh: " + err.Error(), "install OpenSSH's client", true}
	}
	go func() {
		_ = s.cmd.Wait()
		close(s.exited)
	}()
	return s, nil
}

// awaitGreeting passes over whatever the far shell's start-up files print.
func (s *ssh) awaitGreeting() error {
	_ = s.in.SetReadDeadline(time.Now().Add(dialTime))
	defer s.in.SetReadDeadline(time.Time{}) //nolint:errcheck // a pipe takes deadlines
	for {
		line, err := s.lines.ReadSlice('\n')
		var theirs int
		switch _, scanErr := fmt.Sscanf(string(line), greeting, &theirs); {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return Silent(s.host)
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return s.failure()
		case scanErr != nil:
		case theirs < version:
			return s.tooOld()
		case theirs > version:
			return &Unreachable{s.host, "its roost is too new for this one", "upgrade roost here", true}
		default:
			return nil
		}
	}
}

// Silent returns the error for a machine that was waited for in vain.
func Silent(host string) error {
	return &Unreachable{Host: host, Why: "it does not answer", Hint: "try: ssh " + host}
}

func (s *ssh) tooOld() error {
	return &Unreachable{s.host, "its roost is too old", "upgrade roost on " + s.host, true}
}

// failure explains an ssh that ended before the greeting.
func (s *ssh) failure() error {
	const misuse, notFound = 2, 127
	select {
	case <-s.exited:
	case <-time.After(time.Second):
		return Silent(s.host)
	}
	said := string(s.said)
	why := signals.Inert(cause(said), 200)
	switch status := s.cmd.ProcessState.ExitCode(); {
	case status == notFound:
		return &Unreachable{s.host, "roost is not installed there", "install it on " + s.host + ", in ~/.local/bin or on the PATH that ssh commands get", true}
	case status == misuse || strings.Contains(said, "unknown command"):
		return s.tooOld()
	case strings.Contains(said, "Permission denied") || strings.Contains(said, "Host key verification failed"):
		return &Unreachable{s.host, why, "roost never prompts, so `ssh " + s.host + "` must work with no question: accept its host key, and add your key to ssh-agent", true}
	case why == "":
		why = "ssh ended with " + s.cmd.ProcessState.String()
	}
	return &Unreachable{Host: s.host, Why: why, Hint: "try: ssh " + s.host}
}

// cause returns the line of ssh's that tells why it failed. When a jump host or proxy fails, lines that tell nothing follow.
func cause(said string) (why string) {
	for line := range strings.Lines(said) {
		line = strings.TrimSpace(line)
		aftermath := strings.Contains(line, " UNKNOWN port 65535") || strings.HasPrefix(line, "kex_exchange_identification:") || line == "stdio forwarding failed"
		if line != "" && (!aftermath || why == "") {
			why = line
		}
	}
	return why
}

func (s *ssh) Read(p []byte) (int, error) { return s.lines.Read(p) }

// kill ends an ssh that never got through, with its proxy commands.
func (s *ssh) kill() {
	s.Close()
	select {
	case <-s.exited:
	default:
		_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGTERM)
	}
}
