package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
)

// keepText puts a space before a task or a reply that starts with a dash, as a list in Markdown does,
// so that it is not taken for flags. Both are trimmed later.
func keepText(root *cobra.Command, args []string) []string {
	cmd, _, _ := root.Find(args) // a mistake is reported when it runs
	if !slices.Contains([]string{"run", "send", "replies"}, cmd.Name()) {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		space := strings.IndexFunc(arg, unicode.IsSpace)
		if space < 0 || arg[0] != '-' {
			continue
		}
		// A flag holds a space only in a value that is joined to it: --name="a b" or -n"a b".
		if joined := strings.Contains(arg[:space], "=") || space > 2 && cmd.Flags().ShorthandLookup(arg[1:2]) != nil; !joined {
			args[i] = " " + arg
		}
	}
	return args
}

// explain makes one of cobra's errors into a misuse of one line, with the next step.
func explain(cmd *cobra.Command, err error) error {
	what, near, suggested := strings.Cut(err.Error(), "Did you mean this?")
	what, hint := strings.Join(strings.Fields(what), " "), "see: "+cmd.CommandPath()+" --help"
	switch {
	case suggested:
		hint = "did you mean " + strings.Join(strings.Fields(near), " or ") + "?"
	case cmd.HasParent() && cmd.ValidateArgs(cmd.Flags().Args()) != nil && !strings.Contains(what, "flag"):
		what, hint = "wrong number of arguments", "usage: "+cmd.UseLine()
	}
	return misuse(fmt.Errorf("%s\nhint: %s", what, hint))
}
