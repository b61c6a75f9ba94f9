package lerobot

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

// cursor reads one column of a row group as float64, a page at a time. It takes
// numbers straight from the decoded pages, since boxing each as a parquet.Value
// would cost more than all of the analysis.
type cursor struct {
	table   *table
	field   field
	pages   parquet.Pages
	defined byte  // the definition level of a value that is not null
	total   int64 // values in the row group

	page       parquet.Page
	values     encoding.Values // the page's, or its dictionary's
	indexes    []int32         // into the dictionary, if the page uses one
	slot, used int             // how many of the page's values are read, with and without nulls
	position   int64           // within the row group
}

// raggedError reports a row whose list has another length than the column's.
type raggedError struct {
	path  string
	field field
	row   int64 // within the row group
}

func (e *raggedError) Error() string { return e.at(fmt.Sprint("row ", e.row)).Error() }

func (e *raggedError) at(place string) error {
	return fmt.Errorf("%s: %s: column %q does not hold %d numbers there, as it does elsewhere\n  Repair the step, or remove the file if it is of another dataset",
		e.path, place, e.field.name, e.field.width)
}

func (t *table) cursor(group int, f field) (*cursor, error) {
	leaf, err := t.leaf(f)
	if err != nil {
		return nil, err
	}
	chunk := t.RowGroups()[group].ColumnChunks()[leaf.Index()]
	return &cursor{table: t, field: f, pages: chunk.Pages(), defined: byte(leaf.MaxDefinitionLevel()), total: chunk.NumValues()}, nil
}

func (c *cursor) close() {
	parquet.Release(c.page)
	c.pages.Close()
}

// read fills into with the next whole rows. A null is NaN.
func (c *cursor) read(into []float64) error {
	var ragged error
	err := guarded(func() error {
		for len(into) > 0 && ragged == nil {
			if c.position == c.total {
				ragged = c.ragged(c.position - 1)
			} else if c.page == nil || c.slot == int(c.page.NumValues()) {
				if err := c.nextPage(); err != nil {
					return err
				}
			} else {
				n := min(len(into), int(c.page.NumValues())-c.slot)
				ragged = c.checkRows(n)
				c.take(into[:n])
				into = into[n:]
			}
		}
		return nil
	})
	if err != nil {
		return c.table.damaged(err)
	}
	return ragged
}

// end checks that the last row had no more numbers than were read.
func (c *cursor) end() error {
	if c.position < c.total {
		return c.ragged(c.position - 1)
	}
	return nil
}

func (c *cursor) ragged(position int64) error {
	return &raggedError{c.table.path, c.field, max(position, 0) / int64(c.field.width)}
}

func (c *cursor) nextPage() (err error) {
	parquet.Release(c.page)
	if c.page, err = c.pages.ReadPage(); err == io.EOF {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	c.values, c.indexes, c.slot, c.used = c.page.Data(), nil, 0, 0
	if dictionary := c.page.Dictionary(); dictionary != nil {
		c.indexes = c.values.Int32()
		c.values = dictionary.Page().Data()
	}
	return nil
}

// checkRows checks that among the next n values, rows start exactly where the width says.
func (c *cursor) checkRows(n int) error {
	levels, width := c.page.RepetitionLevels(), c.field.width
	if len(levels) == 0 {
		if width > 1 {
			return c.ragged(c.position)
		}
		return nil
	}
	levels = levels[c.slot:][:n]
	starts, misplaced := 0, byte(0)
	for i := (width - int(c.position%int64(width))) % width; i < n; i += width {
		starts, misplaced = starts+1, misplaced|levels[i]
	}
	if misplaced == 0 && starts == bytes.Count(levels, []byte{0}) {
		return nil
	}
	i := 0
	for (levels[i] == 0) == ((c.position+int64(i))%int64(width) == 0) {
		i++
	}
	return c.ragged(c.position + int64(i) - 1)
}

// take reads the page's next values.
func (c *cursor) take(into []float64) {
	present := into
	var levels []byte
	if len(c.page.DefinitionLevels()) > 0 {
		levels = c.page.DefinitionLevels()[c.slot:][:len(into)]
		present = into[:bytes.Count(levels, []byte{c.defined})]
	}
	switch c.values.Kind() {
	case encoding.Float:
		widen(present, c.values.Float(), c.indexes, c.used)
	case encoding.Double:
		widen(present, c.values.Double(), c.indexes, c.used)
	case encoding.Int32:
		widen(present, c.values.Int32(), c.indexes, c.used)
	default:
		widen(present, c.values.Int64(), c.indexes, c.used)
	}
	c.slot, c.used, c.position = c.slot+len(into), c.used+len(present), c.position+int64(len(into))
	// Spread the values out around the nulls, from the end.
	for to, from := len(into)-1, len(present)-1; to > from; to-- {
		if into[to] = math.NaN(); levels[to] == c.defined {
			into[to], from = present[from], from-1
		}
	}
}

func widen[T float32 | float64 | int32 | int64](into []float64, values []T, indexes []int32, from int) {
	if indexes == nil {
		for i, value := range values[from:][:len(into)] {
			into[i] = float64(value)
		}
		return
	}
	for i, index := range indexes[from:][:len(into)] {
		into[i] = float64(values[index])
	}
}
