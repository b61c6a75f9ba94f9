// Package queries holds the saved queries, one .sql file each, and the
// temporary views that they are built from.
//
// A query is a script: comments that describe it and its parameters, any number
// of CREATE TEMP VIEW statements, and one statement that returns rows. A view in
// views/ is created whenever a script names it and does not define its own.
//
// A view that is costly, read twice or deep in a chain is written as CREATE TEMP
// TABLE ... AS instead: it is then evaluated once, and SQLite, whose compile
// time grows with the square of a chain's depth, starts afresh from it.
package queries

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"evaldb/db"
	"evaldb/internal/suggest"
	"evaldb/internal/tabular"
)

//go:embed *.sql views/*.sql
var files embed.FS

// Query is a parsed script.
type Query struct {
	Name, Description string
	Params            []Param

	script      string
	definitions []string // of the views that it needs, in order
	statement   string
}

func namesIn(pattern string) []string {
	paths, _ := fs.Glob(files, pattern)
	for i, file := range paths {
		paths[i] = strings.TrimSuffix(path.Base(file), ".sql")
	}
	return paths
}

// Names lists the built-in queries.
func Names() []string { return namesIn("*.sql") }

// ViewNames lists the temporary views that any query can read.
func ViewNames() []string { return slices.Clone(viewNames()) }

var viewNames = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(namesIn("views/*.sql"))) })

// ViewSource returns the commented definition of a temporary view, or "".
func ViewSource(name string) string {
	if _, known := slices.BinarySearch(viewNames(), name); !known {
		return ""
	}
	source, _ := files.ReadFile("views/" + name + ".sql")
	return string(source)
}

// Builtin returns a built-in query.
func Builtin(name string) (*Query, error) {
	script, err := files.ReadFile(name + ".sql")
	if err != nil || !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("no query named %q%s\n  List them with: evaldb query", name, suggest.Hint(name, Names()))
	}
	return Parse(name, string(script))
}

// Parse reads a script.
func Parse(name, script string) (*Query, error) {
	if strings.ContainsRune(script, 0) {
		return nil, errors.New("the SQL holds a NUL byte")
	}
	q := &Query{Name: name, script: script}
	if err := q.parseHeader(); err != nil {
		return nil, err
	}
	statements, rest := Split(script[q.headerLength():])
	if rest != "" {
		statements = append(statements, rest)
	}
	if len(statements) == 0 {
		return nil, errors.New("there is no SQL statement to run")
	}
	last := len(statements) - 1
	q.statement = statements[last]
	own := map[string]string{}
	for _, statement := range statements[:last] {
		name := DefinedName(statement)
		if name == "" {
			return nil, errors.New("a query is one statement, after any CREATE TEMP VIEW or CREATE TEMP TABLE statements\n  Run the others separately")
		}
		own[name] = statement + ";\n"
	}
	q.define(q.statement, own, map[string]bool{})
	q.addUndeclaredParams()
	return q, nil
}

// define adds the definitions that sql needs, each after those that it reads.
func (q *Query) define(sql string, own map[string]string, seen map[string]bool) {
	for t := range tokens(sql) {
		name := strings.ToLower(t.text)
		if t.kind != word || seen[name] {
			continue
		}
		if source := cmp.Or(own[name], ViewSource(name)); source != "" {
			seen[name] = true
			q.define(source, own, seen)
			q.definitions = append(q.definitions, source)
		}
	}
}

// Show returns the query with every view that it needs, as a script that runs as it stands.
func (q *Query) Show() string {
	parts := slices.Concat([]string{q.script[:q.headerLength()]}, q.definitions, []string{strings.TrimSpace(q.statement) + "\n"})
	return strings.TrimLeft(strings.Join(parts, "\n"), "\n")
}

// Run binds args to the query's parameters and streams its rows to sink.
func (q *Query) Run(ctx context.Context, d *db.DB, args Args, sink tabular.Sink) error {
	return d.Read(func() error {
		params, err := q.bind(d, args)
		if err != nil {
			return err
		}
		query := db.Query{Select: q.statement, Params: params}
		for _, definition := range q.definitions {
			statements, _ := Split(definition)
			query.Setup = append(query.Setup, statements...)
		}
		return suggestNames(d, d.Query(ctx, query, sink))
	})
}

// Ask runs a built-in query and returns its whole result.
func Ask(ctx context.Context, d *db.DB, name string, args Args) (*tabular.Table, error) {
	q, err := Builtin(name)
	if err != nil {
		return nil, err
	}
	result := &tabular.Table{}
	return result, q.Run(ctx, d, args, result)
}

// suggestNames adds a "did you mean" to SQLite's complaint about a name.
func suggestNames(d *db.DB, err error) error {
	if err == nil {
		return nil
	}
	complaint, name, _ := strings.Cut(err.Error(), ": ")
	if !strings.HasPrefix(complaint, "no such ") {
		return err
	}
	relations, columns, _ := d.SchemaNames()
	known := map[string][]string{
		"no such table": append(relations, ViewNames()...), "no such column": columns, "no such function": db.FunctionNames(),
	}[complaint]
	name = name[strings.LastIndexByte(name, '.')+1:]
	if slices.Contains(known, name) {
		return err
	}
	return fmt.Errorf("%w%s", err, suggest.Hint(name, known))
}
