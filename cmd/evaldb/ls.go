package main

import (
	"strconv"

	"evaldb/queries"
)

type lsCmd struct {
	Match string `arg:"" optional:"" help:"Only names that hold this text."`
	All   bool   `help:"List earlier versions too."`
}

func (*lsCmd) Help() string {
	return `Examples:
  evaldb ls
  evaldb ls bart --all`
}

func (c *lsCmd) Run(a *app) error {
	listing, err := a.ask("ls", queries.Args{}.Set("match", c.Match).Set("all", strconv.FormatBool(c.All)))
	if err != nil {
		return err
	}
	if a.out.Format.ForPeople() && len(listing.Rows) > 0 {
		listing = listing.WithoutEmptyColumns()
	}
	return a.out.Print(a.out.Trim(listing, "metrics", "dataset", "version", "recorded_at", "step"))
}
