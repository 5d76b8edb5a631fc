package cast

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLine    = 16 << 20
	maxSeconds = 1e9 // well within a time.Duration
)

// A Reader reads a recording, one event at a time.
type Reader struct {
	Header Header

	lines *bufio.Scanner
	line  int
	last  time.Duration
}

// NewReader reads the header.
func NewReader(from io.Reader) (*Reader, error) {
	r := &Reader{lines: bufio.NewScanner(transform.NewReader(from, unicode.BOMOverride(transform.Nop)))}
	r.lines.Buffer(nil, maxLine)
	// ScanLines alone would search a long line again from its start after each read.
	searched := 0
	r.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	line, err := r.nextLine()
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the recording is empty")
	} else if err != nil {
		return nil, err
	}
	if json.Unmarshal(line, &r.Header) != nil || r.Header.Version == 0 {
		return nil, r.fault(errors.New("not an asciicast header"))
	}
	if r.Header.Version != version {
		return nil, r.fault(fmt.Errorf("asciicast version %d is not read, only %d\nhint: asciinema convert -f asciicast-v2 OLD NEW", r.Header.Version, version))
	}
	if err := checkSize(r.Header.Width, r.Header.Height); err != nil {
		return nil, r.fault(err)
	}
	return r, nil
}

// Next returns the next event, or io.EOF after the last. Times never go back.
func (r *Reader) Next() (Event, error) {
	line, err := r.nextLine()
	if err != nil {
		return Event{}, err
	}
	var e Event
	seconds := -1.0
	fields := []any{&seconds, &e.Code, &e.Data}
	if json.Unmarshal(line, &fields) != nil || len(fields) != 3 || e.Code == "" {
		return Event{}, r.fault(errors.New("not an event: want [seconds, code, data]"))
	}
	if seconds < 0 || seconds > maxSeconds {
		return Event{}, r.fault(errors.New("the time is out of range"))
	}
	switch e.Code {
	case Resize:
		_, _, err = e.Size()
	case Exit:
		if _, err = strconv.Atoi(e.Data); err != nil {
			err = fmt.Errorf("the exit code %.20q is not a number", e.Data)
		}
	}
	if err != nil {
		return Event{}, r.fault(err)
	}
	r.last = max(r.last, time.Duration(seconds*float64(time.Second)).Round(time.Microsecond))
	e.Time = r.last
	return e, nil
}

func (r *Reader) nextLine() ([]byte, error) {
	for r.line++; r.lines.Scan(); r.line++ {
		if line := bytes.TrimSpace(r.lines.Bytes()); len(line) > 0 {
			return line, nil
		}
	}
	if err := r.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, r.fault(fmt.Errorf("longer than %d MiB", maxLine>>20))
	} else if err != nil {
		return nil, err
	}
	return nil, io.EOF
}

func (r *Reader) fault(err error) error { return fmt.Errorf("line %d: %w", r.line, err) }
