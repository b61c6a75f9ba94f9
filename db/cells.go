package db

import (
	"database/sql"
	"fmt"
	"math"
	"reflect"
)

// Number is a figure that may be unknown. Its zero value is unknown, not 0.
type Number = sql.Null[float64]

// Known returns x as a Number, which is unknown if x is not finite.
func Known(x float64) Number {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return Number{}
	}
	return Number{V: x, Valid: true}
}

// row is a row of a record's table. Describing its columns once is enough for
// it to be stored, loaded, digested, copied and redacted.
type row interface{ cells() []Cell }

// Cell binds a column of a row to a field. The field is one of *string, *int64, *bool,
// *Number, *Digest, *Ref and **Text.
type Cell struct {
	column string
	use    CellKind
	field  any
}

// CellKind says how a column counts towards a record's identity, and whether a copy
// without text keeps it.
type CellKind uint8

const (
	ItemKey     CellKind = iota // a *string stored as an id of items
	plain                       // digested and shared; "" and the zero Ref or Digest are NULL
	freeLabel                   // like plain, a *string that has a stand-in where it is private
	ordinal                     // like plain, an *int64 whose 0 is NULL
	PublicHash                  // a text whose hash is digested and shared
	PrivateText                 // a text whose hash counts only towards the text digest
	PrivateID                   // a *Digest that hashes an edit, and counts only towards the text digest
	beside                      // shared, and outside the identity; 0 is NULL
	Local                       // outside the identity, and not shared
)

// format1Cells counts the cells that each table's rows had in format 1. Digests cover those
// by position, set or not. A later cell goes at the end of its row, and is covered by name
// and only where it is set, so that it changes no digest of an existing record.
var format1Cells = map[string]int{
	"datasets": 3, "runs": 11, "members": 9, "outputs": 5, "attachments": 5, "flags": 7, "assignments": 2, "early_results": 2, "invocations": 1,
	"review_decisions": 7, "review_ratings": 6, "matched_records": 14, "matched_members": 6, "matched_harms": 7, "answers": 5,
}

// encodeCells appends a row, of which the first cells are those of format 1.
func encodeCells(cells []Cell, ofFormat1 int, shared, private, aside *encoding) {
	for i, c := range cells {
		if i >= ofFormat1 {
			if !c.isSet() {
				continue
			}
			label := shared
			if c.isAside() {
				label = aside
			}
			label.text(c.column)
		}
		c.encode(shared, private, aside)
	}
}

func (c Cell) isAside() bool { return c.use == beside || c.use == Local }

func (c Cell) isSet() bool {
	switch field := c.field.(type) {
	case *Number:
		return field.Valid
	case *Ref:
		return !field.IsZero()
	}
	return !reflect.ValueOf(c.field).Elem().IsZero()
}

func (c Cell) encode(shared, private, aside *encoding) {
	if c.isAside() {
		shared, private = aside, aside
	} else if standIn := c.digestedStandIn(); standIn != "" {
		shared.text(standIn)
		return
	}
	switch field := c.field.(type) {
	case *string:
		if c.use == ItemKey {
			shared.item(*field)
		} else {
			shared.text(*field)
		}
	case *int64:
		shared.integer(*field)
	case *bool:
		shared.flag(*field)
	case *Number:
		shared.number(*field)
	case *Digest:
		if c.use != PrivateID {
			shared.digest(*field)
		} else if shared.flag(!field.IsZero()) {
			private.digest(*field)
		}
	case *Ref:
		// Not its Digest, which may depend on a measured time; inputs pin that.
		shared.digest(field.Content())
	case **Text:
		if !shared.flag(*field != nil) {
			return
		}
		if c.use == PublicHash {
			shared.digest((*field).Hash)
		} else {
			private.digest((*field).Hash)
		}
	default:
		panic(fmt.Sprintf("column %s has a field of type %T", c.column, field))
	}
}

// bind returns the cell as an argument of an INSERT.
func (c Cell) bind(tx *Tx) any {
	switch field := c.field.(type) {
	case *string:
		if c.use == ItemKey {
			return tx.itemIDs[*field]
		}
		return textOrNull(*field)
	case *int64:
		if *field != 0 || c.use == plain {
			return *field
		}
	case *bool:
		return *field
	case *Number:
		return numberOrNull(*field)
	case *Digest:
		return field.orNull()
	case *Ref:
		return field.idOrNull()
	case **Text:
		if *field != nil {
			return (*field).ID
		}
	}
	return nil
}

// selection returns the cell's part of a SELECT list over the table aliased t.
func (c Cell) selection() string {
	if _, isText := c.field.(**Text); isText {
		return fmt.Sprintf("t.%[1]s, (SELECT sha256 FROM texts WHERE id = t.%[1]s), (SELECT size FROM texts WHERE id = t.%[1]s)", c.column)
	}
	if c.use == ItemKey {
		return "(SELECT key FROM items WHERE id = t." + c.column + ")"
	}
	return "t." + c.column
}

// load sets the field from the start of a selected row, and returns the rest of
// the row. A value of the wrong type reads as zero, which fails verification.
func (c Cell) load(values []any) []any {
	integer, _ := values[0].(int64)
	switch field := c.field.(type) {
	case *string:
		*field, _ = values[0].(string)
	case *int64:
		*field = integer
	case *bool:
		*field = integer != 0
	case *Number:
		field.V, field.Valid = values[0].(float64)
	case *Digest:
		field.Scan(values[0])
	case *Ref:
		field.ID = integer
	case **Text:
		if values[0] != nil {
			*field = &Text{ID: integer}
			(*field).Hash.Scan(values[1])
			(*field).Size, _ = values[2].(int64)
		}
		return values[3:]
	}
	return values[1:]
}

func textOrNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func numberOrNull(n Number) any {
	if !n.Valid {
		return nil
	}
	return n.V
}

// table is one of the tables that hold a record's rows, each under its step_id.
type table struct {
	name   string
	blank  func() row
	rows   func(*Record) []row
	append func(*Record) row // adds a zero row to a record
}

type rowPointer[R any] interface {
	*R
	row
}

// many describes a table in which a record has any number of rows.
func many[R any, P rowPointer[R]](name string, field func(*Record) *[]R) table {
	return table{
		name:  name,
		blank: func() row { return P(new(R)) },
		rows: func(r *Record) []row {
			rows := make([]row, len(*field(r)))
			for i := range rows {
				rows[i] = P(&(*field(r))[i])
			}
			return rows
		},
		append: func(r *Record) row {
			rows := field(r)
			*rows = append(*rows, *new(R))
			return P(&(*rows)[len(*rows)-1])
		},
	}
}

// single describes a table in which a record has at most one row.
func single[R any, P rowPointer[R]](name string, field func(*Record) **R) table {
	return table{
		name:  name,
		blank: func() row { return P(new(R)) },
		rows: func(r *Record) []row {
			if *field(r) == nil {
				return nil
			}
			return []row{P(*field(r))}
		},
		append: func(r *Record) row {
			*field(r) = new(R)
			return P(*field(r))
		},
	}
}

// EachCell visits every cell of a record's rows.
func (r *Record) EachCell(visit func(Cell)) {
	for _, t := range recordTables {
		for _, row := range t.rows(r) {
			for _, c := range row.cells() {
				visit(c)
			}
		}
	}
}
