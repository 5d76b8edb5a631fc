package store

import (
	"testing"
	"unicode"
)

func TestNoWordIsTheStartOfAnID(t *testing.T) {
	home := Home{t.TempDir()}
	if err := home.Prepare(); err != nil {
		t.Fatal(err)
	}
	for range 100 {
		if s, err := home.Create(); err != nil || !unicode.IsDigit(rune(s.ID[0])) {
			t.Fatalf("%q, %v", s.ID, err)
		}
	}
}
