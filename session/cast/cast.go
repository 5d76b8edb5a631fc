// Package cast reads, writes and replays recordings of a terminal in the
// asciicast v2 format: a JSON header, then one [seconds, code, data] to a line.
package cast

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	version = 2
	maxSide = 1000
)

// A Header opens a recording.
type Header struct {
	Version   int    `json:"version"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
	Timestamp int64  `json:"timestamp,omitempty"`
	Command   string `json:"command,omitempty"`
	Title     string `json:"title,omitempty"`
}

// Code says what kind an Event is. Readers pass on the codes they do not know.
type Code string

// The codes.
const (
	Output Code = "o"
	Input  Code = "i"
	Resize Code = "r" // its data is COLSxROWS
	Marker Code = "m"
	Exit   Code = "x" // its data is the exit code, as in asciicast v3
)

// An Event is one line of a recording.
type Event struct {
	Time time.Duration // since the start
	Code Code
	Data string
}

// Size returns the size that a Resize event gives.
func (e Event) Size() (cols, rows int, err error) {
	width, height, _ := strings.Cut(e.Data, "x")
	cols, colsErr := strconv.Atoi(width)
	rows, rowsErr := strconv.Atoi(height)
	if colsErr != nil || rowsErr != nil {
		return 0, 0, fmt.Errorf("the size %.20q is not COLSxROWS", e.Data)
	}
	return cols, rows, checkSize(cols, rows)
}

func checkSize(cols, rows int) error {
	if min(cols, rows) < 1 || max(cols, rows) > maxSide {
		return fmt.Errorf("the size %dx%d is not from 1x1 to %dx%[3]d", cols, rows, maxSide)
	}
	return nil
}
