package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/cmd/evaldb/internal/shell"
	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
	"evaldb/internal/textfile"
	"evaldb/queries"
)

type queryCmd struct {
	Name       string   `arg:"" optional:"" name:"query" help:"A saved query, or a .sql file."`
	Params     []string `arg:"" optional:"" name:"key=value" help:"Its parameters." sep:"none"`
	Show       bool     `help:"Print the query's SQL, to read, copy and change." xor:"action"`
	Parameters bool     `hidden:""` // what --help after a query's name becomes
	Save       string   `help:"Store a .sql file in the database under this name, so that it travels with it." placeholder:"NAME" xor:"action"`
}

func (*queryCmd) Help() string {
	return `Without a query, it lists them.

Examples:
  evaldb query
  evaldb query leaderboard --help
  evaldb query leaderboard metric=accuracy
  evaldb query regressions baseline=old candidate=new
  evaldb query --show compare > mine.sql
  evaldb query mine.sql baseline=old candidate=new
  evaldb query --save mine mine.sql`
}

func (c *queryCmd) Run(a *app) error {
	switch {
	case c.Save != "":
		return c.save(a)
	case c.Name == "" && c.Show:
		return exitWith(statusUsage, fault.New("--show needs a query").WithHint("For example: evaldb query --show compare"))
	case c.Name == "":
		return listQueries(a)
	}
	query, d, err := c.load(a)
	if err != nil {
		return err
	}
	if c.Parameters {
		return describeQuery(a, query)
	}
	if c.Show {
		script := query.Show()
		if a.out.Terminal { // a copy in a file must keep its strings as they are
			script = render.Plain(script)
		}
		_, err := fmt.Fprint(a.out.To, script)
		return err
	}
	args := queries.Args{}
	for _, param := range c.Params {
		key, value, found := strings.Cut(param, "=")
		if !found {
			return exitWith(statusUsage, fault.New("%q is not key=value", param).WithHint("Usage: evaldb query %s %s", c.Name, query.Usage()))
		}
		args[key] = append(args[key], value)
	}
	if d == nil {
		if d, err = a.read(); err != nil {
			return err
		}
	}
	if a.out.Lists = query.Lists; !a.out.Format.ForPeople() || len(query.Heading)+len(query.Detail) == 0 {
		return a.stream(d, query, args)
	}
	rows := &tabular.Table{}
	if err := query.Run(a.ctx, d, args, rows); err != nil {
		return err
	}
	return printPage(a.out, query, rows)
}

func describeQuery(a *app, query *queries.Query) error {
	params := &tabular.Table{Columns: []string{"parameter", "type", "default", "description"}}
	for _, p := range query.Params {
		if !p.Optional && p.Default == "" {
			p.Default = "(needed)"
		}
		params.Add([]tabular.Cell{text(p.Name), text(p.Type), text(p.Default), text(p.Description)})
	}
	if !a.out.Format.ForPeople() {
		return a.out.Print(params)
	}
	var page render.Page
	page.AddFacts(render.Fact{Label: "usage", Text: strings.TrimSpace("evaldb query " + query.Name + " " + query.Usage())}, render.Fact{Label: "gives", Text: query.Description})
	if len(params.Rows) > 0 {
		page.AddTable(params.WithoutEmptyColumns())
	}
	return a.out.PrintPage(&page)
}

func isScriptPath(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".sql") }

func readQuery(path string) (*queries.Query, error) {
	script, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return queries.Parse(path, shell.Tidy(script))
}

// load finds the query, and returns the database too if it had to look there.
func (c *queryCmd) load(a *app) (query *queries.Query, d *db.DB, err error) {
	if isScriptPath(c.Name) {
		query, err = readQuery(c.Name)
		return query, nil, err
	}
	if !queries.IsBuiltin(c.Name) {
		if d, err = a.readIfPresent(); err != nil {
			return nil, nil, err
		}
	}
	query, err = queries.Find(d, c.Name)
	return query, d, err
}

// readIfPresent returns nil where there is no database yet.
func (a *app) readIfPresent() (*db.DB, error) {
	if _, err := os.Stat(a.path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return a.read()
}

func (c *queryCmd) save(a *app) error {
	if !isScriptPath(c.Name) || len(c.Params) > 0 {
		return exitWith(statusUsage, fault.New("--save takes a name and one .sql file").WithHint("Usage: evaldb query --save NAME FILE.sql"))
	}
	query, err := readQuery(c.Name)
	if err != nil {
		return err
	}
	env, err := a.record(db.ReadWrite)
	if err != nil {
		return err
	}
	status, err := query.Save(a.ctx, env.DB, c.Save)
	if err == nil {
		notef("%s: %s in %s\n  Run it with: %s", c.Save, status, a.path, strings.TrimSpace("evaldb query "+c.Save+" "+query.Usage()))
	}
	return err
}

// stream prints a query's rows as they come.
func (a *app) stream(d *db.DB, query *queries.Query, args queries.Args) error {
	return shell.Print(a.ctx, a.out, func(sink tabular.Sink) error { return query.Run(a.ctx, d, args, tabular.Dropping(sink, query.Data)) })
}

func listQueries(a *app) error {
	d, err := a.readIfPresent()
	if err != nil {
		return err
	}
	saved, err := ask.New(a.ctx, d).Saved()
	if err != nil {
		return err
	}
	listing := &tabular.Table{Columns: []string{"name", "origin", "parameters", "description"}}
	for _, query := range saved {
		origin, usage, description := "built in", query.Usage(), query.Description
		if !queries.IsBuiltin(query.Name) {
			origin = "stored"
		}
		if a.out.Format.ForPeople() {
			usage, description = query.Needs(), query.Summary()
		}
		listing.Add([]tabular.Cell{text(query.Name), text(origin), text(usage), text(description)})
	}
	if !a.out.Format.ForPeople() {
		return a.out.Print(listing)
	}
	if listing.Columns[2] = "needs"; len(listing.Distinct("origin")) == 1 {
		listing = listing.Without("origin")
	}
	defer note("list a query's parameters with: evaldb query NAME --help")
	return a.out.Print(listing)
}
