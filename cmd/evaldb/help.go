package main

import (
	"fmt"

	"github.com/alecthomas/kong"
)

// analyzeGroup is the group under which compare and report embed analyzeFlags.
const analyzeGroup = "For a dataset path in place of a name:"

// printHelp puts one line in place of the flags that a command borrows from analyze.
// They are hidden only here, so that they are still completed, and suggested for a misspelling.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	borrowed := false
	if command := ctx.Selected(); command != nil {
		for _, flag := range command.Flags {
			if flag.Group != nil && flag.Group.Key == analyzeGroup {
				flag.Hidden, borrowed = true, true
			}
		}
	}
	err := kong.DefaultHelpPrinter(options, ctx)
	if err == nil && borrowed {
		_, err = fmt.Fprintln(ctx.Stdout, "\nA path of robot episodes may stand for a run, with the flags of: evaldb analyze")
	}
	return err
}
