package ui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"roost/config"
)

// TestManualHasEveryKeyAndCommand holds the tables of docs/list.md to the bindings and commands.
func TestManualHasEveryKeyAndCommand(t *testing.T) {
	keymap, _ := newKeymap(config.Defaults())
	keys := "| Keys | Does | Action |\n|---|---|---|\n"
	for _, s := range allSections() {
		keys += "| **" + s.title + "** | | |\n"
		for _, b := range s.bindings {
			keys += fmt.Sprintf("| `%s` | %s | `%s` |\n", keymap.labels(b.action, "`, `"), b.help, b.action)
		}
	}
	slash := "| Command | Does | Box |\n|---|---|---|\n"
	for _, c := range commands() {
		box := map[scope]string{inTasks: "task", inReplies: "reply", inBoth: "both"}[c.scope]
		slash += fmt.Sprintf("| `/%s` | %s | %s |\n", strings.ReplaceAll(strings.TrimSpace(c.name+" "+c.args), "|", `\|`), c.help, box)
	}

	const path = "../docs/list.md"
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := string(got)
	for mark, table := range map[string]string{"<!-- keys -->\n": keys, "<!-- commands -->\n": slash} {
		before, rest, _ := strings.Cut(want, mark)
		_, after, _ := strings.Cut(rest, "<!-- end -->")
		want = before + mark + table + "<!-- end -->" + after
	}
	checkGolden(t, path, want)
}
