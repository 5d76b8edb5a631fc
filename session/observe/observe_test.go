package observe

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"roost/config"
	"roost/profile"
	"roost/screen"
	"roost/signals"
)

// A bench is a host with no process: the test writes for the agent, and moves the clock.
type bench struct {
	*Observer
	Status
	t        testing.TB
	now, due time.Time
	turns    int // that have ended
}

func newBench(t testing.TB, cols int, r profile.Reading) *bench {
	b := &bench{t: t, now: time.Unix(0, 0)}
	b.Observer = New(screen.New(cols, 36, 0), Options{Reading: r, Interrupt: []string{esc}}, b.now)
	b.read()
	return b
}

func builtin(t testing.TB, name string) profile.Reading {
	p, err := config.Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	return p.Reading
}

func (b *bench) read() {
	before := b.Turn
	if b.Status, b.due = b.Read(b.now); before && !b.Turn {
		b.turns++
	}
}

func (b *bench) wait(d time.Duration) {
	end := b.now.Add(d)
	for !b.due.IsZero() && !b.due.After(end) {
		b.now = b.due
		b.read()
	}
	b.now = end
}

func (b *bench) write(output []byte) {
	_, _ = b.screen.Write(output)
	b.Output()
	b.read()
}

// print writes text, and lets the state settle as far as it does without going quiet.
func (b *bench) print(text string) {
	b.write([]byte(strings.ReplaceAll(text, "\n", "\r\n")))
	b.wait(600 * time.Millisecond)
}

// draw replaces the screen. A line of just "─" is a rule across it.
func (b *bench) draw(text string) {
	cols, _ := b.screen.Size()
	lines := strings.Split(strings.TrimPrefix(text, "\n"), "\n")
	for i, line := range lines {
		if line == "─" || line == "╌" {
			lines[i] = strings.Repeat(line, cols)
		}
	}
	b.print("\x1b[H\x1b[2J" + strings.Join(lines, "\n"))
}

func (b *bench) press(keys string) {
	b.Input(b.now, []byte(keys))
	b.read()
}

func (b *bench) submit() {
	b.Submitted(b.now)
	b.read()
	b.wait(time.Millisecond)
}

func (b *bench) want(state signals.State, reason signals.Reason) {
	b.t.Helper()
	if b.State != state || b.Reason != reason {
		b.t.Fatalf("got %s/%s (%s), want %s/%s on:\n%s", b.State, b.Reason, b.Evidence, state, reason, b.reader.frame.text)
	}
}

func report(payload string) string { return "\x1b]7501;state=" + payload + "\x1b\\" }

func TestRefusedDialogWithNoReport(t *testing.T) {
	for _, reported := range []string{"working", "blocked:kind=permission"} {
		b := newBench(t, 60, builtin(t, "claude"))
		b.draw(agents["claude"].box)
		b.submit()
		b.print(report(reported))
		b.draw(agents["claude"].dialogs[0].screen)
		b.want(signals.NeedsInput, signals.ReasonDialog)
		b.press(esc)
		b.draw(agents["claude"].box)
		if b.State == signals.NeedsInput || b.Dialog != "" {
			t.Errorf("%s: still %+v", reported, b.Status)
		}
		b.wait(5 * time.Second)
		b.want(signals.Done, signals.ReasonPrompt)
	}
}

func TestSubagentKeepsTheTurnGoing(t *testing.T) {
	b := newBench(t, 60, builtin(t, "claude"))
	b.draw(agents["claude"].box)
	b.submit()
	b.print(report("working") + report("working:id=agent/1") + report("idle"))
	b.wait(time.Hour)
	b.want(signals.Working, signals.ReasonReport)
	b.draw("✻ Waiting for 1 background agent to finish\n" + agents["claude"].box + report("clear"))
	b.want(signals.Working, signals.ReasonWorking)
	if b.turns != 0 {
		t.Errorf("%d turns ended", b.turns)
	}
}

func TestUsageLimitEndsAReportedTurn(t *testing.T) {
	b := newBench(t, 60, builtin(t, "claude"))
	b.submit()
	b.draw(report("working") + "❯ go\n  ⎿  You've hit your limit · resets 3pm\n" + agents["claude"].box)
	b.wait(5 * time.Second)
	if b.State != signals.Failed || b.Text != "You've hit your limit · resets 3pm" {
		t.Errorf("got %+v", b.Status)
	}
}

func TestCommandTypedAtAShellIsATurn(t *testing.T) {
	b := newBench(t, 40, profile.Reading{Prompt: `\$ $`, SettleMs: 60000})
	b.print("$ ")
	b.want(signals.Ready, signals.ReasonPrompt)
	b.press("make")
	b.print("make")
	if b.Turn {
		t.Error("typing began a turn")
	}
	b.press("\r")
	b.print("\nbuilding\n")
	b.want(signals.Working, signals.ReasonMoving) // the old prompt still shows
	b.print("$ ")
	b.want(signals.Done, signals.ReasonPrompt)
	if b.turns != 1 {
		t.Errorf("%d turns ended", b.turns)
	}
}

