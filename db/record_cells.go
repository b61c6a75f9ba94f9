package db

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Share, merge, verify and forget know a record's tables only by the kinds of their cells.

// Kind says what the cell holds.
func (c Cell) Kind() CellKind { return c.use }

// Text returns the cell's field if it holds a text.
func (c Cell) Text() (**Text, bool) {
	field, isText := c.field.(**Text)
	return field, isText && *field != nil
}

// ID returns the cell's field if it holds the ID of an edit.
func (c Cell) ID() (*Digest, bool) {
	field, isDigest := c.field.(*Digest)
	return field, isDigest && c.use == PrivateID && !field.IsZero()
}

// Conceal empties a local cell, and reports whether that changed it.
func (c Cell) Conceal() bool {
	value := reflect.ValueOf(c.field).Elem()
	if c.use != Local || value.IsZero() {
		return false
	}
	value.SetZero()
	return true
}

// Reveal gives a local cell or a label's stand-in the value of the same cell of another copy, and reports whether that changed it.
func (c Cell) Reveal(other Cell) bool {
	ours, isString := c.field.(*string)
	if !isString {
		return false
	}
	theirs := *other.field.(*string)
	if *ours != theirs && (c.use == Local && *ours == "" || c.use == freeLabel && *ours == PublicLabel(c.column, theirs)) {
		*ours = theirs
		return true
	}
	return false
}

// EachRow visits a record's rows. item is "" for a row that belongs to no item.
func (r *Record) EachRow(visit func(table, item string, cells []Cell)) {
	for _, t := range recordTables {
		for _, row := range t.rows(r) {
			cells, item := row.cells(), ""
			if at := slices.IndexFunc(cells, isKey); at >= 0 {
				item = *cells[at].field.(*string)
			}
			visit(t.name, item, cells)
		}
	}
}

func isKey(c Cell) bool { return c.use == ItemKey }

// PairCells visits each cell in two copies of a record, whose equal digests make their rows sort alike.
func PairCells(held, other *Record, visit func(table string, held, other Cell)) {
	ours, theirs := held.identifyWithoutKeys(), other.identifyWithoutKeys()
	for _, t := range recordTables {
		for i, r := range ours.rows[t.name] {
			others := theirs.rows[t.name][i].cells()
			for j, c := range r.cells() {
				visit(t.name, c, others[j])
			}
		}
	}
}

// TableColumn is a column of a table of records, or of the cache.
type TableColumn struct {
	Table, Name string
	Item        string // the table's column of items, or NULL
	Kind        CellKind
}

// RecordColumns lists the columns of those tables that are of the given kinds, or with none all of them.
func RecordColumns(kinds ...CellKind) (columns []TableColumn) {
	for _, t := range recordTables {
		columns = append(columns, columnsOf(t.name, t.blank().cells(), kinds)...)
	}
	return columns
}

func columnsOf(table string, cells []Cell, kinds []CellKind) (columns []TableColumn) {
	item := "NULL"
	if at := slices.IndexFunc(cells, isKey); at >= 0 {
		item = cells[at].column
	}
	for _, c := range cells {
		if len(kinds) == 0 || slices.Contains(kinds, c.use) {
			columns = append(columns, TableColumn{table, c.column, item, c.use})
		}
	}
	return columns
}

// SelectUsed builds a query for every id that records and the cache hold in columns of the given kinds.
func SelectUsed(kinds ...CellKind) string {
	var selects []string
	for _, c := range append(RecordColumns(kinds...), columnsOf("answers", new(Answer).cells(), kinds)...) {
		selects = append(selects, fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s IS NOT NULL", c.Name, c.Table))
	}
	return strings.Join(selects, " UNION ALL ")
}
