package host

import (
	"testing"
	"time"
)

func TestAJobThatIsAlwaysDueSlowsDownAndRecoversAfterALull(t *testing.T) {
	var p pacer
	start := time.Now()
	done := func(from, to time.Duration) (n int) {
		for at := from; at < to; at += 100 * time.Millisecond {
			if p.allows(start.Add(at), func() {}) {
				n++
			}
		}
		return n
	}
	done(0, time.Minute)
	if n := done(time.Minute, 11*time.Minute); n != 20 {
		t.Errorf("done %d times in ten busy minutes, want twice a minute", n)
	}
	if n := done(20*time.Minute, 20*time.Minute+time.Second); n != 3 {
		t.Errorf("done %d times in the second after a lull, want 3", n)
	}
}
