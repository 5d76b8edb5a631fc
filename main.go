// Command roost runs many coding agents at once and shows which of them needs you.
package main

import (
	"os"

	"roost/ui/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
