package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"

	"github.com/google/renameio/v2"

	"roost/screen"
)

// screenHeader is the first line of a saved screen. The rest is the bytes that paint it.
type screenHeader struct {
	Version int `json:"version"`
	Cols    int `json:"cols"`
	Rows    int `json:"rows"`
}

// SaveScreen stores the screen that lend passes to its argument. Only the writing
// happens within lend, and not the wait for the disk.
func (s Session) SaveScreen(lend func(func(*screen.Screen))) error {
	file, err := renameio.NewPendingFile(s.Path("screen"), renameio.WithTempDir(s.Dir()))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // it only removes what a failure left
	lend(func(sc *screen.Screen) {
		cols, rows := sc.Size()
		err = json.NewEncoder(file).Encode(screenHeader{Version, cols, rows})
		sc.PaintInPieces(func(piece []byte) {
			if err == nil {
				_, err = file.Write(piece)
			}
		})
	})
	if err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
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
	if err := decodeVersioned(s.Path("screen"), line, &h, &h.Version); errors.Is(err, ErrNewer) {
		return nil, err
	} else if err != nil || min(h.Cols, h.Rows) < 1 || max(h.Cols, h.Rows) > MaxSide {
		return nil, nil
	}
	loaded := screen.New(h.Cols, h.Rows, history)
	_, err = loaded.Write(paint)
	return loaded, err
}
