package host

import (
	"slices"
	"testing"
	"time"

	"roost/session/store"
	"roost/signals"
)

func TestEachQuestionAndEachTurnsEndAlertsOnce(t *testing.T) {
	working := store.Row{Profile: "p", Alive: true, State: signals.Working, Turn: true}
	asks := func(question string, choices ...string) store.Row {
		row := working
		row.State, row.Dialog, row.Question, row.Choices = signals.NeedsInput, "of "+question, question, choices
		return row
	}
	done := store.Row{Profile: "p", Alive: true, State: signals.Done}
	a, old, now := alerter{wake: func() {}}, working, time.Now()
	var alerted []int
	for i, step := range []struct {
		after time.Duration
		row   store.Row
	}{
		0: {0, asks("")}, // reported, and not yet drawn
		1: {200 * time.Millisecond, asks("Run", "Yes")},
		2: {50 * time.Millisecond, asks("Run it?", "Yes", "No")},
		3: {time.Minute, asks("Edit it?", "Yes", "No")},
		4: {time.Second, working},
		5: {time.Second, asks("")}, // never drawn
		6: {drawTime, asks("")},
		7: {time.Second, done},
		8: {time.Second, done.Ended(signals.Done)}, // the user quit it
	} {
		if now = now.Add(step.after); a.alerts(old, step.row, now) {
			alerted = append(alerted, i)
		}
		old = step.row
	}
	if want := []int{1, 3, 6, 7}; !slices.Equal(alerted, want) {
		t.Errorf("alerts at %v, want %v", alerted, want)
	}
}
