package proc

import (
	"slices"
	"strings"
)

// Unset returns a copy of env without the variables whose names match.
func Unset(env []string, match func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return match(name)
	})
}
