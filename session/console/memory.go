package console

import (
	"runtime"
	"runtime/debug"
)

// trimAfter is how much must have been allocated for a collection to be worth its
// own tables, which take about 1 MB from the first one on.
const trimAfter = 3 << 20

// Trim gives back the memory that a busy spell left behind. The runtime would take minutes to.
func (c *Console) Trim() {
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.TotalAlloc-c.trimmed.Load() > trimAfter {
		c.trimmed.Store(stats.TotalAlloc)
		debug.FreeOSMemory()
	}
}
