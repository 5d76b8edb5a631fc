package wire

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// maxPath is the longest socket path that macOS takes.
const maxPath = 103

// ShortPath returns a path to the socket at path that is short enough to connect to.
// For a long one it goes through a link in /tmp, which is made again if it was swept away.
func ShortPath(path string) (string, error) {
	if len(path) <= maxPath {
		return path, nil
	}
	links := fmt.Sprintf("/tmp/roost-%d", os.Geteuid())
	if err := os.Mkdir(links, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	info, err := os.Lstat(links)
	if err != nil {
		return "", err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() || info.Mode() != fs.ModeDir|0o700 {
		return "", fmt.Errorf("%s is not your own private directory\nhint: remove it, or set a shorter ROOST_HOME", links)
	}
	// One link serves every session of a home.
	parent := filepath.Dir(filepath.Dir(path))
	sum := sha256.Sum256([]byte(parent))
	link := filepath.Join(links, fmt.Sprintf("%x", sum[:8]))
	if err := os.Symlink(parent, link); err == nil {
		removeDangling(links, link)
	} else if !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return link + path[len(parent):], nil
}

// removeDangling removes the links to homes that have gone. The new one's may be yet to come.
func removeDangling(links, newest string) {
	all, _ := filepath.Glob(links + "/*")
	for _, link := range all {
		if _, err := os.Stat(link); link != newest && errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(link)
		}
	}
}
