package signals

import (
	"fmt"
	"strings"
	"testing"
)

func TestReportIsRead(t *testing.T) {
	got, ok := parseReport(" state = idle :junk:state=blocked:kind=permission:id=a/b.1:new=1:msg=no good:title=aGk")
	want := record{id: "a/b.1", state: "blocked", kind: "permission", text: "hi", evidence: "OSC 7501 state=blocked id=a/b.1"}
	if !ok || got != want {
		t.Errorf("got %+v, %v", got, ok)
	}
}

func TestBadReportIsDroppedWhole(t *testing.T) {
	for _, payload := range []string{
		"", "?", "state=asleep", "kind=auth",
		"state=idle:id=", "state=idle:id=a//b", "state=idle:id=a,b", "state=idle:id=" + strings.Repeat("a", 33),
		"state=idle:id=a/b/c/d/e/f/g/h/i", "state=idle:a_key_of_17_bytes=1",
		"state=idle:msg=Gw==", "state=idle:msg=/w==", "state=idle:msg=a",
		"state=idle:title=" + strings.Repeat("YWFh", 65), "state=idle:x=" + strings.Repeat("a", maxReport),
	} {
		if r, ok := parseReport(payload); ok {
			t.Errorf("%.40q was read as %+v", payload, r)
		}
	}
}

func TestClearRemovesWhatIsBeneath(t *testing.T) {
	var rs records
	for _, id := range []string{"", "a", "a/b", "ab"} {
		rs.apply(record{id: id, state: reportWorking})
	}
	if rs.apply(record{id: "a", state: reportClear}); len(rs) != 2 || rs[1].id != "ab" {
		t.Errorf("after clearing a: %+v", rs)
	}
	if rs.apply(record{state: reportClear}); len(rs) != 0 {
		t.Errorf("after clearing all: %+v", rs)
	}
}

func TestOldestRecordIsDropped(t *testing.T) {
	var rs records
	for i := range maxRecords + 1 {
		rs.apply(record{id: fmt.Sprint(i), state: reportDone})
	}
	if len(rs) != maxRecords || rs[0].id != "1" {
		t.Errorf("%d records, from %q", len(rs), rs[0].id)
	}
}
