package store

import (
	"errors"
	"io"
	"os"
	"time"
)

// A Log is text that grows, and loses its oldest half at a limit. It is two files,
// so that this is a rename. Only the holder of the session's lock writes to it,
// from one goroutine at a time.
type Log struct {
	path  string
	limit int64
	file  *os.File
	size  int64
}

// Log returns the session's events and the lines that it printed.
func (s Session) Log() *Log { return &Log{path: s.Path("log"), limit: 16 << 20} }

// Events returns the session's events alone.
func (s Session) Events() *Log { return &Log{path: s.Path("events"), limit: 128 << 10} }

func (l *Log) older() string { return l.path + ".1" }

func (l *Log) Write(p []byte) (int, error) {
	if l.file != nil && l.size+int64(len(p)) > l.limit/2 {
		if err := errors.Join(l.Close(), os.Rename(l.path, l.older())); err != nil {
			return 0, err
		}
	}
	if l.file == nil {
		file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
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

// Written returns when the log last grew, or the zero time.
func (l *Log) Written() time.Time {
	if info, err := os.Stat(l.path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// Close closes the file. The next Write opens it again.
func (l *Log) Close() error {
	file := l.file
	if l.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

// A LogReader reads a log from its oldest line, and on as it grows.
type LogReader struct {
	log  *Log
	file *os.File
}

// Reader returns a reader of the log.
func (l *Log) Reader() *LogReader { return &LogReader{log: l} }

// WriteTo copies what the log has gained since the last call.
func (r *LogReader) WriteTo(w io.Writer) (total int64, err error) {
	for {
		// Found first, so that the present file is complete if another follows it.
		next, nextErr := r.next()
		if r.file != nil {
			n, err := io.Copy(w, r.file)
			if total += n; err != nil {
				_ = next.Close()
				return total, err
			}
		}
		if next == nil {
			return total, ignoreMissing(nextErr)
		}
		r.Close()
		r.file = next
	}
}

// next opens the oldest file that follows the present one, if any does.
func (r *LogReader) next() (*os.File, error) {
	// In this order, a rotation between the two skips nothing that is still there.
	newest, err := os.Open(r.log.path)
	if sameFile(r.file, newest) {
		return nil, newest.Close()
	}
	older, olderErr := os.Open(r.log.older())
	if olderErr != nil || sameFile(r.file, older) {
		_ = older.Close()
		return newest, err
	}
	_ = newest.Close()
	return older, nil
}

// Close releases the reader's file.
func (r *LogReader) Close() { _ = r.file.Close() }

func sameFile(a, b *os.File) bool {
	ai, aErr := a.Stat()
	bi, bErr := b.Stat()
	return aErr == nil && bErr == nil && os.SameFile(ai, bi)
}
