package store

import (
	"errors"
	"io"
	"os"
)

// The log is two files of half the limit each, so that dropping the oldest is a rename.
const (
	maxLog    = 16 << 20
	logName   = "log"
	olderName = "log.1"
)

// LogPath is the file that the session's log grows in.
func (s Session) LogPath() string { return s.Path(logName) }

// A Log appends to a session's log. It is not safe for concurrent use.
type Log struct {
	session Session
	file    *os.File
	size    int64
}

// Log returns the writer of the session's log. The caller holds the session's lock.
func (s Session) Log() *Log { return &Log{session: s} }

func (l *Log) Write(p []byte) (int, error) {
	if l.file != nil && l.size+int64(len(p)) > maxLog/2 {
		if err := errors.Join(l.Close(), os.Rename(l.session.LogPath(), l.session.Path(olderName))); err != nil {
			return 0, err
		}
	}
	if l.file == nil {
		file, err := os.OpenFile(l.session.LogPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return 0, err
		}
		l.file = file
		l.size, _ = file.Seek(0, io.SeekEnd)
	}
	n, err := l.file.Write(p)
	l.size += int64(n)
	return n, err
}

// Close closes the file. The next Write opens it again.
func (l *Log) Close() error {
	file := l.file
	if l.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

// A LogReader reads a session's log from its oldest line, and on as it grows.
type LogReader struct {
	session Session
	file    *os.File
	started bool
}

// ReadLog returns a reader of the session's log.
func (s Session) ReadLog() *LogReader { return &LogReader{session: s} }

// WriteTo copies what the log has gained since the last call.
func (r *LogReader) WriteTo(w io.Writer) (total int64, err error) {
	if !r.started {
		r.started = true
		r.file, _ = os.Open(r.session.Path(olderName))
	}
	for {
		// Opened first, so that the old file is complete if this is a new one.
		newest, openErr := os.Open(r.session.LogPath())
		if r.file != nil {
			n, err := io.Copy(w, r.file)
			if total += n; err != nil || openErr != nil || sameFile(r.file, newest) {
				_ = newest.Close()
				return total, err
			}
			r.file.Close()
		} else if openErr != nil {
			return total, ignoreMissing(openErr)
		}
		r.file = newest
	}
}

// Close releases the reader's file.
func (r *LogReader) Close() { _ = r.file.Close() }

func sameFile(a, b *os.File) bool {
	ai, aErr := a.Stat()
	bi, bErr := b.Stat()
	return aErr == nil && bErr == nil && os.SameFile(ai, bi)
}
