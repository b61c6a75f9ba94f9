package web

import (
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/queries"
)

var sqlScreens = []screen{
	{path: "queries", tab: sqlTab, template: "queries", show: showQueries},
	{path: "sql", tab: sqlTab, template: "sql box", show: showSQL},
}

type queryScreen struct {
	Saved  []*queries.Query
	Chosen *queries.Query
	Ran    bool
	Result table
	More   bool
	// Fault is shown beside the form, so that it can be corrected.
	Fault error
}

func (s *queryScreen) run(a *ask.Asker, query *queries.Query, args queries.Args) {
	rows, more, err := a.FirstRows(query, args, mostRows)
	s.Result, s.More, s.Fault, s.Ran = linkedTable(rows, stepLink), more, err, err == nil
}

// showQueries lists the saved queries, or runs the one under "-", which no parameter can be called.
func showQueries(v *visit, a *ask.Asker) (err error) {
	s := &queryScreen{}
	name := v.Query.Get("-")
	if v.Title, v.Body = "Saved queries", s; name == "" {
		s.Saved, err = a.Saved()
		return err
	}
	if s.Chosen, err = a.Find(name); err != nil {
		return err
	}
	args := queries.Args{}
	for _, p := range s.Chosen.Params {
		args.Set(p.Name, v.Query[p.Name]...)
	}
	if v.Title = name; !slices.ContainsFunc(s.Chosen.Params, func(p queries.Param) bool { return !p.Optional && p.Default == "" && args[p.Name] == nil }) {
		s.run(a, s.Chosen, args)
	}
	return nil
}

func showSQL(v *visit, a *ask.Asker) error {
	s := &queryScreen{}
	if v.Title, v.Body = "SQL", s; v.Query.Get("sql") != "" {
		query, err := queries.ParseStatement(v.Query.Get("sql"))
		if s.Fault = err; err == nil {
			s.run(a, query, nil)
		}
	}
	return nil
}
