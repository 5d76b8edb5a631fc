package cast

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"roost/config"
	"roost/session/observe"
)

// grace is how long after a marker the screen may take to catch up with it.
const grace = 600 * time.Millisecond

// A stretch is the time from one of a recording's markers to the next, and how it was read.
type stretch struct {
	start, end  time.Duration
	truth, note string
	wrong, lag  time.Duration
	turnsEnded  int
}

func stretchesOf(events []Event) (all []stretch) {
	for _, e := range events {
		if len(all) > 0 {
			all[len(all)-1].end = e.Time
		}
		if e.Code == Input && (e.Data == "/quit" || e.Data == "/exit") {
			break
		}
		if e.Code == Marker {
			truth, note, _ := strings.Cut(e.Data, ": ")
			all = append(all, stretch{start: e.Time, end: e.Time, truth: truth, note: note})
		}
	}
	return slices.DeleteFunc(all, func(s stretch) bool { return s.note == "starting" || s.end-s.start <= grace })
}

func (s *stretch) judge(changes []Change) {
	s.lag = s.end - s.start
	for i, c := range changes {
		from, to := max(c.Time, s.start), s.end
		if i+1 < len(changes) {
			to = min(to, changes[i+1].Time)
		}
		if i > 0 && changes[i-1].Turn && !c.Turn && s.start <= c.Time && c.Time < s.end {
			s.turnsEnded++
		}
		if right := string(c.State) == s.truth || c.State.AtRest() && s.truth == "idle"; !right {
			s.wrong += max(0, to-max(from, s.start+grace))
		} else if from < to {
			s.lag = min(s.lag, from-s.start)
		}
	}
}

// score replays a recording by a built-in profile.
func score(t *testing.T, recording []byte, name string) []stretch {
	p, err := config.Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	events, err := readAll(bytes.NewReader(recording))
	if err != nil {
		t.Fatal(err)
	}
	r, _ := NewReader(bytes.NewReader(recording))
	var changes []Change
	if err := Replay(r, observe.Options{Reading: p.Reading, Interrupt: p.InterruptKeys()}, func(c Change) { changes = append(changes, c) }); err != nil {
		t.Fatal(err)
	}
	stretches := stretchesOf(events)
	for i := range stretches {
		stretches[i].judge(changes)
	}
	return stretches
}

func TestRealAgentsAreReadRightly(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/recordings/*.cast")
	if len(paths) == 0 {
		t.Skip("no recordings in ../shared/recordings")
	}
	reports := regexp.MustCompile(`\\u001b\]7501;[^\\]*(\\u0007|\\u001b\\\\)`)
	for _, mode := range []string{"plain", "blind", "generic"} {
		t.Run(mode, func(t *testing.T) {
			var lags []time.Duration
			var wrong, total time.Duration
			for _, path := range paths {
				recording, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				name, _, _ := strings.Cut(filepath.Base(path), "-")
				switch mode {
				case "blind":
					recording = reports.ReplaceAll(recording, nil)
				case "generic":
					name = mode
				}
				for _, s := range score(t, recording, name) {
					lags, wrong, total = append(lags, s.lag), wrong+s.wrong, total+s.end-s.start-grace
					turns := 0
					if s.truth == "idle" && s.note != "first prompt" {
						turns = 1
					}
					if mode != "generic" && (s.wrong >= time.Millisecond || s.turnsEnded != turns) {
						t.Errorf("%s: %+v", filepath.Base(path), s)
					}
				}
			}
			slices.Sort(lags)
			if lag := lags[len(lags)*9/10]; wrong > total/10 || mode != "generic" && lag > 200*time.Millisecond {
				t.Errorf("wrong for %v of %v; lag p90 %v", wrong, total, lag)
			}
		})
	}
}
