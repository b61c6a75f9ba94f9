package web

import (
	"html/template"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/tabular"
)

// table is a result ready to print.
type table struct {
	Head []cell
	Rows [][]cell
}

type cell struct {
	Text, Column string
	Numeric      bool
	Link         string
	Tone         string // set for a word that is shown as a badge
}

type titledTable struct {
	Title string
	Table table
}

// tableOf rounds a result's figures and leaves out its empty columns.
func tableOf(rows *tabular.Table) table {
	rows = rows.WithoutEmptyColumns()
	var t table
	for i, column := range rows.Columns {
		hasText := slices.ContainsFunc(rows.Rows, func(row []tabular.Cell) bool { return row[i].Kind == tabular.Text })
		t.Head = append(t.Head, cell{Text: strings.ReplaceAll(strings.TrimSuffix(column, "_value"), "_", " "), Numeric: !hasText})
	}
	for _, row := range rows.Rows {
		cells := make([]cell, len(row))
		for i, value := range row {
			cells[i] = cell{Text: render.Figure(value, 4), Column: t.Head[i].Text, Numeric: t.Head[i].Numeric}
			switch rows.Columns[i] {
			case "delta":
				cells[i].Text = render.Signed(value, 4)
			case "result", "level", "verdict", "change", "recommendation":
				if value.Text != "" {
					cells[i].Tone = toneOf(value.Text)
				}
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// mostCellCharacters bounds a cell of a result that may hold any text.
const mostCellCharacters = 1000

// linkedTable is tableOf with long texts cut, and an address for each cell that linkOf gives one.
func linkedTable(rows *tabular.Table, linkOf func(column string, r tabular.Record) string) table {
	t, columns := tableOf(rows), rows.WithoutEmptyColumns().Columns
	for i, r := range rows.Records() {
		for j, column := range columns {
			c := &t.Rows[i][j]
			c.Text, c.Link = cut(c.Text, mostCellCharacters), linkOf(column, r)
		}
	}
	return t
}

// toneOf returns the style for a verdict, result or level.
func toneOf(word string) string {
	switch word {
	case "better", "adopt", "pass", "OK":
		return "good"
	case "worse", "leans-worse", "reject", "fail", "CRITICAL":
		return "bad"
	case "changed", "leans-better", "higher", "mixed", "incomplete", "gather-more-evidence", "insufficient", "undecided", "refused", "WARNING":
		return "warn"
	case "lower":
		return "cool"
	}
	return "plain"
}

func number(c tabular.Cell) float64 {
	x, _ := c.Number()
	return x
}

func text(s string) tabular.Cell {
	if s == "" {
		return tabular.Cell{}
	}
	return tabular.TextCell(s)
}

// list words names as "a, b and c".
func list(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// breakable escapes a text, and lets a line break after each underscore in it.
func breakable(text string) template.HTML {
	return template.HTML(strings.ReplaceAll(template.HTMLEscapeString(text), "_", "_<wbr>"))
}
