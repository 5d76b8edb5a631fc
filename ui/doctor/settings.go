package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"roost/config"
	"roost/profile"
	"roost/ui"
)

func checkSettings(s *config.Settings) []Finding {
	var found []Finding
	for _, file := range s.UserFiles {
		found = append(found, Finding{OK, "your settings: " + file, ""})
	}
	if dir, err := config.UserDir(); err == nil && len(s.UserFiles) == 0 {
		found = append(found, Finding{OK, "no settings of your own; they would go in " + filepath.Join(dir, "roost.json"), ""})
	}
	if s.AwaitsTrust() {
		found = append(found, Finding{Warn, s.Project.File + " is not trusted, so what it would run is not used", "read and allow it with: roost trust"})
	} else if s.Project != nil {
		found = append(found, Finding{OK, "the project's settings: " + s.Project.File, ""})
	}
	for _, p := range slices.Concat(s.Problems, ui.KeyProblems(s)) {
		found = append(found, Finding{Fail, p.String(), "mend or remove that entry"})
	}
	for _, p := range s.Profiles() {
		if p.Source != profile.BuiltinSource {
			found = slices.Concat(found, checkShadow(p), checkResume(p))
		}
	}
	return append(found, checkState())
}

// checkShadow tells what a profile loses by replacing the built-in of its name.
func checkShadow(p profile.Profile) []Finding {
	builtin, err := config.Builtin(p.Name)
	if err != nil || p.Extends == p.Name {
		return nil
	}
	own := keysOf(p)
	lost := slices.DeleteFunc(keysOf(builtin), func(key string) bool {
		return slices.Contains(own, key) || key == "extends" || key == "description" || key == "untested"
	})
	if len(lost) == 0 {
		return nil
	}
	return []Finding{{
		Note,
		fmt.Sprintf("profile %s in %s replaces the built-in, which also sets: %s", p.Name, p.Source, strings.Join(lost, ", ")),
		fmt.Sprintf(`to keep those, add "extends": %q to it`, p.Name),
	}}
}

// keysOf lists the keys that a profile sets.
func keysOf(p profile.Profile) []string {
	var keys map[string]json.RawMessage
	data, _ := json.Marshal(p) // a profile always round-trips
	_ = json.Unmarshal(data, &keys)
	return slices.Sorted(maps.Keys(keys))
}

// checkResume finds a profile whose own command cost it its parent's resume.
func checkResume(p profile.Profile) []Finding {
	parent, err := config.Builtin(p.Extends)
	if err != nil || len(p.Resume) > 0 || len(parent.Resume) == 0 || slices.Equal(p.Command, parent.Command) {
		return nil
	}
	return []Finding{{
		Warn,
		fmt.Sprintf("profile %s has its own command, which the resume of %s cannot follow, so it starts afresh each time", p.Name, parent.Name),
		`put extra flags in "args", which follow both, or set "resume" too`,
	}}
}

// checkState looks at the state directory, or at the nearest one above it, in which it will be made.
func checkState() Finding {
	dir, err := config.StateDir()
	if err != nil {
		return failure(err)
	}
	at := dir
	info, err := os.Stat(at)
	for errors.Is(err, fs.ErrNotExist) && at != filepath.Dir(at) {
		at = filepath.Dir(at)
		info, err = os.Stat(at)
	}
	if err != nil || !info.IsDir() || unix.Access(at, unix.W_OK|unix.X_OK) != nil {
		return Finding{Fail, "sessions cannot be kept in " + dir, "make " + at + " a directory that you can write to, or set ROOST_HOME"}
	}
	return Finding{OK, "sessions are kept in " + dir, ""}
}
