// Command extras writes what a release holds beside the binary into a directory:
// manual pages, shell completions, the settings' schema and the notices.
// It runs from the repository's root.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"roost/ui/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: extras DIR")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	schemaText, schemaErr := schemaJSON()
	noticesText, noticesErr := notices()
	if err := errors.Join(schemaErr, noticesErr, os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.Command()
	root.DisableAutoGenTag = true
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "roost", Manual: "roost manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "roost.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "roost.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "roost.fish"), true),
		os.WriteFile(filepath.Join(dir, "roost.schema.json"), schemaText, 0o644),
		os.WriteFile(filepath.Join(dir, "NOTICES"), noticesText, 0o644),
	)
}
