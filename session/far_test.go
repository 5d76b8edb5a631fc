package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"roost/session/remote"
	"roost/session/store"
)

func TestEveryActionCanBeSentToAnotherMachine(t *testing.T) {
	run := regexp.MustCompile(`(?m)^func \((?:\w+ )?\*?(\w+)\) run\(\w+ context\.Context, \w+ store\.Home\)`)
	files, _ := filepath.Glob("*.go")
	found := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range run.FindAllSubmatch(text, -1) {
			if found++; farActions()[string(match[1])].serve == nil {
				t.Errorf("%s: add change(%s{}) to farActions in far.go, or query(%[2]s{}) if it is safe to repeat", file, match[1])
			}
		}
	}
	if found < 20 {
		t.Errorf("only %d actions were found", found)
	}
}

func TestAnOlderRoostRefusesOnlyWhatItLacks(t *testing.T) {
	type older struct{ Session, Text string }
	way := streaming("Send", func(_ context.Context, _ store.Home, a older, _ *remote.Stream) (string, error) { return a.Text, nil })
	ask := func(a Send) remote.Answer {
		args, err := given(a)
		if err != nil {
			t.Fatal(err)
		}
		return way.serve(t.Context(), store.Home{}, args, nil)
	}
	if answer := ask(Send{Session: "a", Text: "hi"}); string(answer.Value) != `"hi"` {
		t.Error(answer.Error)
	}
	if answer := ask(Send{Session: "a", Text: "hi", AfterTurn: true}); !regexp.MustCompile("too old.*AfterTurn").MatchString(answer.Error) {
		t.Errorf("%+v", answer)
	}
}

func TestAFarErrorKeepsItsKind(t *testing.T) {
	err := farError("box", failed(unknown("a")))
	if !errors.Is(err, ErrUnknown) || errors.Is(err, ErrNoHost) {
		t.Error(err)
	}
}
