package console

import (
	"runtime/debug"
	"slices"
	"sync/atomic"
)

// trim gives back the memory that a busy spell left behind; the runtime would take minutes to.
// It follows only the runtime's own collections: the tables of a first one cost more than a
// small heap's garbage, as do those of runtime.ReadMemStats.
func trim(collections *atomic.Int64) {
	var stats debug.GCStats
	if debug.ReadGCStats(&stats); stats.NumGC > collections.Load() {
		collections.Store(stats.NumGC + 1)
		debug.FreeOSMemory()
	}
}

// roomFor lets a buffer that is about to take n more bytes, and is no longer small, grow to
// its limit in one step. Step by step it would leave four times that behind as garbage.
func roomFor(buffer []byte, n, limit int) []byte {
	const small = 8 << 10
	if len(buffer)+n > small && cap(buffer) < limit {
		return slices.Grow(buffer, limit+small-len(buffer))
	}
	return buffer
}
