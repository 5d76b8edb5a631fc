package profile

import "github.com/dlclark/regexp2/v2"

// A Pattern is a JavaScript regular expression with the flags i and m.
type Pattern struct {
	re *regexp2.Regexp
}

// CompilePattern compiles source.
func CompilePattern(source string) (*Pattern, error) {
	re, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.IgnoreCase|regexp2.Multiline)
	if err != nil {
		return nil, err
	}
	return &Pattern{re: re}, nil
}
