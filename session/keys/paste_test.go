package keys

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestOnlyTypingAfterASilenceAbandonsAPaste(t *testing.T) {
	type read struct {
		after time.Duration
		data  string
	}
	for name, c := range map[string]struct {
		reads []read
		want  bool
	}{
		"a key after a silence":      {[]read{{3 * time.Second, "\x1d"}}, true},
		"keys pressed impatiently":   {slices.Repeat([]read{{300 * time.Millisecond, "\x1b"}}, 7), true},
		"a short pause":              {[]read{{time.Second, "\x1d"}}, false},
		"a stalled link's long rest": {[]read{{time.Minute, strings.Repeat("line\r", 100)}, {time.Second, "\r"}}, false},
		"its short rest":             {[]read{{time.Minute, "a\rb" + pasteEnd}}, false},
		"the rest of its marker":     {[]read{{time.Minute, "1~"}}, false},
		"a serial line":              {slices.Repeat([]read{{time.Millisecond, "a"}}, 5000), false},
	} {
		var w PasteWatch
		now := time.Now()
		got := w.Abandoned(false, []byte(pasteStart), now)
		for _, r := range c.reads {
			now = now.Add(r.after)
			got = got || w.Abandoned(true, []byte(r.data), now)
		}
		if got != c.want {
			t.Errorf("%s: abandoned is %t", name, got)
		}
	}
}
