// Package queries holds the saved queries, one .sql file each, and the
// temporary views that they are built from.
//
// A query is a script: comments that describe it and its parameters, any number
// of CREATE TEMP VIEW statements, and one statement that returns rows. A view in
// views/ is created whenever a script names it and does not define its own.
package queries

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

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

	script    string
	ownViews  []string
	statement string
	library   []string // names of the views of views/ that it needs, each after those that it reads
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
func ViewNames() []string { return namesIn("views/*.sql") }

// ViewSource returns the commented definition of a temporary view, or "".
func ViewSource(name string) string {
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
	statements, rest := Split(script)
	if rest != "" {
		statements = append(statements, rest)
	}
	if len(statements) == 0 {
		return nil, errors.New("there is no SQL statement to run")
	}
	last := len(statements) - 1
	q.ownViews, q.statement = statements[:last], statements[last]
	defined := map[string]bool{}
	for _, view := range q.ownViews {
		if ViewName(view) == "" {
			return nil, errors.New("a query is one statement, after any CREATE TEMP VIEW statements\n  Run the others separately")
		}
		defined[ViewName(view)] = true
	}
	q.needViews(script, defined)
	q.addUndeclaredParams()
	return q, nil
}

func (q *Query) needViews(sql string, defined map[string]bool) {
	for t := range tokens(sql) {
		name := strings.ToLower(t.text)
		if t.kind != word || defined[name] {
			continue
		}
		defined[name] = true
		if source := ViewSource(name); source != "" {
			q.needViews(source, defined)
			q.library = append(q.library, name)
		}
	}
}

// Show returns the query with every view that it needs, as a script that runs as it stands.
func (q *Query) Show() string {
	header, body := q.script[:q.headerLength()], q.script[q.headerLength():]
	parts := []string{header}
	for _, name := range q.library {
		parts = append(parts, ViewSource(name))
	}
	return strings.TrimLeft(strings.Join(append(parts, strings.TrimSpace(body)+"\n"), "\n"), "\n")
}

// Run binds args to the query's parameters and streams its rows to sink.
func (q *Query) Run(ctx context.Context, d *db.DB, args Args, sink tabular.Sink) error {
	return d.Read(func() error {
		params, err := q.bind(d, args)
		if err != nil {
			return err
		}
		query := db.Query{Select: q.statement, Params: params, Views: slices.Clone(q.ownViews)}
		for _, name := range q.library {
			statements, _ := Split(ViewSource(name))
			query.Views = append(query.Views, statements...)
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