func TestEnterInAnEmptyBoxIsNoTurn(t *testing.T) {
	b := newBench(t, 60, builtin(t, "claude"))
	b.draw(agents["claude"].box)
	b.press("\r")
	b.want(signals.Ready, signals.ReasonPrompt)
}

func TestColouredDraftIsNoPlaceholder(t *testing.T) {
	b := newBench(t, 40, profile.Reading{InputBox: "^> (?<text>.*)"})
	for _, step := range []struct {
		output string
		draft  bool
	}{{"\x1b[37m> Type here\x1b[3G", false}, {"\x1b[K你好", true}, {"\x1b[3G", true}, {"Type here\x1b[3G", false}} {
		if b.print(step.output); b.Draft != step.draft {
			t.Errorf("after %q: draft is %v", step.output, b.Draft)
		}
	}
}

func TestSubmissionShowsAtOnceBetweenLooks(t *testing.T) {
	b := newBench(t, 40, profile.Reading{Prompt: ">"})
	b.print("> ")
	b.write([]byte("g"))
	b.write([]byte("o"))
	b.submit()
	b.want(signals.Working, signals.ReasonMoving)
}

func TestHalfASynchronizedUpdateIsNotRead(t *testing.T) {
	b := newBench(t, 40, profile.Reading{Dialog: "proceed"})
	b.print("\x1b[?2026hproceed?")
	b.want(signals.Working, signals.ReasonMoving)
	b.wait(syncTime)
	b.want(signals.NeedsInput, signals.ReasonDialog)
}

func TestFloodIsSampledAndItsEndIsRead(t *testing.T) {
	b := newBench(t, 40, profile.Reading{})
	texts := map[string]bool{}
	for i := range 1000 {
		b.write(fmt.Appendf(nil, "line %d\r\n", i))
		texts[b.Text] = true
		b.wait(time.Millisecond)
	}
	if b.wait(SampleTime); len(texts) != int(time.Second/SampleTime) || b.Text != "line 999" {
		t.Errorf("%d looks, ending on %q", len(texts), b.Text)
	}
	if b.wait(time.Minute); !b.due.IsZero() {
		t.Error("a still screen is to be read again")
	}
}

func TestDialogOutlastsAResize(t *testing.T) {
	b := newBench(t, 80, builtin(t, "claude"))
	const menu = "\n Do you want to proceed?\n ❯ 1. Yes\n   2. Yes, and always allow access to%s/tmp/project\n\n esc to cancel"
	b.draw("● one\n" + fmt.Sprintf(menu, " "))
	before := b.Dialog
	b.screen.Resize(40, 36)
	b.Resized(b.now)
	b.write([]byte("\x1b[2J"))
	if b.wait(200 * time.Millisecond); b.Dialog != before {
		t.Error("the dialog was lost before the repaint")
	}
	if b.draw("  one\n" + fmt.Sprintf(menu, "\n      ")); b.Dialog != before || before == "" {
		t.Errorf("the fingerprint changed: %+v", b.Status)
	}
}

func TestAnotherCommandIsAnotherDialog(t *testing.T) {
	for name, a := range agents {
		for _, d := range a.dialogs {
			if !strings.Contains(d.screen, "touch x") {
				continue
			}
			b := newBench(t, 60, builtin(t, name))
			b.draw(d.screen)
			before := b.Dialog
			if b.draw(strings.ReplaceAll(d.screen, "touch x", "touch /")); b.Dialog == before {
				t.Errorf("%s: the fingerprint stayed", name)
			}
		}
	}
}

func TestRowText(t *testing.T) {
	for output, want := range map[string]string{
		"one\n⠋ two\n────\n":               "two",
		"\x1b[?1049hone":                   "",
		"one\x1b]0;✳ Fix \u202ethe bug\a":  "Fix the bug",
		"\x1b]2;[ ! ] Action Required\a":   "Action Required",
		"\x1b]2;◐\ufe0e Qwen - project \a": "Qwen - project",
	} {
		b := newBench(t, 40, profile.Reading{})
		if b.print(output); b.Text != want {
			t.Errorf("%q: got %q, want %q", output, b.Text, want)
		}
	}
}

func TestLastLinesHidesTheRest(t *testing.T) {
	b := newBench(t, 40, profile.Reading{Working: "busy", LastLines: 2})
	b.print("busy\none\n\n")
	b.want(signals.Working, signals.ReasonWorking)
	b.print("two")
	b.want(signals.Working, signals.ReasonMoving)
}

func TestPlainQuestionIsNoMenu(t *testing.T) {
	b := newBench(t, 40, profile.Reading{Waiting: `which.*\?`})
	b.print("1. one\n2. two\nWhich is better? ")
	if b.Question != "Which is better?" || b.Menu || len(b.Choices) != 2 {
		t.Errorf("got %+v", b.Status)
	}
	b.draw("1. one\n2. two\nthree\nfour\nWhich is it? ")
	if b.Menu || b.Dialog != "" || b.Choices != nil {
		t.Errorf("an old list counts: %+v", b.Status)
	}
}

