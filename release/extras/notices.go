package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// notices returns the licence of all that is built into the binary.
func notices() ([]byte, error) {
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	dirs := map[string]string{"Go": strings.TrimSpace(string(goRoot)), "xterm.js": "ui/web/static/vendor"}
	for _, system := range []string{"linux", "darwin"} {
		list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", ".")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system), os.Stderr
		out, err := list.Output()
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(out)) {
			if module, dir, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
				dirs[module] = dir
			}
		}
	}
	text := bytes.NewBufferString("roost is built with the following, each under its own licence.\n")
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		entries, _ := os.ReadDir(dirs[name])
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
			upper := strings.ToUpper(e.Name())
			return !strings.Contains(upper, "LICEN") && !strings.HasPrefix(upper, "COPYING") && !strings.HasPrefix(upper, "NOTICE")
		})
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", name, dirs[name])
		}
		fmt.Fprintf(text, "\n==== %s ====\n", name)
		for _, entry := range entries {
			licence, err := os.ReadFile(filepath.Join(dirs[name], entry.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(text, "\n%s", licence)
		}
	}
	return text.Bytes(), nil
}
