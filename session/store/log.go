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
	log     *Log
	file    *os.File
	started bool
}

// Reader returns a reader of the log.
func (l *Log) Reader() *LogReader { return &LogReader{log: l} }

// WriteTo copies what the log has gained since the last call.
func (r *LogReader) WriteTo(w io.Writer) (total int64, err error) {
	if !r.started {
		r.started = true
		r.file, _ = os.Open(r.log.older())
	}
	for {
		// Opened first, so that the old file is complete if this is a new one.
		newest, openErr := os.Open(r.log.path)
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
