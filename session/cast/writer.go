package cast

import (
	"encoding/json"
	"io"
	"time"
	"unicode/utf8"
)

// A Writer writes a recording, each event as one write.
type Writer struct {
	out     *json.Encoder
	partial map[Code]string // the start of a character that the last event ended within
}

// NewWriter writes the header, whose Version it sets.
func NewWriter(to io.Writer, h Header) (*Writer, error) {
	w := &Writer{out: json.NewEncoder(to), partial: map[Code]string{}}
	w.out.SetEscapeHTML(false)
	h.Version = version
	return w, w.out.Encode(h)
}

// Write writes e. JSON holds only whole characters, so one that e's data cuts
// short goes with the next event of its code.
func (w *Writer) Write(e Event) error {
	data := w.partial[e.Code] + e.Data
	whole := len(data)
	for i := max(0, len(data)-utf8.UTFMax+1); i < whole; i++ {
		if !utf8.FullRuneInString(data[i:]) {
			whole = i
		}
	}
	w.partial[e.Code] = data[whole:]
	return w.out.Encode([]any{float64(e.Time.Round(time.Microsecond).Microseconds()) / 1e6, e.Code, data[:whole]})
}
