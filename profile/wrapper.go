package profile

import (
	"path/filepath"
	"slices"
	"strings"
)

// Rewrap returns an argv that went with the command old, such as its resume, to go with command instead.
// That is possible if command puts a wrapper before old's program, another program in its place or flags after it.
// Otherwise it returns nil: argv as it stands would leave out the user's sandbox or flags.
func Rewrap(argv, old, command []string) []string {
	if slices.Equal(command, old) || len(old) == 0 {
		return argv
	}
	if len(argv) == 0 || len(command) == 0 || argv[0] != old[0] {
		return nil
	}
	if flags, ok := addedFlags(old, command); ok {
		return slices.Concat(argv, flags)
	}
	launcher := command
	if at := len(command) - len(old[1:]); at > 0 && slices.Equal(command[at:], old[1:]) {
		launcher = command[:at]
	}
	if len(launcher) > 1 && filepath.Base(launcher[len(launcher)-1]) != filepath.Base(old[0]) {
		return nil
	}
	return slices.Concat(launcher, argv[1:])
}

// addedFlags returns what command has after old, or after old's program, if that starts with a flag.
func addedFlags(old, command []string) ([]string, bool) {
	for _, start := range [][]string{old, old[:1]} {
		if n := len(start); len(command) > n && slices.Equal(command[:n], start) {
			// Some of old's own arguments, out of place, would be given twice.
			repeats := slices.ContainsFunc(command[n:], func(arg string) bool { return slices.Contains(old[1:], arg) })
			return command[n:], strings.HasPrefix(command[n], "-") && !repeats
		}
	}
	return nil, false
}
