package sqlfunc

import (
	"database/sql/driver"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"modernc.org/sqlite/vtab"

	"evaldb/db/reader"
	"evaldb/internal/notes"
)

// The reader's methods become SQL functions by their types. Each takes a struct, whose fields are the arguments
// in order. One that returns a slice is a table function, whose columns are the fields tagged `sql`.

func (s *Connection) tables() map[string]*table {
	return map[string]*table{
		"pairs":         tableOf(s, (*reader.Reader).Pairs),
		"series_test":   tableOf(s, (*reader.Reader).Test),
		"group_search":  tableOf(s, (*reader.Reader).Search),
		"found_groups":  tableOf(s, (*reader.Reader).Groups),
		"_contrast":     tableOf(s, (*reader.Reader).Contrast),
		"_behaviour":    tableOf(s, (*reader.Reader).Behaviour),
		"_derived":      tableOf(s, (*reader.Reader).Derivations),
		"_run_pairs":    tableOf(s, (*reader.Reader).RunPairs),
		"_part_items":   tableOf(s, (*reader.Reader).PartItems),
		"_chosen":       tableOf(s, (*reader.Reader).Chosen),
		"_short_items":  tableOf(s, (*reader.Reader).ShortItems),
		"_fields":       tableOf(s, (*reader.Reader).Fields),
		"_items":        tableOf(s, (*reader.Reader).Items),
		"_tally":        tableOf(s, (*reader.Reader).TallyItems),
		"_values":       tableOf(s, (*reader.Reader).Values),
		"_moved":        tableOf(s, (*reader.Reader).Moved),
		"_confusion":    tableOf(s, (*reader.Reader).Confusion),
		"_suspects":     tableOf(s, (*reader.Reader).Suspects),
		"_right_choice": tableOf(s, (*reader.Reader).RightChoiceOf),
		"_worst":        tableOf(s, (*reader.Reader).Worst),
		"_points":       tableOf(s, (*reader.Reader).Points),
		"_bins":         tableOf(s, (*reader.Reader).Bins),
		"_samples":      tableOf(s, (*reader.Reader).Samples),
		"_mean":         tableOf(s, (*reader.Reader).Mean),
		"_floor":        tableOf(s, (*reader.Reader).Floor),
		"_ranks":        tableOf(s, (*reader.Reader).RankRanges),
		"_changes":      tableOf(s, (*reader.Reader).FindChanges),
	}
}

// TableNames lists the table functions, private ones too.
func TableNames() []string { return slices.Collect(maps.Keys(new(Connection).tables())) }

func argumentsOf(request reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(request), func(f reflect.StructField) bool { return f.Anonymous })
}

// call fills a request from arguments, of which the later ones may be left out.
func call[Request, Result any](s *Connection, method func(*reader.Reader, Request) Result, fields []reflect.StructField, a arguments) (result Result, err error) {
	var request Request
	if len(a) > len(fields) {
		return result, fmt.Errorf("takes at most %d arguments", len(fields))
	}
	for i, f := range fields[:len(a)] {
		field := reflect.ValueOf(&request).Elem().FieldByIndex(f.Index)
		if field.Kind() == reflect.String {
			field.SetString(a.text(i))
		} else if a[i] == nil && f.Type == reflect.TypeFor[reader.Count]() {
			field.SetFloat(math.NaN())
		} else if x, err := a.number(i); a[i] != nil && err != nil {
			return result, err
		} else if field.Kind() == reflect.Bool {
			field.SetBool(x != 0)
		} else {
			field.Set(reflect.ValueOf(x).Convert(f.Type))
		}
	}
	if s.reader == nil {
		s.reader = reader.New(s.Context(), s.Source)
	}
	return method(s.reader, request), s.reader.Err()
}

// scalarOf makes a function that is NULL if its first argument is.
func scalarOf[Request, Result any](s *Connection, method func(*reader.Reader, Request) Result) scalar {
	fields := sync.OnceValue(func() []reflect.StructField { return argumentsOf(reflect.TypeFor[Request]()) })
	return lenient(-1, func(a arguments) (driver.Value, error) {
		if len(a) == 0 || a[0] == nil {
			return nil, nil
		}
		result, err := call(s, method, fields(), a)
		return valueOf(result), err
	})
}

