package remote

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/hashicorp/yamux"
	"golang.org/x/sys/unix"

	"roost/session/outlet"
)

// Serve is the far end of a link, on standard input and output. It has answer take each request, and
// returns once the link has ended and all of them have: what was begun is finished, whoever is left to hear.
func Serve(answer func(Request, *Stream) Answer) error {
	// Caught and not ignored, which agents would inherit.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
	// The last thing that a start-up file printed may lack its newline.
	fmt.Printf("\n"+greeting, version)
	in, inErr := interruptible(syscall.Stdin)
	out, outErr := interruptible(syscall.Stdout)
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	mux, err := yamux.Server(pipes{in, out}, muxConfig())
	if err != nil {
		return err
	}
	var answering sync.WaitGroup
	defer answering.Wait()
	for {
		conn, err := mux.AcceptStream()
		if err != nil {
			return nil // the link has ended
		}
		answering.Go(func() {
			s := newStream(conn)
			defer s.CloseWrite()
			if request, err := Receive[Request](s); err == nil {
				end := answer(request, s)
				end.End = true
				_ = Send(s, end) // whoever missed it asks again
			}
		})
	}
}

// interruptible returns a copy of a descriptor whose reads and writes end when it is closed, as yamux needs.
func interruptible(fd int) (*os.File, error) {
	own, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return outlet.Open(own, "link")
}

type pipes struct{ in, out *os.File }

func (p pipes) Read(b []byte) (int, error)  { return p.in.Read(b) }
func (p pipes) Write(b []byte) (int, error) { return p.out.Write(b) }
func (p pipes) Close() error                { return errors.Join(p.in.Close(), p.out.Close()) }
