// Package web serves the list to a browser, and the JSON API that the page and scripts use.
package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"roost/session/store"
)

//go:embed static
var static embed.FS

// A Server listens on the loopback interface, for whoever has its token.
type Server struct {
	home     store.Home
	listener net.Listener
	guard    *guard
}

// Listen takes a port, or any free one for 0.
func Listen(home store.Home, port int) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on port %d: %w\nhint: choose another with --port, or leave it out for any free one", port, errors.Unwrap(err))
	}
	return &Server{home, listener, newGuard(listener.Addr().(*net.TCPAddr).Port, rand.Text())}, nil
}

// URL returns the page's address. The token is in the fragment, which browsers send to no one.
func (s *Server) URL() string {
	return "http://" + s.listener.Addr().String() + "/#token=" + s.guard.token
}

// Serve runs until ctx ends, and then lets the actions under way finish.
func (s *Server) Serve(ctx context.Context) error {
	rows, err := newFeed(ctx, s.home)
	if err != nil {
		return errors.Join(err, s.listener.Close())
	}
	files, _ := fs.Sub(static, "static") // fails only for a malformed name
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(files))
	mux.Handle("/api/", s.guard.authorized(routes(s.home, rows)))
	server := &http.Server{
		Handler:           s.guard.sameSite(mux),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	var closing sync.WaitGroup
	closing.Go(func() {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
		defer cancel()
		_ = server.Shutdown(grace) // sessions do not depend on this process
	})
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	closing.Wait()
	return nil
}
