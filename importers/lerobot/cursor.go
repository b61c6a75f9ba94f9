package lerobot

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/encoding"

	"evaldb/internal/fault"
)

// cursor reads one column of a row group as float64, a page at a time.
type cursor struct {
	pages
	path       string
	slot, used int   // how many of the page's values are read, with and without nulls
	position   int64 // within the row group
}

// spareCursors keeps their buffers.
var spareCursors = sync.Pool{New: func() any { return &cursor{} }}

// raggedError reports a row whose list has another length than the column's.
type raggedError struct {
	path  string
	field field
	row   int64 // within the row group
}

func (e *raggedError) Error() string { return e.at(fmt.Sprint("row ", e.row)).Error() }

func (e *raggedError) at(place string) error {
	return fault.At(e.path, "%s: column %q does not hold %d numbers there, as it does elsewhere", place, e.field.name, e.field.width).
		WithHint("Repair the step, or remove the file if it is of another dataset")
}

func openCursor(file *os.File, c chunk) *cursor {
	opened := spareCursors.Get().(*cursor)
	opened.start(file, c)
	*opened = cursor{pages: opened.pages, path: file.Name()}
	return opened
}

func (c *cursor) close() { spareCursors.Put(c) }

// read fills into with the next whole rows. A null is NaN.
func (c *cursor) read(into []float64) error {
	var ragged error
	err := guarded(func() (err error) {
		for len(into) > 0 && ragged == nil && err == nil {
			switch n := min(len(into), c.count-c.slot); {
			case c.position == c.total:
				ragged = c.ragged(c.position - 1)
			case n == 0:
				c.slot, c.used, err = 0, 0, c.next()
			default:
				ragged = c.checkRows(n)
				c.take(into[:n])
				into = into[n:]
			}
		}
		return err
	})
	if err != nil {
		return damaged(c.path, err)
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
	return &raggedError{c.path, c.field, max(position, 0) / int64(c.field.width)}
}

// checkRows checks that among the next n values, rows start exactly where the width says.
func (c *cursor) checkRows(n int) error {
	levels, width := c.repetitions, c.field.width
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
	if len(c.definitions) > 0 {
		levels = c.definitions[c.slot:][:len(into)]
		present = into[:bytes.Count(levels, []byte{c.maxDefinition})]
	}
	switch c.values.Kind() {
	case encoding.Float:
		widen(present, c.values.Float(), &c.pages, c.used)
	case encoding.Double:
		widen(present, c.values.Double(), &c.pages, c.used)
	case encoding.Int32:
		widen(present, c.values.Int32(), &c.pages, c.used)
	default:
		widen(present, c.values.Int64(), &c.pages, c.used)
	}
	c.slot, c.used, c.position = c.slot+len(into), c.used+len(present), c.position+int64(len(into))
	// Spread the values out around the nulls, from the end.
	for to, from := len(into)-1, len(present)-1; to > from; to-- {
		if into[to] = math.NaN(); levels[to] == c.maxDefinition {
			into[to], from = present[from], from-1
		}
	}
}

func widen[T float32 | float64 | int32 | int64](into []float64, values []T, p *pages, from int) {
	if !p.indexed {
		for i, value := range slices.Clip(values)[from:][:len(into)] {
			into[i] = float64(value)
		}
		return
	}
	for i, index := range p.indexes[from:][:len(into)] {
		into[i] = float64(values[index])
	}
}
