package store

import "time"

// NextBeat returns the next multiple of period on the wall clock. What changes all the time is passed on
// at such beats, so that the news of many hosts wakes a client once.
func NextBeat(period time.Duration) <-chan time.Time {
	return time.After(time.Until(time.Now().Truncate(period).Add(period)))
}
