package outlet

import (
	"testing"

	"github.com/creack/pty"
)

func TestAProgramThatNeverEchoesIsSeldomWaitedFor(t *testing.T) {
	ours, theirs, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer ours.Close()
	defer theirs.Close()
	e, _ := NewEcho(ours)
	waits := 0
	for range 1000 {
		if e.left == 0 {
			waits++
		}
		if e.Typed(); e.came {
			t.Fatal("an echo came from nowhere")
		}
	}
	if waits > 25 {
		t.Errorf("it waited after %d of 1,000 keys", waits)
	}
}
