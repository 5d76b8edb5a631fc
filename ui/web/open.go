package web

import (
	"context"
	"fmt"
	"html"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// Open shows the page in the user's browser, if there is one, and returns once it has loaded or ctx ends.
// Every user can read a process's arguments, so the browser is given a private file that leads to the URL.
func (s *Server) Open(ctx context.Context) error {
	program := opener()
	if program == "" {
		return nil
	}
	if err := s.home.Prepare(); err != nil {
		return err
	}
	page, err := os.CreateTemp(s.home.Dir, "open-*.html")
	if err != nil {
		return err
	}
	defer os.Remove(page.Name())
	defer page.Close()
	const redirect = `<!doctype html><title>roost</title><meta http-equiv="refresh" content="0;url=%s"><a href="%[1]s">Open roost</a>`
	if _, err := fmt.Fprintf(page, redirect, html.EscapeString(s.URL())); err != nil {
		return err
	}
	cmd := exec.Command(program, (&url.URL{Scheme: "file", Path: page.Name()}).String())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl+C here must not end the browser
	failed := make(chan error, 1)
	go func() {
		if err := cmd.Run(); err != nil {
			failed <- fmt.Errorf("%s: %w", program, err)
		}
	}()
	select {
	case err = <-failed:
	case <-s.guard.seen:
	case <-ctx.Done():
	}
	return err
}

func opener() string {
	switch browser := os.Getenv("BROWSER"); {
	case browser != "":
		return browser
	case runtime.GOOS == "darwin":
		return "open"
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		return "xdg-open"
	}
	return ""
}
