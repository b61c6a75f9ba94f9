package main

import (
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/notes"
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
	var page render.Page
	for _, part := range rows.GroupBy(query.Heading...) {
		addPart(&page, query, part)
	}
	return out.PrintPage(&page)
}

func addPart(page *render.Page, query *queries.Query, rows *tabular.Table) {
	var heading []render.Fact
	for _, column := range query.Heading {
		if value := render.Figure(rows.Records()[0].Get(column), 6); value != "" {
			heading = append(heading, render.Fact{Label: strings.ReplaceAll(column, "_", " "), Text: value})
		}
	}
	var noted [][]string
	for _, r := range rows.Records() {
		noted = append(noted, sentencesOf(r))
	}
	notes := newFootnotes(noted)
	table := rows.Without(slices.Concat(query.Heading, query.Detail, query.Data, []string{"note"})...)
	table.Columns = append(table.Columns, "notes")
	for i, r := range noted {
		for j, c := range table.Rows[i] {
			if c.Kind == tabular.Real {
				table.Rows[i][j] = figure(c, 4)
			}
		}
		table.Rows[i] = append(table.Rows[i], text(notes.marks(r)))
	}
	page.AddFacts(heading...)
	page.AddTable(table.WithoutEmptyColumns())
	page.AddFacts(notes.facts...)
}

// sentencesOf words a row's notes. An analyst's own query may give them as text, with "; " between them.
func sentencesOf(r tabular.Record) []string {
	if list := notes.Parse(r.Text("notes")); list != nil {
		return list.Sentences()
	}
	return slices.DeleteFunc(strings.Split(r.Text("note"), "; "), func(sentence string) bool { return sentence == "" })
}
