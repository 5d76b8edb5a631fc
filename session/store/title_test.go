package store

import (
	"os"
	"testing"

	"pgregory.net/rapid"
)

func TestTitleAgreesWithTheRow(t *testing.T) {
	home := Home{Dir: t.TempDir()}
	if err := home.Prepare(); err != nil {
		t.Fatal(err)
	}
	s := home.Session("0123abcd")
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`,"profile":`, `","profile":""}`, `\`, "}\n"}))
	rapid.Check(t, func(t *rapid.T) {
		row := Row{ID: s.ID, Name: text.Draw(t, "name"), Group: text.Draw(t, "group"), Text: text.Draw(t, "text")}
		if err := s.SaveRow(row); err != nil {
			t.Fatal(err)
		}
		if title, ok := s.Title(); !ok || title != row.Title() {
			t.Fatalf("the title is %+v (%v), want %+v", title, ok, row.Title())
		}
		info, _ := os.Stat(s.rowPath())
		if err := os.Truncate(s.rowPath(), rapid.Int64Range(0, info.Size()-1).Draw(t, "cut")); err != nil {
			t.Fatal(err)
		}
		if title, ok := s.Title(); ok {
			t.Fatalf("a row that is cut short gave %+v", title)
		}
	})
}
