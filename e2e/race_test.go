//go:build race

package e2e

// Hosts are watched by the race detector too. One that finds a race ends, which fails its test.
var buildFlags = []string{"-race"}
