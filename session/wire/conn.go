package wire

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
)

// maxRequest holds the longest reply with every byte escaped.
const maxRequest = 8 << 20

// A Conn is one end of a session's socket.
type Conn struct {
	*net.UnixConn
	lines *bufio.Reader
	limit int // on a line; 0 is none
	file  int // a descriptor that came with a message, or -1
}

func newConn(c *net.UnixConn, limit int) *Conn {
	conn := &Conn{UnixConn: c, limit: limit, file: -1}
	conn.lines = bufio.NewReaderSize(rightsReader{conn}, 2048)
	return conn
}

// Dial connects to the socket at path, which may be of any length.
func Dial(path string) (*Conn, error) {
	short, err := ShortPath(path)
	if err != nil {
		return nil, err
	}
	c, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: short})
	if err != nil {
		return nil, err
	}
	return newConn(c, 0), nil
}

// A Listener accepts its own user's connections.
type Listener struct {
	listener *net.UnixListener
	path     string
}

// Listen listens at path, in place of any socket that a dead host left there.
func Listen(path string) (*Listener, error) {
	short, err := ShortPath(path)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(path)
	l, err := net.ListenUnix("unix", &net.UnixAddr{Name: short})
	if err != nil {
		return nil, err
	}
	l.SetUnlinkOnClose(false)
	return &Listener{l, path}, os.Chmod(path, 0o600)
}

// Accept returns the next connection from this user.
func (l *Listener) Accept() (*Conn, error) {
	for {
		c, err := l.listener.AcceptUnix()
		if err != nil {
			return nil, err
		}
		if fromOwner(c) {
			return newConn(c, maxRequest), nil
		}
		c.Close()
	}
}

// Close stops listening and removes the socket.
func (l *Listener) Close() error {
	_ = os.Remove(l.path)
	return l.listener.Close()
}

// Removed reports whether the socket has been removed, so that nobody can connect.
func (l *Listener) Removed() bool {
	_, err := os.Stat(l.path)
	return errors.Is(err, os.ErrNotExist)
}

// Again closes the listener, and returns a new one at its path.
func (l *Listener) Again() (*Listener, error) {
	l.Close()
	return Listen(l.path)
}

func fromOwner(c *net.UnixConn) (owner bool) {
	raw, err := c.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		uid, err := peerUID(int(fd))
		owner = err == nil && uid == os.Geteuid()
	}) == nil && owner
}

// Send writes one message, with any descriptors.
func Send[T any](c *Conn, message T, files ...int) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	data = append(data, '\n')
	if len(files) > 0 {
		n, _, err := c.WriteMsgUnix(data, syscall.UnixRights(files...), nil)
		if data = data[max(n, 0):]; err != nil || len(data) == 0 {
			return err
		}
	}
	_, err = c.Write(data)
	return err
}

// Receive reads one message.
func Receive[T any](c *Conn) (message T, err error) {
	line, err := c.ReadLine()
	if err == nil {
		err = json.Unmarshal(line, &message)
	}
	return message, err
}

// ReadLine returns the next whole line.
func (c *Conn) ReadLine() ([]byte, error) {
	var line []byte
	for {
		part, err := c.lines.ReadSlice('\n')
		if line = append(line, part...); c.limit > 0 && len(line) > c.limit {
			return nil, fmt.Errorf("a message is over the limit of %d MiB", c.limit>>20)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// TakeFile returns the descriptor that came with the last message, which is then the caller's.
func (c *Conn) TakeFile() (fd int, ok bool) {
	fd, c.file = c.file, -1
	return fd, fd >= 0
}

// rightsReader reads the socket and keeps a descriptor that arrives.
type rightsReader struct{ *Conn }

func (r rightsReader) Read(p []byte) (int, error) {
	var control [32]byte
	n, controlLen, _, _, err := r.ReadMsgUnix(p, control[:])
	messages, _ := syscall.ParseSocketControlMessage(control[:controlLen])
	for _, message := range messages {
		fds, _ := syscall.ParseUnixRights(&message)
		for _, fd := range fds {
			if old, ok := r.TakeFile(); ok {
				_ = syscall.Close(old)
			}
			r.file = fd
		}
	}
	if errors.Is(err, io.EOF) {
		err = io.EOF
	}
	return max(n, 0), err
}
