package host

import (
	"runtime"
	"runtime/debug"
)

// trimAfter is how much must have been allocated for a collection to be worth its
// own tables, which take over 1 MB from the first one on.
const trimAfter = 3 << 20

// memory gives back what a busy spell left behind. The runtime would take minutes to.
type memory struct {
	trimmed uint64 // all that had been allocated at the last trim
}

func (m *memory) trim() {
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.TotalAlloc-m.trimmed > trimAfter {
		m.trimmed = stats.TotalAlloc
		debug.FreeOSMemory()
	}
}
