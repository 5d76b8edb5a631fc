package signals

import (
	"testing"
	"time"
)

func TestASlowStartIsNeverTakenForAFinishedTurn(t *testing.T) {
	const box = "the input box shows"
	for name, c := range map[string]struct {
		report string
		sight  Sight
	}{
		"a blank screen":             {sight: Sight{Blank: true}},
		"a task still in the box":    {sight: Sight{Prompt: box, Draft: true}},
		"a spinner under a hook run": {report: "state=idle", sight: Sight{Prompt: box, Working: "running a hook"}},
	} {
		now := time.Unix(1000, 0)
		l := NewLadder(Rules{Settle: 3 * time.Second, HasWorking: true, HasPrompt: true, HasBox: true}, now)
		l.Submitted(now)
		l.Report(c.report)
		for second := range 20 {
			now = now.Add(time.Second)
			l.Saw(now, c.sight, second == 0 || c.sight.Working != "")
			if v, _ := l.Decide(now); v.State != Working {
				t.Errorf("%s: after %d s it is %+v", name, second+1, v)
				break
			}
		}
	}
}
