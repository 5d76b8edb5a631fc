package console

import (
	"bytes"
	"hash/maphash"
	"sync"

	"roost/screen"
	"roost/session/store"
)

// flushSize is how much scrolled text is gathered for one write.
const flushSize = 64 << 10

var seed = sync.OnceValue(maphash.MakeSeed)

// A journal writes each new line to the log once: when it scrolls away, or when it
// has stayed on the screen from one look to the next, which a spinner's never does.
type journal struct {
	log     *store.Log
	pending []byte
	muted   bool // the program writes the log itself, or the screen is an earlier host's and was logged then

	// Lines are known by their hashes.
	logged map[uint64]int // on the screen, and in the log already
	seen   map[uint64]int // on the screen at the last look
	spare  map[uint64]int
	checks int // scrolled lines that may yet be among logged
	text   []byte
}

// scrolled takes the lines that have left the screen.
func (j *journal) scrolled(s *screen.Screen) {
	at := len(j.pending)
	if j.pending = s.TakeScrolled(roomFor(j.pending, 0, flushSize)); j.muted {
		j.pending = j.pending[:0]
		return
	}
	for j.checks > 0 {
		n := bytes.IndexByte(j.pending[at:], '\n')
		if n < 0 {
			break
		}
		j.checks--
		// Its start may have scrolled earlier.
		start, end := bytes.LastIndexByte(j.pending[:at], '\n')+1, at+n+1
		key := lineKey(j.pending[start:end])
		if j.seen[key] > 0 {
			j.seen[key]--
		}
		if j.logged[key] > 0 {
			j.logged[key]--
			j.pending, end = append(j.pending[:start], j.pending[end:]...), start
		}
		at = end
	}
	if len(j.pending) >= flushSize {
		j.flush(len(j.pending))
	}
}

// flush writes the first n pending bytes. A full disk costs the log, never the agent.
func (j *journal) flush(n int) {
	if n > 0 {
		_, _ = j.log.Write(j.pending[:n])
		j.pending = j.pending[:copy(j.pending, j.pending[n:])]
	}
}

func lineKey(line []byte) uint64 { return maphash.Bytes(seed(), bytes.TrimRight(line, " \n")) }

// look logs the lines that have stayed, or with all every line, and reports whether any is left.
func (j *journal) look(s *screen.Screen, all bool) (left bool) { return j.take(s, all, all) }

// take logs the screen's new lines: with now even those just seen, and with cursor the cursor's too.
func (j *journal) take(s *screen.Screen, now, cursor bool) (left bool) {
	if j.seen == nil {
		j.logged, j.seen, j.spare = map[uint64]int{}, map[uint64]int{}, map[uint64]int{}
	}
	if j.scrolled(s); j.muted {
		return false
	}
	// What is left pending is the start of the top line.
	j.flush(bytes.LastIndexByte(j.pending, '\n') + 1)
	j.text = s.AppendText(j.text[:0])
	cols, rows := s.Size()
	_, cursorY, _ := s.Cursor()
	var fresh []byte
	line, onCursor, y := bytes.Clone(j.pending), false, 0
	if s.Modes().Alt {
		line = nil
	}
	clear(j.spare)
	for row := range bytes.SplitSeq(j.text, []byte("\n")) {
		wrapped := s.Wrapped(y)
		onCursor = onCursor || y == cursorY
		line = append(line, row...)
		for x := cols - 1; wrapped && x >= 0 && s.Cell(x, y).Text == " "; x-- {
			line = append(line, ' ') // the text had lost them
		}
		if y++; wrapped && y < rows {
			continue
		}
		if key := lineKey(line); len(line) > 0 {
			j.spare[key]++
			switch count := j.spare[key]; {
			case count <= j.logged[key] || onCursor && !cursor:
			case now || count <= j.seen[key]:
				j.logged[key] = count
				fresh = append(append(fresh, line...), '\n')
			default:
				left = true
			}
		}
		line, onCursor = line[:0], false
	}
	j.seen, j.spare = j.spare, j.seen
	for key, count := range j.logged {
		if j.logged[key] = min(count, j.seen[key]); j.logged[key] == 0 {
			delete(j.logged, key)
		}
	}
	j.checks = rows
	if len(fresh) > 0 {
		_, _ = j.log.Write(fresh)
	}
	return left
}

func (j *journal) note(s *screen.Screen, event string, all bool) {
	j.take(s, true, all)
	_, _ = j.log.Write([]byte(event))
}

// forget starts again on a blank screen.
func (j *journal) forget() {
	clear(j.logged)
	clear(j.seen)
	j.pending, j.checks, j.muted = j.pending[:0], 0, false
}
