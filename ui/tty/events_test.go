package tty

import (
	"fmt"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
)

func TestEventsAreTheSameHoweverTheBytesAreSplit(t *testing.T) {
	const answers = "\x1b]11;rgb:ffff/ffff/ffff\x1b\\\x1b[?62;22c\x1b[<0;3;4M"
	const typed = "\x1b[1;3C<•é\x1b[13;2u\x1b[27;2;13~\n\x1b\x7f\x1bOA\x1b[200~a\r\x1b[1;3C\x1b[201~\x1b"
	want := []string{"uv.BackgroundColorEvent", "uv.PrimaryDeviceAttributesEvent", "tea.MouseClickMsg",
		"alt+right", "<", "•", "é", "shift+enter", "shift+enter", "ctrl+j", "alt+backspace", "up", "a\r\x1b[1;3C", "esc"}
	input := []byte(answers + typed)
	for cut := range input {
		var d decoder
		var got []string
		var bytes string
		for _, event := range slices.Concat(d.decode(input[:cut], false), d.decode(input[cut:], false), d.decode(nil, true)) {
			switch bytes += string(event.Typed); msg := event.Msg.(type) {
			case tea.KeyPressMsg:
				got = append(got, msg.String())
			case tea.PasteMsg:
				got = append(got, msg.Content)
			default:
				got = append(got, fmt.Sprintf("%T", msg))
			}
		}
		if !slices.Equal(got, want) || bytes != typed {
			t.Errorf("cut at %d: events %q, bytes %q", cut, got, bytes)
		}
	}
}

func TestOnlyWhatCouldBeAKeyIsHurried(t *testing.T) {
	for start, want := range map[string]time.Duration{
		"\x1b": escapeWait, "\x1b[": escapeWait, "\x1b[20": answerWait, "\x1b]11;rgb:ff": answerWait, "\x1b[<64;3": answerWait, "\xe4\xb8": answerWait,
	} {
		var d decoder
		events := d.decode([]byte(start), false)
		if got, waiting := d.patience(); len(events) > 0 || !waiting || got != want {
			t.Errorf("%q gave %v, and waits %v for more; want %v", start, events, got, want)
		}
	}
}

func TestEscapeTwiceIsTwoKeys(t *testing.T) {
	var d decoder
	var got []string
	for _, event := range d.decode([]byte("\x1b\x1b"), true) {
		got = append(got, fmt.Sprint(event.Msg))
	}
	if !slices.Equal(got, []string{"esc", "esc"}) {
		t.Errorf("the keys are %q", got)
	}
}
