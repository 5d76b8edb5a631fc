package environ

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"roost/session/store"
	"roost/session/wire"
)

const sshVariable = "SSH_AUTH_SOCK"

// linkSSHAgent returns a link to socket. The socket goes with the SSH login that made it,
// and the link can then be turned to a later login's.
func linkSSHAgent(home store.Home, socket string) string {
	if filepath.Dir(socket) == home.Path("ssh") {
		return socket
	}
	sum := sha256.Sum256([]byte(socket))
	link := home.Path("ssh", fmt.Sprintf("%x", sum[:4]))
	short, err := wire.ShortPath(link)
	if errors.Join(err, os.MkdirAll(filepath.Dir(link), 0o700), renameio.Symlink(socket, link)) != nil {
		return socket
	}
	return short
}

// RenewSSHAgent turns the links whose SSH agent has gone to the caller's own.
func RenewSSHAgent(home store.Home) {
	socket, err := filepath.EvalSymlinks(os.Getenv(sshVariable))
	if err != nil || !filepath.IsAbs(socket) {
		return
	}
	links, _ := os.ReadDir(home.Path("ssh"))
	for _, entry := range links {
		link := home.Path("ssh", entry.Name())
		if target, _ := os.Readlink(link); target == socket {
			continue
		}
		if c, err := wire.Dial(link); err == nil {
			c.Close()
		} else if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
			_ = renameio.Symlink(socket, link) // at worst it stays as it was
		}
	}
}
