package main

import (
	"errors"
	"slices"
	"strings"

	"evaldb/internal/render"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// printPage lays out a query's rows for people: a part for each value of its
// heading, with short numbers, no empty columns, and each note stated once.
func printPage(out render.Output, query *queries.Query, rows *tabular.Table) error {
	if len(rows.Rows) == 0 {
		notef("%s found no rows", query.Name)
		return nil
	}
	var parts []*tabular.Table
	byHeading := map[string]*tabular.Table{}
	for _, r := range rows.Records() {
		var heading []string
		for _, column := range query.Heading {
			heading = append(heading, r.Text(column))
		}
		key := strings.Join(heading, "\x00")
		if byHeading[key] == nil {
			byHeading[key] = &tabular.Table{Columns: rows.Columns}
			parts = append(parts, byHeading[key])
		}
		byHeading[key].Add(r.Cells)
	}
	for i, part := range parts {
		if i > 0 {
			out.Break()
		}
		if err := printPart(out, query, part); err != nil {
			return err
		}
	}
	return nil
}

func printPart(out render.Output, query *queries.Query, rows *tabular.Table) (err error) {
	var heading []render.Fact
	for _, column := range query.Heading {
		if value := figure(rows.Records()[0].Get(column), 6).String(); value != "" {
			heading = append(heading, render.Fact{Label: strings.ReplaceAll(column, "_", " "), Text: value})
		}
	}
	notes := newFootnotes(rows.Select("note"))
	table := rows.Without(slices.Concat(query.Heading, query.Detail, []string{"note"})...)
	table.Columns = append(table.Columns, "notes")
	for i, r := range rows.Select("note").Records() {
		for j, c := range table.Rows[i] {
			if c.Kind == tabular.Real {
				table.Rows[i][j] = figure(c, 4)
			}
		}
		table.Rows[i] = append(table.Rows[i], text(notes.marks(r)))
	}
	for _, column := range table.Columns {
		if len(table.Distinct(column)) == 0 {
			table = table.Without(column)
		}
	}
	var blocks []func() error
	if len(heading) > 0 {
		blocks = append(blocks, func() error { return out.Facts(heading...) })
	}
	if len(table.Columns) > 0 {
		blocks = append(blocks, func() error { return out.Print(table) })
	}
	if len(notes.facts) > 0 {
		blocks = append(blocks, func() error { return out.Facts(notes.facts...) })
	}
	for i, block := range blocks {
		if i > 0 {
			out.Break()
		}
		err = errors.Join(err, block())
	}
	return err
}