func TestPickByNumber(t *testing.T) {
	for pick, alone := range map[string]bool{"": false, profile.PickNumber: true} {
		b := newBench(t, 40, profile.Reading{Dialog: "go on", Pick: pick})
		b.print("Go on?\n1) yes\n2) no\nchoice: ")
		before := b.Dialog
		if way, err := b.Way(2); way.Key != "2" || way.Pointer || way.Alone != alone || err != nil {
			t.Errorf("pick %q: got %+v, %v", pick, way, err)
		}
		if b.print("2"); b.Highlighted() != 2 || b.Dialog != before {
			t.Errorf("after the echo: %d, %+v", b.Highlighted(), b.Status)
		}
		if _, err := b.Way(3); err == nil {
			t.Error("picked a third of two")
		}
	}
}

func TestExitClearsTheDialog(t *testing.T) {
	b := newBench(t, 40, profile.Reading{Dialog: "go on"})
	b.print("Go on?")
	b.press("\x1b[99;5u")
	b.Exited(b.now, 130, false)
	b.read()
	if b.want(signals.Stopped, signals.ReasonExit); b.Dialog != "" || b.Question != "" || !b.due.IsZero() {
		t.Errorf("got %+v", b.Status)
	}
}

// BenchmarkFrame is the cost of reading one frame of a spinner under a screenful of text.
func BenchmarkFrame(b *testing.B) {
	run := func(name string, r profile.Reading, bottom string) {
		b.Run(name, func(b *testing.B) {
			h := newBench(b, 120, r)
			h.draw(strings.Repeat("    The tokenizer reads one rune at a time and never looks back.\n", 25) + bottom)
			frames := [][]byte{[]byte("\x1b7\x1b[Hx\x1b8"), []byte("\x1b7\x1b[Hy\x1b8")}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				h.now = h.now.Add(100 * time.Millisecond)
				h.write(frames[i%2])
			}
			h.want(signals.Working, signals.ReasonWorking)
		})
	}
	const hint = "✶ Thinking… (3s · esc to interrupt)" + claudeBox
	run("literals", profile.Reading{Working: "esc to interrupt", Waiting: "Enter to confirm|Do you want to"}, hint)
	run("generic", builtin(b, "generic"), hint)
	for name, a := range agents {
		run(name, builtin(b, name), a.working)
	}
}

func TestACommandAsksWhereItsCursorRests(t *testing.T) {
	for line, asks := range map[string]bool{
		"Do you want to continue? [Y/n] ":                       true,
		"Are you sure you want to connect (yes/no/[print])? ":   true,
		"Stage this hunk [y,n,q,a,d,e,?]? ":                     true,
		"rm: remove regular file 'a'? ":                         true,
		"[sudo] password for me: ":                              true,
		"Enter passphrase for key '/home/me/.ssh/id_ed25519': ": true,
		"Press any key to continue...":                          true,
		"Do you want to continue? [Y/n] \n":                     false,
		"Compiling: ":                                           false,
		"?? ":                                                   false,
		"me@box:~$ read -p Password: ":                          false,
	} {
		b := newBench(t, 80, builtin(t, "shell"))
		b.print("$ ")
		b.submit()
		if b.print("make\n" + line); (b.State == signals.NeedsInput) != asks || asks && b.Menu {
			t.Errorf("%q: %+v", line, b.Status)
		}
		// Silent work after the answer does not bring the question back.
		b.submit()
		b.print("\n")
		if b.wait(time.Minute); b.State == signals.NeedsInput {
			t.Errorf("%q still asks once it is answered", line)
		}
	}
}

func TestOutputThatPausesAfterAQuestionMarkAsksNothing(t *testing.T) {
	b := newBench(t, 80, builtin(t, "shell"))
	b.print("$ ")
	b.submit()
	for range 5 {
		b.write([]byte("\r\nIs it so? "))
		if b.wait(100 * time.Millisecond); b.State != signals.Working {
			t.Fatalf("%+v", b.Status)
		}
		b.write([]byte("It is."))
		b.wait(100 * time.Millisecond)
	}
}

func TestAQuestionThatIsTypedIntoAnEditorAsksNothing(t *testing.T) {
	b := newBench(t, 80, builtin(t, "shell"))
	b.print("$ ")
	b.press("ed\r")
	b.print("ed\n")
	for _, key := range []string{"Is it so? ", "\x1b[C"} {
		b.press(key)
		b.print(strings.TrimPrefix(key, "\x1b[C"))
		if b.wait(time.Minute); b.State == signals.NeedsInput {
			t.Fatalf("after %q: %+v", key, b.Status)
		}
	}
	b.press("\r")
	b.print("\nSave it? ")
	b.press("\x1b[C")
	b.print("")
	b.want(signals.NeedsInput, signals.ReasonWaiting)
}
