package main

import (
	"fmt"
	"strings"

	"evaldb/internal/render"
	"evaldb/internal/tabular"
	"evaldb/internal/textfile"
	"evaldb/queries"
)

type queryCmd struct {
	Name   string   `arg:"" optional:"" help:"A saved query, or a .sql file."`
	Params []string `arg:"" optional:"" name:"key=value" help:"Its parameters."`
	Show   bool     `help:"Print the query's SQL with the views that it is built from, to read, copy and change."`
}

func (*queryCmd) Help() string {
	return `Examples:
  evaldb query
  evaldb query items dataset=meetings
  evaldb query --show compare > mine.sql
  evaldb query mine.sql baseline=old candidate=new`
}

func (c *queryCmd) Run(a *app) error {
	if c.Name == "" {
		return listQueries(a)
	}
	query, err := c.load()
	if err != nil {
		return err
	}
	if c.Show {
		_, err := fmt.Fprint(a.out.To, render.Plain(query.Show()))
		return err
	}
	args := queries.Args{}
	for _, param := range c.Params {
		key, value, found := strings.Cut(param, "=")
		if !found {
			return exitf(statusUsage, "%q is not key=value\n  Usage: evaldb query %s %s", param, c.Name, query.Usage())
		}
		args[key] = append(args[key], value)
	}
	return a.stream(query, args)
}

func (c *queryCmd) load() (*queries.Query, error) {
	if !strings.HasSuffix(strings.ToLower(c.Name), ".sql") {
		return queries.Builtin(c.Name)
	}
	script, err := textfile.Read(c.Name)
	if err != nil {
		return nil, err
	}
	return queries.Parse(c.Name, script)
}

// stream prints a query's rows as they come.
func (a *app) stream(query *queries.Query, args queries.Args) error {
	d, err := a.read()
	if err != nil {
		return err
	}
	return a.out.Stream(func(sink tabular.Sink) error { return query.Run(a.ctx, d, args, sink) })
}

func listQueries(a *app) error {
	listing := &tabular.Table{Columns: []string{"name", "parameters", "description"}}
	for _, name := range queries.Names() {
		query, err := queries.Builtin(name)
		if err != nil {
			return err
		}
		listing.Add([]tabular.Cell{text(name), text(query.Usage()), text(query.Description)})
	}
	return a.out.Print(listing)
}
