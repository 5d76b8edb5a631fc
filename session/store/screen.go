package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"roost/screen"
)

// screenHeader is the first line of a saved screen. The rest is the bytes that paint it.
type screenHeader struct {
	Version int `json:"version"`
	Cols    int `json:"cols"`
	Rows    int `json:"rows"`
}

// A Picture is a screen and its history, painted.
type Picture struct {
	Cols, Rows int
	Paint      []byte
}

// SaveScreen stores the session's last screen.
func (s Session) SaveScreen(p Picture) error {
	header, err := json.Marshal(screenHeader{Version, p.Cols, p.Rows})
	if err != nil {
		return err
	}
	return writeFile(s.Path("screen"), bytes.Join([][]byte{header, p.Paint}, []byte("\n")))
}

// Screen returns the last screen saved, with up to history lines above it.
// It is nil if none was, or if too little of the file is left.
func (s Session) Screen(history int) (*screen.Screen, error) {
	data, err := os.ReadFile(s.Path("screen"))
	if err != nil {
		return nil, ignoreMissing(err)
	}
	line, paint, _ := bytes.Cut(data, []byte("\n"))
	var h screenHeader
	if json.Unmarshal(line, &h) != nil || min(h.Cols, h.Rows) < 1 || max(h.Cols, h.Rows) > MaxSide {
		return nil, nil
	}
	if h.Version > Version {
		return nil, fmt.Errorf("%s was %w", s.Path("screen"), ErrNewer)
	}
	loaded := screen.New(h.Cols, h.Rows, history)
	_, err = loaded.Write(paint)
	return loaded, err
}
