package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"roost/signals"
)

// format1 is a home as the first release stored it. Every later release must open it, so it is never rewritten.
const format1 = "testdata/format-1"

const storedID = "0f0f0f01"

// storedWorld returns a world with a copy of that home, whose session is in the world's directory.
func storedWorld(t *testing.T) *world {
	w := newWorld(t, "")
	check(t, os.CopyFS(w.home, os.DirFS(format1)))
	for _, name := range []string{"rows/" + storedID + ".json", "sessions/" + storedID + "/record.json"} {
		w.replaceIn(name, `"/project"`, `"`+w.dir+`"`)
	}
	return w
}

func (w *world) replaceIn(name, old, replacement string) string {
	data, err := os.ReadFile(filepath.Join(w.home, name))
	check(w.t, err)
	text := strings.Replace(string(data), old, replacement, 1)
	check(w.t, os.WriteFile(filepath.Join(w.home, name), []byte(text), 0o600))
	return text
}

func TestTheFirstFormatOpensWhole(t *testing.T) {
	w := storedWorld(t)
	row := w.row("team/fix the café")
	if row.ID != storedID || row.State != signals.Stopped || row.Model != "big" || !row.Pinned || row.Queued != 1 || row.Unconfirmed != 1 || row.Problem != "" {
		t.Errorf("%+v", row)
	}
	for want, args := range map[string][]string{
		`(?s)\Aline 1\n.*^line 60\n.*\x1b\[[\d;]*m漢字`: {"screen", storedID, "--history", "--ansi"},
		`^line 60$`: {"log", storedID},
		`^1 +unconfirmed +in doubt\n2 +waiting +still to type$`: {"replies", storedID},
	} {
		if out := w.roost(args...); !matches(want, out) {
			t.Errorf("roost %v: %q", args, out)
		}
	}
	w.env = append(w.env, "PATH=/nowhere")
	w.replaceIn("sessions/"+storedID+"/record.json", `"/usr/bin:/bin"`, `"`+binDir+`"`)
	w.roost("resume", storedID)
	w.awaitFile("big.keys", "still to type\r")
}

func TestANewerScreenIsRefusedAndLeftAlone(t *testing.T) {
	w := storedWorld(t)
	name := "sessions/" + storedID + "/screen"
	newer := w.replaceIn(name, `"version":1`, `"version":99,"cols":"another type"`)
	for _, verb := range []string{"screen", "resume"} {
		w.fails("screen was written by a newer roost", verb, storedID)
	}
	if after := w.replaceIn(name, "", ""); after != newer {
		t.Errorf("it became %s", after)
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	for _, name := range []string{"rows/" + storedID + ".json", "sessions/" + storedID + "/record.json", "sessions/" + storedID + "/replies.json"} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			w := storedWorld(t)
			newer := w.replaceIn(name, `"version":1`, `"version":99,"name":{"of":"another type"}`)
			if rows := w.rows(); len(rows) != 1 {
				t.Errorf("%+v", rows)
			}
			for _, args := range [][]string{{"resume", storedID}, {"send", storedID, "x"}, {"pin", storedID}, {"rm", storedID}} {
				w.fails(filepath.Base(name)+" was written by a newer roost", args...)
			}
			if after := w.replaceIn(name, "", ""); after != newer {
				t.Errorf("it became %s", after)
			}
		})
	}
}
