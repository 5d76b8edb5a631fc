package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func init() {
	agents["ssh"] = scriptedSSH
	agents["scripted-sshd"] = scriptedSSHD
}

// scriptedSSH sends its command to the address in $HOME/DESTINATION.address, and then passes bytes both ways.
func scriptedSSH(args []string) {
	args = args[slices.Index(args, "--")+1:]
	address, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), args[0]+".address"))
	if len(address) == 0 {
		fmt.Fprintln(os.Stderr, "ssh: Could not resolve hostname", args[0])
		os.Exit(255)
	}
	if c, err := net.Dial("tcp", string(address)); err == nil {
		fmt.Fprintln(c, strings.Join(args[1:], " "))
		go func() {
			_, _ = io.Copy(c, os.Stdin)
			_ = c.(*net.TCPConn).CloseWrite()
		}()
		_, _ = io.Copy(os.Stdout, c)
	}
	fmt.Fprintln(os.Stderr, "Connection closed by remote host")
	os.Exit(255)
}

// scriptedSSHD runs the command on its first line of input, after a start-up file that prints.
func scriptedSSHD([]string) {
	in := bufio.NewReader(os.Stdin)
	command, _ := in.ReadString('\n')
	cmd := exec.Command("sh", "-c", "printf 'Welcome!\\nno newline'; "+command)
	cmd.Stdout = os.Stdout
	if stdin, err := cmd.StdinPipe(); err == nil {
		go func() {
			_, _ = io.Copy(stdin, in)
			stdin.Close()
		}()
		_ = cmd.Run()
	}
}

// A network joins a near world to a far one, named box. It listens on loopback, starts
// a server for each connection as inetd does, and can cut or stall what passes.
type network struct {
	near, far *world
	server    func() *exec.Cmd
	serving   sync.WaitGroup
	flow      sync.RWMutex  // held to stall
	delay     time.Duration // each way; set before the first connection

	mu       sync.Mutex
	conns    []net.Conn
	accepted int
	down     bool
	trap     func(toFar bool, sent int) bool // cuts, once, in place of passing a chunk on
}

// onNetworks runs a test with a scripted ssh, and with OpenSSH. The near side's settings name box.
func onNetworks(t *testing.T, farSettings string, test func(*testing.T, *network)) {
	t.Parallel()
	t.Run("scripted", func(t *testing.T) { test(t, scriptedNetwork(t, farSettings)) })
	t.Run("OpenSSH", func(t *testing.T) { test(t, openSSHNetwork(t, farSettings)) })
}

func newNetwork(t *testing.T, farSettings string) (*network, net.Listener) {
	n := &network{near: newWorld(t, `{"hosts": ["box"]}`), far: newSerialWorld(t, farSettings)}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() {
		listener.Close()
		n.setDown(true)
		n.serving.Wait()
	})
	return n, listener
}

func scriptedNetwork(t *testing.T, farSettings string) *network {
	n, listener := newNetwork(t, farSettings)
	n.near.write("box.address", listener.Addr().String())
	n.server = func() *exec.Cmd {
		cmd := exec.Command(filepath.Join(binDir, "scripted-sshd"))
		cmd.Env = n.far.env
		return cmd
	}
	n.serving.Go(func() { n.serve(listener) })
	return n
}

