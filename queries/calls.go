package queries

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
)

// call is a saved query that a statement selects from, as in compare('old', 'new', metric => 'accuracy').
// It runs once, before the statement, and its rows become a temporary table.
type call struct {
	table, query, place string
	// These have an entry for each argument. A name is empty where its place says which parameter it is.
	names, values []string
}

// addCall notes the call whose name is a token, and returns the edit that puts its table in its place.
func (p *plan) addCall(t scanned, at int, query string, line int) edit {
	bounds := t.arguments(at + 1)
	if bounds == nil {
		return edit{} // SQLite will miss the bracket
	}
	c := call{table: fmt.Sprint("_call_", len(p.calls)+1), query: query, place: p.query.place(line, t, at)}
	if _, ofWith := t.relations(); slices.ContainsFunc(ofWith, func(i int) bool { return i > at && i < bounds[len(bounds)-1] }) {
		p.err = cmp.Or(p.err, fault.At(c.place, "%s() runs before its statement, so an argument cannot read a WITH clause", query).
			WithHint("Define it before the statement, with CREATE TEMP VIEW"))
	}
	for i, from := range bounds[:len(bounds)-1] {
		name := ""
		if t.all[from+1].kind == word && t.spelling(from+2) == "=" {
			if name, from = t.all[from+1].lower(), from+2; t.spelling(from+1) == ">" {
				from++
			}
		}
		if value := t.between(from, bounds[i+1]); from+1 < bounds[i+1] || len(bounds) > 2 {
			c.names, c.values = append(c.names, name), append(c.values, value+"\n")
		}
	}
	p.calls = append(p.calls, c)
	replacement := edit{t.all[at].start, t.all[bounds[len(bounds)-1]].end, "temp." + c.table}
	for i := range t.all {
		if t.spelling(i) == t.spelling(at) && t.spelling(i+1) == "." {
			replacement.text = "temp." + c.table + " AS " + t.spelling(at)
		}
	}
	return replacement
}

// maxCallDepth is far above what queries need, and stops one that calls itself.
const maxCallDepth = 8

// runCalls returns a table for each call, which rowsOf fills from the query that is called.
func (p *plan) runCalls(d *db.DB, rowsOf func(call, *Query) (*tabular.Table, error)) (map[string]*tabular.Table, error) {
	tables := map[string]*tabular.Table{}
	for _, c := range p.calls {
		called, err := Find(d, c.query)
		if p.query.depth == maxCallDepth {
			return nil, fault.At(c.place, "saved queries call each other more than %d deep", maxCallDepth).WithHint("See whether %s calls itself", c.query)
		} else if err == nil {
			called.depth = p.query.depth + 1
			tables[c.table], err = rowsOf(c, called)
		}
		if err != nil && p.query.depth > 0 {
			return nil, err
		} else if err != nil {
			return nil, fault.At(c.place, "%s(): %w", c.query, err)
		}
		tables[c.table] = tables[c.table].Without(called.Data...)
	}
	return tables, nil
}

// argumentsOf works out a call's arguments, which may use the caller's parameters and views.
func (q *Query) argumentsOf(ctx context.Context, d *db.DB, c call, called *Query, params map[string]tabular.Cell) (Args, error) {
	var values tabular.Table
	selector := *q
	selector.depth, selector.statement = q.depth+1, statement{text: "SELECT " + strings.Join(append(c.values, "NULL"), ", ")}
	if err := selector.runBound(ctx, d, params, &values); err != nil {
		if _, isSQLite := errors.AsType[*db.StatementError](err); isSQLite {
			err = fault.New("%w", err).WithHint("Put text in single quotes. An argument cannot be a column of another table")
		}
		return nil, err
	}
	args := Args{}
	for i, name := range c.names {
		if name == "" && (i >= len(called.Params) || i > 0 && c.names[i-1] != "") {
			return nil, fault.New("argument %d has no parameter", i+1).WithHint("%s", called.signature())
		}
		at := i
		if name != "" {
			at = slices.IndexFunc(called.Params, func(p Param) bool { return strings.EqualFold(p.Name, name) })
		}
		value, param := values.Rows[0][i], Param{Name: name}
		if at >= 0 {
			param = called.Params[at]
		}
		var list []string
		if !param.TakesSeveral() || json.Unmarshal([]byte(value.Text), &list) != nil {
			list = []string{value.String()}
		}
		if args[param.Name] != nil {
			return nil, fault.New("%s is given twice", param.Name).WithHint("%s", called.signature())
		} else if value.Kind != tabular.Null {
			args[param.Name] = list
		}
	}
	return args, nil
}

// Call is the statement that selects all that the query gives for some arguments.
func (q *Query) Call(args Args) string {
	var given []string
	for _, p := range q.Params {
		var values []string
		for _, value := range args[p.Name] {
			values = append(values, Literal(value))
		}
		// One value of several that is JSON itself would be taken for the list.
		if len(values) > 1 || len(values) == 1 && p.TakesSeveral() && jsontext.Value(args[p.Name][0]).IsValid() {
			given = append(given, p.Name+" => json_array("+strings.Join(values, ", ")+")")
		} else if len(values) == 1 {
			given = append(given, p.Name+" => "+values[0])
		}
	}
	arguments := strings.Join(given, ", ")
	if len(arguments) > 70 {
		arguments = "\n  " + strings.Join(given, ",\n  ")
	}
	return "SELECT *\nFROM " + Identifier(q.Name) + "(" + arguments + ")"
}

// Literal spells a text in SQL. What cannot be seen is given by its number, so that no editor changes it.
func Literal(text string) string {
	var spelt strings.Builder
	for _, r := range strings.ReplaceAll(text, "'", "''") {
		if unicode.IsPrint(r) {
			spelt.WriteRune(r)
		} else {
			fmt.Fprintf(&spelt, "' || char(%d) || '", r)
		}
	}
	return "'" + spelt.String() + "'"
}

// Identifier spells the name of a view, column or saved query in SQL.
func Identifier(name string) string {
	if t, _ := scanToken(name+" ", 0); t.kind == word && t.text == name && !unicode.IsDigit(rune(name[0])) && !db.IsKeyword(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// signature shows how to select from the query.
func (q *Query) signature() string {
	var parts []string
	for _, p := range q.Params {
		parts = append(parts, p.Name+map[bool]string{true: " => " + cmp.Or(p.Default, "NULL")}[p.Optional])
	}
	return "Usage: " + q.Name + "(" + strings.Join(parts, ", ") + ")"
}
