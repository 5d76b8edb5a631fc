package session

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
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