func openSSHNetwork(t *testing.T, farSettings string) *network {
	const sshd = "/usr/sbin/sshd"
	ssh, err := exec.LookPath("ssh")
	if _, statErr := os.Stat(sshd); err != nil || statErr != nil {
		t.Skip("OpenSSH's client and server are not both installed")
	}
	if os.Geteuid() == 0 {
		check(t, os.MkdirAll("/run/sshd", 0o755)) // root's sshd needs it, and its service has not made it
	}
	n, listener := newNetwork(t, farSettings)
	near, far := n.near, n.far
	for _, key := range []string{near.path("key"), far.path("key")} {
		check(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
	}
	me, err := user.Current()
	check(t, err)
	// The exchange is named because the default one takes a tenth of a second of CPU.
	far.write("sshd_config", fmt.Sprintf("HostKey %q\nAuthorizedKeysFile %q\nStrictModes no\nUsePAM no\nPermitUserRC no\n"+
		"PasswordAuthentication yes\nKexAlgorithms curve25519-sha256\nSetEnv \"%s\"\n",
		far.path("key"), near.path("key.pub"), strings.Join(far.env, `" "`)))
	near.write("known_hosts", "box "+far.read("key.pub"))
	near.write("ssh_config", fmt.Sprintf("HostName 127.0.0.1\nPort %d\nUser %s\nHostKeyAlias box\nIdentityFile %q\nIdentitiesOnly yes\n"+
		"IdentityAgent none\nUserKnownHostsFile %q\nGlobalKnownHostsFile /dev/null\nRequestTTY force\nRemoteCommand tmux attach\n",
		listener.Addr().(*net.TCPAddr).Port, me.Username, near.path("key"), near.path("known_hosts")))
	near.useSSH(fmt.Sprintf(`exec %q -F %q "$@"`, ssh, near.path("ssh_config")))
	n.server = func() *exec.Cmd {
		return exec.Command(sshd, "-i", "-f", far.path("sshd_config"), "-E", far.path("sshd.log"))
	}
	n.serving.Go(func() { n.serve(listener) })
	return n
}

// useSSH makes a shell script the world's ssh.
func (w *world) useSSH(script string) {
	w.write("bin/ssh", "#!/bin/sh\n"+script+"\n")
	w.env = append(w.env, "PATH="+w.path("bin")+":"+binDir)
}

// overhear copies all that the near side tells its ssh from now on to a file.
func (n *network) overhear(name string) {
	near, ssh := n.near, filepath.Join(binDir, "ssh")
	if own := near.read("bin/ssh"); own != "" {
		near.write("ssh", own)
		ssh = near.path("ssh")
	}
	tee, err := exec.LookPath("tee")
	check(near.t, err)
	// Not a pipeline, whose shell would keep the link open once ssh has ended.
	near.useSSH(fmt.Sprintf(`exec bash -c 'exec "$0" "$@" < <(%q -a %q)' %q "$@"`, tee, near.path(name), ssh))
}

func (n *network) serve(listener net.Listener) {
	for {
		c, err := listener.Accept()
		if err != nil {
			return
		}
		n.mu.Lock()
		if n.down {
			c.Close()
		} else {
			n.conns, n.accepted = append(n.conns, c), n.accepted+1
			n.serving.Go(func() { n.join(c) })
		}
		n.mu.Unlock()
	}
}

func (n *network) join(c net.Conn) {
	defer c.Close()
	cmd := n.server()
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if cmd.Start() != nil {
		return
	}
	go n.pass(in, delayed(c, n.delay), true)
	n.pass(c, delayed(out, n.delay), false)
	out.Close()
	_ = cmd.Wait()
}

// delayed gives what r holds, each piece d after it came.
func delayed(r io.Reader, d time.Duration) io.Reader {
	if d == 0 {
		return r
	}
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 4096)
	go func() {
		defer close(pieces)
		for buffer := make([]byte, 64<<10); ; {
			size, err := r.Read(buffer)
			if err != nil {
				return
			}
			pieces <- piece{slices.Clone(buffer[:size]), time.Now().Add(d)}
		}
	}()
	out, in := io.Pipe()
	go func() {
		defer in.Close()
		for p := range pieces {
			time.Sleep(time.Until(p.due))
			_, _ = in.Write(p.data)
		}
	}()
	return out
}

func (n *network) pass(to io.WriteCloser, from io.Reader, toFar bool) {
	defer to.Close()
	for buffer, sent := make([]byte, 4096), 0; ; {
		size, err := from.Read(buffer)
		n.flow.RLock()
		sprung := n.spring(toFar, sent+size)
		n.flow.RUnlock()
		if err != nil || sprung {
			return
		}
		if _, err := to.Write(buffer[:size]); err != nil {
			return
		}
		sent += size
	}
}

func (n *network) spring(toFar bool, sent int) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.trap == nil || !n.trap(toFar, sent) {
		return false
	}
	n.trap = nil
	n.cutLocked()
	return true
}

func (n *network) cutLocked() {
	for _, c := range n.conns {
		c.Close()
	}
	n.conns = nil
}

// setDown cuts every connection and refuses new ones, or takes them again.
func (n *network) setDown(down bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.down = down; down {
		n.cutLocked()
	}
}

// stall stops all bytes without closing anything, as a network that has gone does, until resume is called.
func (n *network) stall() (resume func()) {
	n.flow.Lock()
	resume = sync.OnceFunc(n.flow.Unlock)
	n.near.t.Cleanup(resume)
	return resume
}

func (n *network) connections() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.accepted
}

// cutting runs act with the trap set, and checks that it was sprung. The trap is called with mu held.
func (n *network) cutting(trap func(toFar bool, sent int) bool, act func()) {
	n.near.t.Helper()
	n.mu.Lock()
	n.trap = trap
	n.mu.Unlock()
	act()
	if !eventually(func() bool { n.mu.Lock(); defer n.mu.Unlock(); return n.trap == nil }) {
		n.near.t.Fatal("the connection was never cut")
	}
}

// answers returns how many changes the far side has begun, and how many it has finished.
func (n *network) answers() (begun, finished int) {
	entries, _ := os.ReadDir(filepath.Join(n.far.home, "answers"))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Size() > 1 {
			finished++
		}
	}
	return len(entries), finished
}

// lostAnswer is a trap for the answer to the next change.
func (n *network) lostAnswer() func(bool, int) bool {
	_, before := n.answers()
	return func(toFar bool, _ int) bool {
		_, finished := n.answers()
		return !toFar && finished > before
	}
}
