package host

import "time"

const shortestGap, longestGap = 250 * time.Millisecond, 30 * time.Second

// A pacer spaces out a costly job. The gap doubles for as long as the job is asked for again at once.
type pacer struct {
	gap   time.Duration
	last  time.Time
	armed bool
}

// allows reports whether the job may be done now. If not, wake is called when it may.
func (p *pacer) allows(now time.Time, wake func()) bool {
	since := now.Sub(p.last)
	switch {
	case since < p.gap:
		if !p.armed {
			time.AfterFunc(p.gap-since, wake)
		}
		p.armed = true
		return false
	case since < 2*p.gap+time.Second:
		p.gap = min(max(2*p.gap, shortestGap), longestGap)
	default:
		p.gap = shortestGap
	}
	p.last, p.armed = now, false
	return true
}