// valueOf gives NULL for what Go holds as NaN, an empty string or list, or an id of 0.
func valueOf(result any) driver.Value {
	switch v := result.(type) {
	case notes.List:
		if len(v) == 0 {
			return nil
		}
		return v.JSON()
	case reader.Count:
		if !(math.Abs(float64(v)) < 1<<63) {
			return nil
		}
		return int64(v)
	case float64:
		if !(math.Abs(v) <= math.MaxFloat64) {
			return nil
		}
		return v
	case bool:
		return v
	}
	switch v := reflect.ValueOf(result); {
	case v.IsZero() && v.Kind() != reflect.Int:
		return nil
	case v.Kind() == reflect.Func:
		return valueOf(v.Call(nil)[0].Interface())
	case v.Kind() == reflect.String:
		return v.String()
	default:
		return v.Int()
	}
}

// table is a table function, as SQLite's module and its one table. Its arguments are hidden columns after the others.
type table struct {
	connection         *Connection
	request, row       reflect.Type
	arguments, columns []reflect.StructField
	name               string
	rows               func(arguments) (reflect.Value, error)
}

// tableOf makes a function that has no rows if its first argument is NULL.
func tableOf[Request, Row any](s *Connection, method func(*reader.Reader, Request) []Row) *table {
	t := &table{connection: s, request: reflect.TypeFor[Request](), row: reflect.TypeFor[Row]()}
	t.rows = func(a arguments) (_ reflect.Value, err error) {
		var rows []Row
		if a[0] != nil {
			rows, err = call(s, method, t.arguments, a)
		}
		return reflect.ValueOf(rows), err
	}
	return t
}

func (t *table) Create(c vtab.Context, args []string) (vtab.Table, error) { return t.Connect(c, args) }

func (t *table) Connect(c vtab.Context, args []string) (vtab.Table, error) {
	if t.row.Kind() == reflect.Pointer {
		t.row = t.row.Elem()
	}
	t.name, t.arguments = args[0], argumentsOf(t.request)
	t.columns = slices.DeleteFunc(reflect.VisibleFields(t.row), func(f reflect.StructField) bool { return f.Tag.Get("sql") == "" })
	var names []string
	for _, column := range t.columns {
		names = append(names, strconv.Quote(column.Tag.Get("sql")))
	}
	for i := range t.arguments {
		names = append(names, fmt.Sprintf("_%d HIDDEN", i+1))
	}
	return t, c.Declare("CREATE TABLE x (" + strings.Join(names, ", ") + ")")
}

// BestIndex passes the arguments on in order. A plan in which one is not yet known is made too dear to be chosen.
func (t *table) BestIndex(info *vtab.IndexInfo) error {
	info.EstimatedCost, info.EstimatedRows = 10, 10
	places := map[int]*vtab.Constraint{}
	for i := range info.Constraints {
		c := &info.Constraints[i]
		if argument := c.Column - len(t.columns); argument >= 0 && c.Op == vtab.OpEQ && (places[argument] == nil || !places[argument].Usable) {
			places[argument] = c
		}
	}
	for i := range len(places) {
		if places[i] == nil || !places[i].Usable {
			info.EstimatedCost = 1e30
			return nil
		}
	}
	for i, c := range places {
		c.ArgIndex, c.Omit = i, true
	}
	return nil
}

func (t *table) Open() (vtab.Cursor, error) { return &cursor{table: t}, nil }
func (t *table) Disconnect() error          { return nil }
func (t *table) Destroy() error             { return nil }

type cursor struct {
	*table
	all reflect.Value
	at  int
}

func (c *cursor) Filter(_ int, _ string, values []vtab.Value) (err error) {
	if len(values) == 0 {
		return fmt.Errorf("%s needs its arguments, as in %[1]s(...)", c.name)
	}
	c.at = 0
	c.all, err = c.rows(values)
	return inFunction(c.name, err)
}

func (c *cursor) Column(i int) (vtab.Value, error) {
	if i >= len(c.columns) {
		return nil, nil
	}
	value := valueOf(reflect.Indirect(c.all.Index(c.at)).FieldByIndex(c.columns[i].Index).Interface())
	return value, c.connection.reader.Err()
}

func (c *cursor) Next() error           { c.at++; return nil }
func (c *cursor) Eof() bool             { return c.at >= c.all.Len() }
func (c *cursor) Rowid() (int64, error) { return int64(c.at), nil }
func (c *cursor) Close() error          { return nil }
