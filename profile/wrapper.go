package profile

import (
	"path/filepath"
	"slices"
)

// Rewrap returns an argv that went with the command old, such as its resume, to go with command instead.
// That is possible if command only puts a wrapper before old's program, or another program in its place.
// Otherwise it returns nil: argv as it stands would leave out the user's sandbox or flags.
func Rewrap(argv, old, command []string) []string {
	if slices.Equal(command, old) || len(old) == 0 {
		return argv
	}
	if len(argv) == 0 || len(command) == 0 || argv[0] != old[0] {
		return nil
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
