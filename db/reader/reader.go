// Package reader selects, pairs and counts the items of runs. Every figure and list of items that
// compares runs comes from here, so no two commands or screens can disagree.
//
// SQL sees its work through table functions. A row stands for a block of items, and names it by a
// handle, which is a number that holds until the Reader is dropped.
package reader

import (
	"context"
	"fmt"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/extract"
	"evaldb/internal/stats"
)

// Row is a row of a query. NULL reads as 0, NaN or empty.
type Row interface {
	Int(column int) int64
	Float(column int) float64
	Text(column int) string
	// Bytes is valid only until the next row.
	Bytes(column int) []byte
}

// Source runs SQL on one snapshot of a file. Its arguments are int64 and string.
type Source func(query string, args []any, visit func(Row)) error

// Reader reads each part of a snapshot once. Its first failure sticks, and it then reads nothing.
type Reader struct {
	ctx    context.Context
	source Source
	err    error

	runs      *runList
	itemIDs   map[string][]uint32 // by their packed form, so that series of the same items share one slice
	checks    map[[2]int64]*inputCheck
	requests  map[Request][]*pair
	chosen    map[string][]*part // whose items were chosen, by all that decides them
	searches  map[SearchRequest]*search
	namings   map[[2]int64]extract.Naming // by dataset or run, and reference
	words     numbering[string]
	units     numbering[unitKey]
	pairCount int
	// pairBuffer is used again by each test.
	pairBuffer []stats.Pair

	parts   handles[part]
	blocks  handles[block]
	tests   handles[Test]
	samples handles[sample]
}

// New returns a Reader, which has read nothing yet.
func New(ctx context.Context, source Source) *Reader {
	return &Reader{ctx: ctx, source: source, itemIDs: map[string][]uint32{}, checks: map[[2]int64]*inputCheck{}, requests: map[Request][]*pair{}, chosen: map[string][]*part{},
		searches: map[SearchRequest]*search{}, namings: map[[2]int64]extract.Naming{}}
}

// Err returns the first failure. No result is to be trusted after one.
func (r *Reader) Err() error { return r.err }

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *Reader) each(query string, visit func(Row), args ...any) {
	if r.err == nil {
		r.fail(r.source(query, args, visit))
	}
}

func (r *Reader) text(query string, args ...any) (text string) {
	r.each(query, func(row Row) { text = row.Text(0) }, args...)
	return text
}

// fromJSON reads an argument that holds a list or an object. An empty one gives the zero value.
func fromJSON[T any](r *Reader, text string) (value T) {
	if text != "" && json.Unmarshal([]byte(text), &value, jsontext.AllowInvalidUTF8(true)) != nil {
		r.fail(fmt.Errorf("%.60q is not the JSON that this argument takes", text))
	}
	return value
}

func toJSON[T any](value T) string {
	text, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true)) // lists of numbers and strings always encode
	return string(text)
}

// Handle names something that a Reader holds.
type Handle int

type handles[T any] struct{ all []*T }

func (h *handles[T]) add(value *T) Handle {
	h.all = append(h.all, value)
	return Handle(len(h.all))
}

// get returns what the handles name, or nothing if one is unknown.
func (h *handles[T]) get(r *Reader, wanted ...Handle) []*T {
	values := make([]*T, len(wanted))
	for i, handle := range wanted {
		if handle < 1 || int(handle) > len(h.all) {
			r.fail(fmt.Errorf("%d is no handle of this query", handle))
			return nil
		}
		values[i] = h.all[handle-1]
	}
	return values
}

// Blocks is a JSON array of the handles of blocks.
type Blocks string

func (r *Reader) blocksOf(list Blocks) []*block {
	return r.blocks.get(r, fromJSON[[]Handle](r, string(list))...)
}

// numbering gives each distinct value a number from 1. The zero value has 0.
type numbering[T comparable] struct {
	numbers map[T]int32
	values  []T
}

func (n *numbering[T]) of(value T) int32 {
	var zero T
	if value == zero {
		return 0
	}
	number, known := n.numbers[value]
	if !known {
		if n.numbers == nil {
			n.numbers = map[T]int32{}
		}
		n.values = append(n.values, value)
		number = int32(len(n.values))
		n.numbers[value] = number
	}
	return number
}

func (n *numbering[T]) value(number int32) (value T) {
	if number == 0 {
		return value
	}
	return n.values[number-1]
}

// Count is a whole number that may be unknown. Here as in figures, NaN is what NULL is in SQL.
type Count float64

var unknown = math.NaN()

func known[T ~float64](x T) bool { return !math.IsNaN(float64(x)) }

// or returns x, or else a fallback if it is unknown.
func or[T ~float64](x, fallback T) T {
	if known(x) {
		return x
	}
	return fallback
}

// plus leaves out what is unknown, as SQL's sum does.
func (c Count) plus(other Count) Count { return or(c+other, or(c, other)) }

// differs reports two counts that are both known, and unequal.
func (c Count) differs(other Count) bool { return c < other || c > other }

// differ is the same for texts, of which an empty one is unknown.
func differ(a, b string) bool { return a != b && a != "" && b != "" }

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
