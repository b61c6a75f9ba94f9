package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
)

// fields is a row on its way from one grid into another.
type fields struct {
	from, to *grid
	source   row
	row      row
	indexes  map[string]int // in to
	emit     func() error
}

// reshape returns a grid that has the rows which change emits for each of g's. They start with the columns that keep accepts.
func reshape(g *grid, keep func(name string) bool, change func(*fields) error) *grid {
	to := &grid{place: g.place, skipped: g.skipped, semicolons: g.semicolons, directions: g.directions, graders: g.graders}
	f := &fields{from: g, to: to, indexes: map[string]int{}}
	var kept []bool
	to.scan = func(visit func(row) error) error {
		f.emit = func() error { return visit(f.row) }
		return g.scan(func(r row) error {
			if r.blank() {
				return nil
			}
			for len(kept) < len(g.names) {
				kept = append(kept, keep(g.names[len(kept)]))
			}
			f.source, f.row.line = r, r.line
			clear(f.row.cells)
			for i, c := range r.cells {
				if kept[i] {
					f.put(g.names[i], c)
				}
			}
			return change(f)
		})
	}
	return to
}

// cell returns that of the first of some columns which is not blank.
func (f *fields) cell(names ...string) cell {
	for _, name := range names {
		if at := slices.Index(f.from.names, name); at >= 0 && at < len(f.source.cells) && !f.source.cells[at].blank() {
			return f.source.cells[at]
		}
	}
	return cell{}
}

func (f *fields) text(names ...string) string { return strings.TrimSpace(f.cell(names...).text) }

func (f *fields) put(name string, c cell) {
	at, known := f.indexes[name]
	if !known {
		at = len(f.to.names)
		f.indexes[name], f.to.names, f.row.cells = at, append(f.to.names, name), append(f.row.cells, cell{})
	}
	f.row.cells[at] = c
}

func (f *fields) set(name, text string) { f.put(name, cell{text: text}) }

func (f *fields) setNumber(name string, x float64) {
	f.put(name, cell{text: strconv.FormatFloat(x, 'g', -1, 64), kind: literal})
}

func (f *fields) setTruth(name string, holds bool) {
	f.put(name, cell{text: strconv.FormatBool(holds), kind: literal})
}

// first returns the first element of a cell that holds a list, and any other cell as it is.
func first(c cell) cell {
	var list []jsontext.Value
	if c.kind != structured || json.Unmarshal([]byte(c.text), &list) != nil {
		return c
	} else if len(list) == 0 {
		return cell{}
	}
	return cellOf(list[0])
}

func cellOf(value jsontext.Value) cell {
	switch value.Kind() {
	case 0, 'n':
		return cell{}
	case '{', '[':
		return cell{text: string(db.JSON(value)), kind: structured}
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value)
		return cell{text: string(text), kind: quoted}
	}
	return cell{text: string(value), kind: literal}
}
