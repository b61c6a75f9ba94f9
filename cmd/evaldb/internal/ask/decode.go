package ask

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/notes"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// Number is a figure that may be unknown.
type Number = tabular.Cell

// decode makes a T of each row. A field with a tag such as `column:"ci_low"` takes that
// column. A query that lacks the column is an error, so a renamed one cannot read as unknown,
// unless the tag ends in ",optional".
func decode[T any](rows *tabular.Table) ([]T, error) {
	values := make([]T, len(rows.Rows))
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, tagged := field.Tag.Lookup("column")
		if !tagged {
			continue
		}
		name, optional := strings.CutSuffix(name, ",optional")
		column := slices.Index(rows.Columns, name)
		if column < 0 && optional {
			continue
		} else if column < 0 {
			return nil, fmt.Errorf("the query has no column %s", name)
		}
		for i, row := range rows.Rows {
			assign(reflect.ValueOf(&values[i]).Elem().FieldByIndex(field.Index), row[column])
		}
	}
	return values, nil
}

// rowsOf runs a built-in query and makes a T of each row.
func rowsOf[T any](a *Asker, query string, args queries.Args) ([]T, error) {
	result, err := a.Query(query, args)
	if err != nil {
		return nil, err
	}
	return decode[T](result.Table)
}

func assign(field reflect.Value, cell tabular.Cell) {
	x, _ := cell.Number()
	switch field.Kind() {
	case reflect.String:
		field.SetString(cell.String())
	case reflect.Bool:
		field.SetBool(x != 0)
	case reflect.Int, reflect.Int64:
		field.SetInt(int64(x))
	case reflect.Float64:
		field.SetFloat(x)
	case reflect.Slice:
		if texts, areTexts := field.Addr().Interface().(*[]string); areTexts {
			json.Unmarshal([]byte(cmp.Or(cell.Text, "[]")), texts, jsontext.AllowInvalidUTF8(true)) // the query wrote it as this
		} else {
			field.Set(reflect.ValueOf(notes.Parse(cell.Text)))
		}
	default:
		field.Set(reflect.ValueOf(cell))
	}
}

// Distinct returns the different texts that some values have, in order of appearance, without "".
func Distinct[T any](values []T, text func(T) string) (texts []string) {
	seen := map[string]bool{"": true}
	for _, value := range values {
		if t := text(value); !seen[t] {
			seen[t], texts = true, append(texts, t)
		}
	}
	return texts
}

// Where returns the values that keep accepts, in a new slice.
func Where[T any](values []T, keep func(T) bool) (kept []T) {
	for _, value := range values {
		if keep(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// GroupBy returns the values of each key, in order of appearance.
func GroupBy[T any, K comparable](values []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, value := range values {
		at, known := places[key(value)]
		if !known {
			at, groups = len(groups), append(groups, nil)
			places[key(value)] = at
		}
		groups[at] = append(groups[at], value)
	}
	return groups
}
