package console

import (
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
)

const trimAfter = 1 << 20 // bytes allocated

// trim gives back the memory that a busy spell left behind; the runtime would take minutes to.
// It never starts the first collection, whose own tables cost more than a small heap's garbage.
func trim(trimmed *atomic.Uint64) {
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.NumGC > 0 && stats.TotalAlloc-trimmed.Load() > trimAfter {
		trimmed.Store(stats.TotalAlloc)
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
