package main

import "evaldb/queries"

type sqlCmd struct {
	Statement string `arg:"" help:"One SELECT statement."`
}

func (*sqlCmd) Help() string {
	return `Example:
  evaldb sql "select run, median(value) from scores where metric = 'chrf' group by run"`
}

func (c *sqlCmd) Run(a *app) error {
	query, err := queries.Parse("sql", c.Statement)
	if err != nil {
		return err
	}
	return a.stream(query, nil)
}
